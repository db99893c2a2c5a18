import { isAddressRange } from "../../content/read-network.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import type { AccessControl } from "./access-control.ts";
import { isLoopback, subnetOf } from "./addresses.ts";
import type { Ban } from "./bans.ts";
import type { ConnectionManager } from "./connection-manager.ts";
import { isPlayerId } from "./hello.ts";

interface JoinedPlayer {
  readonly id: string;
  readonly name: string;
  readonly address: string;
}

/** What a host can do about players. Each throws an error that is ready to print when it cannot be done. */
export interface Moderation {
  /** In the order in which they joined. */
  players(): JoinedPlayer[];
  /** The last players to have left, unless they are banned. */
  departed(): JoinedPlayer[];
  /** `who` is a joined player's id or name. The player may come back. */
  kick(who: string, reason?: string): JoinedPlayer;
  /** `who` is a joined or departed player's id or name, which bans their address too; or any other id, address or range. */
  ban(who: string, reason?: string): Ban;
  /** Lifts each ban that has this id, name or address, and returns those bans. */
  unban(who: string): Ban[];
  bans(): Ban[];
}

export function createModeration({ joined, departed }: ConnectionManager, access: AccessControl): Moderation {
  const players = (): JoinedPlayer[] =>
    [...joined].map(([id, { seat, address }]) => ({ id, name: seat?.name ?? "", address }));
  const gone = (): JoinedPlayer[] =>
    [...departed].filter(([id]) => !access.bans.find("", new Set([id]))).map(([id, player]) => ({ id, ...player }));

  // An id or an address never matches a name, or a player could avoid a ban by using another's id as their name.
  function find<Player extends { id: string; name: string }>(who: string, among: Player[]): Player | undefined {
    if (isAddressRange(who)) return undefined;
    const found = among.filter(({ id, name }) => (isPlayerId(who) ? id === who : isSameName(name, who)));
    if (found.length <= 1) return found[0];
    throw new Error(`Several players are called ${shown(who)}. Give an id: ${found.map(({ id }) => id).join(", ")}.`);
  }

  function describe(who: string): Ban {
    const player = find(who, [...players(), ...gone()]);
    if (player) {
      const { id, name, address } = player;
      // The host itself, and everyone behind a tunnel or a proxy, share these addresses, so they are not banned.
      const isShared = isLoopback(address) || access.proxies.has(address);
      return { id, name, ...(!isShared && { address: subnetOf(address) }) };
    }
    if (isAddressRange(who)) return { address: who };
    if (isPlayerId(who)) return { id: who };
    throw new Error(`Nobody here is called ${shown(who)}. Give a player's name, an id, or an IP address.`);
  }

  return {
    players,
    departed: gone,
    bans: () => access.bans.all,
    kick(who, reason) {
      const player = find(who, players());
      if (!player) throw new Error(`Nobody here is ${shown(who)}. Give a joined player's name or id.`);
      joined.get(player.id)?.refuse({ reason: `The host removed you from the session${reason ? `: ${reason}` : "."}` });
      return player;
    },
    ban(who, reason) {
      const ban = { ...describe(who), ...(reason && { reason }) };
      access.bans.change((bans) => [
        ...bans.filter(({ id, address }) => id !== ban.id || address !== ban.address),
        ban,
      ]);
      for (const client of joined.values()) {
        const denial = access.checkBans(client.address, client.ids);
        if (denial) client.refuse(denial);
      }
      return ban;
    },
    unban(who) {
      const byName = !isPlayerId(who) && !isAddressRange(who);
      const matches = ({ id, address, name = "" }: Ban): boolean =>
        byName ? isSameName(name, who) : id === who || address === who || address === subnetOf(who);
      let lifted: Ban[] = [];
      access.bans.change((bans) => {
        lifted = bans.filter(matches);
        if (lifted.length === 0) throw new Error(`No ban has the id, name or address ${shown(who)}.`);
        const ids = [...new Set(lifted.map(({ id, address }) => id ?? address))];
        if (byName && ids.length > 1)
          throw new Error(`Several banned players were called ${shown(who)}. Give an id: ${ids.join(", ")}.`);
        return bans.filter((ban) => !matches(ban));
      });
      return lifted;
    },
  };
}

export function isSameName(name: string, typed: string): boolean {
  return name !== "" && name.toLowerCase() === typed.normalize("NFC").toLowerCase();
}

function shown(typed: string): string {
  return plainText(quote(typed));
}
