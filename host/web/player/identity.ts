import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { MAX_OTHER_TOKENS } from "../../wire/handshake.ts";
import { readStored, writeStored } from "../ui/storage.ts";
import { withStorageLock } from "../ui/storage-lock.ts";
import { newToken, readPlayers, type StoredPlayer, writePlayers } from "./stored-players.ts";

const NAME_KEY = "modyard.name";
/** A hidden page's timers may run only once a minute. */
const HOLD = { renewMs: 20_000, lastsMs: 90_000 } as const;

/**
 * Keeps the secret from which the host derives `player.id`. A browser is one player, whatever their name; but a second
 * page that joins under another name while the first is open is a second player, so that authors can test alone. From
 * then on each name is a player of its own.
 */
export class Identity {
  readonly #page = bytesToHex(randomBytes(8));
  /** This page's player. Where the browser forbids storage, it is the only copy. */
  #player: StoredPlayer | undefined;

  constructor() {
    setInterval(() => this.#hold(HOLD.lastsMs), HOLD.renewMs);
    addEventListener("pageshow", () => this.#hold(HOLD.lastsMs));
    addEventListener("pagehide", () => this.#hold(0));
  }

  get lastName(): string {
    return this.#player?.name ?? readStored(NAME_KEY) ?? "";
  }

  /** Whether another page took over this page's player while this one was away. */
  get hasLostPlayer(): boolean {
    return readPlayers().some(({ token, page }) => token === this.#player?.token && page !== this.#page);
  }

  /** `others` are the tokens of the browser's other players. */
  tokensFor(name: string): Promise<{ token: string; others: string[] }> {
    return withStorageLock(() => {
      writeStored(NAME_KEY, name);
      this.#hold(0);
      const token = this.#take(name);
      const others = readPlayers().flatMap((player) => (player.token === token ? [] : player.token));
      return { token, others: others.slice(0, MAX_OTHER_TOKENS) };
    });
  }

  #take(name: string): string {
    const players = readPlayers();
    const [only] = players.length === 1 ? players : [];
    const free = only && only.takenUntil <= Date.now() ? only : undefined;
    const known = players.find((player) => player.name === name) ?? (players.length === 0 ? this.#player : free);
    const token = known?.token ?? newToken();
    this.#player = { token, name, takenUntil: Date.now() + HOLD.lastsMs, page: this.#page };
    const index = players.findIndex((player) => player.token === token);
    players[index < 0 ? players.length : index] = this.#player;
    writePlayers(players);
    return token;
  }

  /** Keeps this page's claim on its player for `ms` more, unless another page has taken the player over. */
  #hold(ms: number): void {
    const players = readPlayers();
    const renew = (player: StoredPlayer): StoredPlayer =>
      player.page === this.#page ? { ...player, takenUntil: Date.now() + ms } : player;
    if (players.some(({ page }) => page === this.#page)) writePlayers(players.map(renew));
  }
}
