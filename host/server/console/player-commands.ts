import { isAddressRange } from "../../content/read-network.ts";
import type { Ban } from "../peers/bans.ts";
import { isPlayerId } from "../peers/hello.ts";
import { isSameName } from "../peers/moderation.ts";
import type { ConsoleCommand, ConsoleContext } from "./command.ts";

export const PLAYER_COMMANDS: readonly ConsoleCommand[] = [
  {
    usage: "players",
    help: "list who is here, with ids and addresses",
    run({ hosting }) {
      const players = hosting.listener.players().map(({ id, name, address }) => `${id}  ${name}  ${address}`);
      return players.length > 0 ? players : ["Nobody is here."];
    },
  },
  {
    usage: "kick WHO [REASON]",
    help: "remove a player, by name or id; they may come back",
    run: (context, rest) => [`Kicked ${context.hosting.listener.kick(...whoAndWhy(context, rest, "kick")).name}.`],
  },
  {
    usage: "ban WHO [REASON]",
    help: "keep a player, an id or an address out; alone, list the bans",
    run(context, rest) {
      const { listener } = context.hosting;
      if (rest !== "") return [`Banned ${describeBan(listener.ban(...whoAndWhy(context, rest, "ban")))}.`];
      return listener.bans().length > 0 ? listener.bans().map(describeBan) : ["Nobody is banned."];
    },
  },
  {
    usage: "unban WHO",
    help: "lift a ban, by name, id or address",
    run({ hosting }, rest) {
      if (rest === "") throw new Error("Say whose ban to lift, as in: unban ada. Type ban to list them.");
      return hosting.listener.unban(rest.replace(/^"(.*)"$/, "$1")).map((ban) => `Unbanned ${describeBan(ban)}.`);
    },
  },
];

/** A name may hold spaces, so where it is not quoted, the players' names tell where it ends and the reason begins. */
function whoAndWhy({ hosting }: ConsoleContext, text: string, verb: string): [who: string, reason?: string] {
  if (text === "") throw new Error(`Say whom to ${verb}, as in: ${verb} ada. Type players to list them.`);
  const [, quoted, word = "", rest] = /^(?:"([^"]*)"|(\S+))\s*(.*)$/s.exec(text) ?? [];
  const words = text.split(/\s+/);
  const begins = (name: string): boolean => isSameName(name, words.slice(0, name.split(" ").length).join(" "));
  const isExact = quoted !== undefined || isPlayerId(word) || isAddressRange(word);
  const here = isExact ? [] : hosting.listener.players().filter(({ name }) => begins(name));
  // The end of a departed player's name must not be read as the reason to ban someone else, and a ban that is meant for
  // a departed player must not hit another with the same name.
  const isRival = (name: string): boolean =>
    here.every((player) => name.length > player.name.length || (verb === "ban" && name.length === player.name.length));
  const gone = isExact ? [] : hosting.listener.departed().filter(({ name }) => begins(name) && isRival(name));
  const meant = [...here, ...gone];
  if (meant.length > 1) {
    const choices = meant
      .map(({ id, name }, at) => `${id} (${name}${at < here.length ? "" : ", who has left"})`)
      .join(", ");
    throw new Error(
      `That could mean ${meant.length} players, so nothing was done. Put the name in double quotes, or give an id: ${choices}.`,
    );
  }
  if (gone[0] && verb === "kick") throw new Error(`${gone[0].name} has left already.`);
  const [player] = meant;
  const reason = player ? words.slice(player.name.split(" ").length).join(" ") : rest;
  const who = player?.id ?? quoted ?? word;
  return reason ? [who, reason] : [who];
}

function describeBan({ name, id, address, reason }: Ban): string {
  return [name, id, address, reason && `(${reason})`].filter(Boolean).join(" ");
}
