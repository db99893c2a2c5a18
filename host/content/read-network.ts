import { isIP } from "node:net";
import { resolve } from "node:path";
import { type Field, integerIn, numberIn, refuse, text } from "../formats/toml/fields.ts";
import { listOf, readTable, table } from "../formats/toml/read-table.ts";
import type { TomlNode } from "../formats/toml/toml-node.ts";
import { bundledWorkshop } from "../runtime/package-paths.ts";
import { userFolder } from "../runtime/user-folder.ts";
import type { NetworkConfig } from "./config.ts";

/** `[network]`, with its defaults. Paths in it start from `folder`. */
export function readNetwork(node: TomlNode, folder: string): NetworkConfig {
  const path = pathFrom(folder);
  const required = { cert: 'cert = "fullchain.pem"', key: 'key = "privkey.pem"' };
  const { tls, ...values } = readTable(node, {
    what: "[network]",
    fields: {
      ...NETWORK_FLAGS,
      password,
      origins: listOf(origin),
      proxies: listOf(addressRange),
      tls: table({ what: "[network.tls]", fields: { cert: path, key: path }, required }),
      ban_file: path,
      max_players: integerIn(1, 100_000),
      max_players_per_address: integerIn(1, 100_000),
      handshake_seconds: numberIn(0.1, 600),
      timeout_seconds: numberIn(0.1, 3600),
    },
  });
  return {
    port: values.port ?? 7480,
    bind: values.bind ?? "127.0.0.1",
    password: values.password || null,
    origins: values.origins ?? [],
    proxies: values.proxies ?? [],
    tls: tls?.cert && tls.key ? { cert: tls.cert, key: tls.key } : null,
    // The bundled workshop is replaced by each update.
    banFile: values.ban_file ?? resolve(folder === bundledWorkshop ? userFolder() : folder, "bans.toml"),
    maxPlayers: values.max_players ?? 256,
    maxPlayersPerAddress: values.max_players_per_address ?? null,
    handshakeSeconds: values.handshake_seconds ?? 10,
    timeoutSeconds: values.timeout_seconds ?? 30,
  };
}

/** Reads a path, with either kind of slash, and makes it absolute from `folder`. */
export function pathFrom(folder: string): Field<string> {
  return (typed) => {
    const value = text(typed);
    return value === undefined ? undefined : resolve(folder, value.replaceAll("\\", "/"));
  };
}

/** The keys that can also be given as command-line flags. */
export const NETWORK_FLAGS = { port: integerIn(0, 65_535), bind };

/** An IP address, or a range such as "10.0.0.0/8". */
export function isAddressRange(typed: string): boolean {
  const [, address = "", bits = "0"] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(typed) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

export function addressRange(node: TomlNode): string | undefined {
  const typed = text(node)?.trim();
  if (typed === undefined || isAddressRange(typed)) return typed;
  return refuse(node, { expected: "an IP address or a range", hint: 'write one such as "127.0.0.1" or "10.0.0.0/8"' });
}

function bind(node: TomlNode): string | undefined {
  const typed = text(node)?.trim();
  if (typed === undefined || isIP(typed) !== 0 || /^[a-z][a-z\d.-]*$/i.test(typed)) return typed;
  const hint = 'write "127.0.0.1" for this machine alone, or "0.0.0.0" for every network; the port has its own key';
  return refuse(node, { expected: "an IP address or a host name", hint });
}

function password(node: TomlNode): string | undefined {
  const typed = text(node);
  if (typed === undefined || typed.length <= 256) return typed;
  return node.report({ code: "bad-value", message: "the password is over 256 characters", hint: "shorten it" });
}

function origin(node: TomlNode): string | undefined {
  const typed = text(node)?.trim();
  if (typed === undefined) return undefined;
  if (/^https?:\/\/[^*]+$/i.test(typed) && URL.canParse(typed)) return new URL(typed).origin;
  const hint = 'write it as players open it, such as "https://play.example.com" or "http://games.example.com:7480"';
  return refuse(node, { expected: "an address that begins with http:// or https://", hint });
}
