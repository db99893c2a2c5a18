import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import type { NetworkConfig } from "../../content/config.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import type { HostSession } from "../session.ts";
import { AddressSet, clientAddress, isLoopback, subnetOf } from "./addresses.ts";
import { BanList } from "./bans.ts";
import type { JoinRefusal } from "./hello.ts";
import { TokenBucket, tokenBuckets } from "./token-bucket.ts";

/** A refusal with its HTTP status. */
export interface Denial extends JoinRefusal {
  readonly status: 401 | 403 | 429;
}

const USUAL_PLAYERS_PER_ADDRESS = 32;
const WRONG_PASSWORDS = { burst: 10, perSecond: 0.1 };
const WARNINGS = { burst: 30, perSecond: 1, perTick: 1 / 60 };
const MAX_WARNING_LENGTH = 4000;

/** The host name, origin, ban and password checks, for both HTTP requests and sockets. */
export class AccessControl {
  readonly network: NetworkConfig;
  readonly proxies: AddressSet;
  readonly bans: BanList;

  readonly #session: Pick<HostSession, "tick" | "log">;
  readonly #names: ReadonlySet<string>;
  readonly #guessesOf: (subnet: string) => TokenBucket;
  readonly #warnings: TokenBucket;
  #unlogged = 0;

  constructor(network: NetworkConfig, session: Pick<HostSession, "tick" | "log">) {
    this.network = network;
    this.proxies = new AddressSet(network.proxies);
    this.bans = new BanList(network.banFile);
    this.#session = session;
    const listed = network.origins.map((origin) => new URL(origin).hostname);
    const own = ["localhost", network.bind, hostname(), `${hostname()}.local`];
    this.#names = new Set([...own, ...listed].map((name) => name.toLowerCase()));
    this.#guessesOf = tokenBuckets(WRONG_PASSWORDS, session);
    this.#warnings = new TokenBucket(WARNINGS, session);
  }

  addressOf(request: IncomingMessage): string {
    return clientAddress(request, this.proxies);
  }

  playersAllowedAt(address: string): number {
    return this.network.maxPlayersPerAddress ?? (isLoopback(address) ? Infinity : USUAL_PLAYERS_PER_ADDRESS);
  }

  /** Refuses requests from other sites' pages, which a browser on the host's machine or network could send. */
  checkSite({ headers: { host = "", origin } }: Pick<IncomingMessage, "headers">): Denial | undefined {
    const { origins, tls } = this.network;
    const asked = parseUrl(`${tls ? "https" : "http"}://${host}`);
    const name = asked?.hostname.replace(/^\[|[\].]$/g, "") ?? "";
    const remedy = "If it is the host's own, whoever runs it must add it to origins under [network] in server.toml.";
    // Against DNS rebinding: anyone can point their name at this machine, but with TLS the certificate would not match.
    if (!tls && isIP(name) === 0 && !this.#names.has(name) && !name.endsWith(".localhost")) {
      return { status: 403, reason: `This host does not answer to the address ${quote(host)}. ${remedy}` };
    }
    if (origin === undefined || origins.includes(origin) || (asked && parseUrl(origin)?.host === asked.host)) return;
    return { status: 403, reason: `A page from ${quote(origin)} may not join this session. ${remedy}` };
  }

  checkBans(address: string, ids?: ReadonlySet<string>): Denial | undefined {
    const ban = this.bans.find(address, ids);
    return ban && { status: 403, reason: `You are banned from this session${ban.reason ? `: ${ban.reason}` : "."}` };
  }

  checkPassword(address: string, given: string | undefined): Denial | undefined {
    const { password } = this.network;
    if (password === null) return undefined;
    if (!given) return { status: 401, reason: "This session needs a password." };
    const guesses = this.#guessesOf(subnetOf(address));
    // The right password is refused too, or the answer would still reveal it.
    if (guesses.left < 1) {
      return { status: 429, reason: "Too many wrong passwords have come from your address. Try again in a minute." };
    }
    if (timingSafeEqual(digestOf(given), digestOf(password))) return undefined;
    guesses.take();
    return { status: 401, reason: "That is not this session's password." };
  }

  /** Logs a refusal. Anyone can cause these lines, so they are rate-limited. */
  warn(what: string, { reason, details = [] }: JoinRefusal): void {
    if (!this.#warnings.take()) {
      this.#unlogged++;
      return;
    }
    const line = plainText([`${what}. ${reason}`, ...details].join(" | "));
    const cut = line.length > MAX_WARNING_LENGTH ? `${line.slice(0, MAX_WARNING_LENGTH)}…` : line;
    this.#session.log("warn", this.#unlogged > 0 ? `${cut} (${this.#unlogged} earlier refusals were not logged)` : cut);
    this.#unlogged = 0;
  }
}

export function digestOf(password: string): Buffer {
  return createHash("sha256").update(password.normalize("NFC")).digest();
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
