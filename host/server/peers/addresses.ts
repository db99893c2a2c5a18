import type { IncomingMessage } from "node:http";
import { BlockList, isIP, isIPv6 } from "node:net";

/** Addresses and ranges such as "10.0.0.0/8". */
export class AddressSet {
  readonly #list = new BlockList();

  constructor(ranges: readonly string[]) {
    for (const range of ranges) {
      const [address = "", bits = isIPv6(address) ? 128 : 32] = range.split("/");
      this.#list.addSubnet(address, Number(bits), familyOf(address));
    }
  }

  has(address: string): boolean {
    return isIP(address) !== 0 && this.#list.check(address, familyOf(address));
  }
}

/** The client's address. In X-Forwarded-For only the listed proxies' entries are trusted: the rest can be forged. */
export function clientAddress({ socket, headers }: IncomingMessage, proxies: AddressSet): string {
  const hops = String(headers["x-forwarded-for"] ?? "").split(",");
  let address = plainAddress(socket.remoteAddress);
  while (proxies.has(address)) {
    // Some proxies add the port.
    const before = plainAddress(
      hops
        .pop()
        ?.trim()
        .replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2"),
    );
    if (isIP(before) === 0) break;
    address = before;
  }
  return address;
}

/** Strips the zone, and the prefix that an IPv4 address has on an IPv6 socket. */
export function plainAddress(address = ""): string {
  return address.replace(/^::ffff:(?=\d+\.)|%.*/gi, "");
}

export function isLoopback(address: string): boolean {
  return address === "::1" || (isIP(address) === 4 && address.startsWith("127."));
}

/** What limits and bans count as one client: an IPv4 address, or the IPv6 /64 that one subscriber is given. */
export function subnetOf(address: string): string {
  if (!isIPv6(address) || isLoopback(address)) return address;
  const [head = [], tail = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return `${groups.slice(0, 4).join(":")}::/64`;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIPv6(address) ? "ipv6" : "ipv4";
}
