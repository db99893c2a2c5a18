import { isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { renderUnicodeCompact } from "uqr";
import { attempt } from "../runtime/attempt.ts";
import type { Listener } from "../server/http/listen.ts";
import type { Terminal } from "./terminal.ts";

type Interfaces = ReturnType<typeof networkInterfaces>;

const MAX_LISTED = 4;
/** Containers, virtual machines and VPNs, which a phone on the same Wi-Fi does not reach. */
const VIRTUAL =
  /^(docker|br-|bridge|veth|virbr|vmnet|vmware|vbox|virtualbox|lxc|lxd|cni|podman|u?tun|tap|wg|tailscale|zt)/i;
const PRIVATE = /^(10|192\.168|172\.(1[6-9]|2\d|3[01]))\./;
const LOOPBACK = /^(127\.|::1$)/;
const LINK_LOCAL = /^(169\.254\.|fe80:)/i;

/** The lines that tell other devices where to join: addresses, and a QR code of the likeliest. None on loopback. */
export function describeLan(
  { url, address }: Pick<Listener, "url" | "address">,
  drawing: Terminal["drawing"],
  interfaces: Interfaces = attempt(networkInterfaces) ?? {},
): string[] {
  if (LOOPBACK.test(address)) return [];
  const urls = ["0.0.0.0", "::"].includes(address)
    ? listAddresses(interfaces, address === "::").map((hostname) => Object.assign(new URL(url), { hostname }).href)
    : [url];
  const [first, ...others] = urls;
  if (first === undefined) return ["This machine is on no network, so no other device can join yet."];
  const lines = [`On this network, open ${first}${others.length > 0 ? ` (or ${others.join(", ")})` : ""}`];
  if (drawing === "none") return lines;
  // The blocks are the light squares. Without colours, that takes a terminal with a dark background.
  const code = renderUnicodeCompact(first, { border: 2 });
  return [...lines, drawing === "color" ? code.replace(/.+/g, "\x1b[97;40m$&\x1b[0m") : code];
}

/** The likeliest first, as they are written in a URL. */
function listAddresses(interfaces: Interfaces, withIPv6: boolean): string[] {
  return Object.entries(interfaces)
    .flatMap(([name, entries = []]) => entries.map((entry) => ({ name, ...entry })))
    .filter(({ address, internal }) => !internal && !LINK_LOCAL.test(address) && (withIPv6 || !isIPv6(address)))
    .map(({ name, address }) => ({
      hostname: isIPv6(address) ? `[${address}]` : address,
      rank: (VIRTUAL.test(name) ? 3 : 0) + (isIPv6(address) ? 2 : PRIVATE.test(address) ? 0 : 1),
    }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_LISTED)
    .map(({ hostname }) => hostname);
}
