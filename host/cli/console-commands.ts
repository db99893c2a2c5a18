import { isAddressRange } from "../content/read-network.ts";
import { didYouMean } from "../formats/nearest.ts";
import { plainText } from "../formats/plain-text.ts";
import { quote } from "../formats/wording.ts";
import { SAVE_COMMANDS } from "../server/console/save-commands.ts";
import type { Hosting } from "../server/hosting.ts";
import { isPlayerId } from "../server/peers/hello.ts";
import { isSameName } from "../server/peers/moderation.ts";
import type { Profiler } from "../server/profiler.ts";
import { describeStatus } from "../server/summaries.ts";
import { renderProfile } from "./print-profile.ts";
import { renderSpawners } from "./print-spawners.ts";

/** What console commands work on. `host` and `dev` each reload in their own way, and print the outcome. */
export interface ConsoleContext {
  readonly hosting: Hosting;
  readonly profiler: Profiler | undefined;
  readonly save: string | undefined;
  /** What `reset` means with no mod named. */
  resetTarget(): string | null;
  reload(): Promise<unknown>;
  reset(mod: string): Promise<unknown>;
}

interface ConsoleCommand {
  readonly usage: string;
  readonly help: string;
  /** Returns the lines to print, or throws an error that is ready to print. */
  run(context: ConsoleContext, rest: string): string[] | Promise<string[]>;
}

const COMMANDS: readonly ConsoleCommand[] = [
  {
    usage: "help",
    help: "list the commands",
    run: () => COMMANDS.map(({ usage, help }) => `${usage.padEnd(18)} ${help}`),
  },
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
  {
    usage: "mods",
    help: "list the mods, whether each runs, and their errors",
    async run({ hosting: { session } }) {
      const heldBack = await session.request("heldBack");
      const { content, leftOut } = session.loaded;
      return [
        ...content.mods.map(({ id, version }) => `${id} ${version}: ${describeStatus(session, id, heldBack)}`),
        ...leftOut.map((id) => `${id}: broken, and left out`),
      ];
    },
  },
  {
    usage: "spawners [KEY]",
    help: "show how each spawner is doing, and why it is not spawning",
    run: async ({ hosting }, rest) => renderSpawners((await hosting.session.request("reports")).spawners, rest),
  },
  {
    usage: "reload",
    help: "read the workshop again and restart the mods; the world is kept",
    run: (context) => context.reload().then(() => []),
  },
  {
    usage: "reset MOD",
    help: "remove a mod's entities, state and timers, and run its init again",
    async run(context, rest) {
      const ids = context.hosting.session.loaded.content.mods.map(({ id }) => id);
      const mod = rest || context.resetTarget();
      const listing = `the mods are ${ids.join(", ")}`;
      if (!mod) throw new Error(`Say which mod to reset, as in: reset ${ids.at(-1)}`);
      if (!ids.includes(mod)) throw new Error(`No mod here is ${quote(mod)}; ${didYouMean(mod, ids, listing)}`);
      await context.reset(mod);
      return [];
    },
  },
  {
    usage: "save",
    help: "write the world to its own file now",
    async run({ hosting: { session }, save }) {
      if (save === undefined)
        throw new Error("This session has no save. To keep a world, start it with --save world.db.");
      await session.save();
      return [`Saved to ${save}.`];
    },
  },
  ...SAVE_COMMANDS,
  {
    usage: "profile",
    help: "show what each mod uses",
    run({ profiler }) {
      if (!profiler) throw new Error("Nothing is being measured. Start the host with --profile.");
      return renderProfile(profiler.profile).split("\n");
    },
  },
  { usage: "quit", help: "end the session", run: ({ hosting }) => hosting.close().then(() => []) },
];

/** Runs a typed line. Resolves with the lines to print, or rejects with an error that is ready to print. */
export async function runCommand(context: ConsoleContext, line: string): Promise<string[]> {
  const [, name, rest = ""] = /^\/?(\S+)\s*(.*)$/s.exec(line.trim()) ?? [];
  if (name === undefined) return [];
  const command = COMMANDS.find((each) => nameOf(each) === name.toLowerCase());
  if (command && rest !== "" && command.usage === nameOf(command))
    throw new Error(
      `Nothing was done: ${command.usage} takes nothing after it. Usage: ${command.usage} (${command.help})`,
    );
  if (command) return (await command.run(context, rest)).map(plainText);
  throw new Error(
    `There is no command ${quote(name)}; ${didYouMean(name, COMMANDS.map(nameOf), "type help to list them")}`,
  );
}

/** Tab completion: the whole lines that begin with what has been typed. */
export function completeCommand({ hosting: { session, listener } }: ConsoleContext, typed: string): string[] {
  const lines = typed.includes(" ")
    ? [
        ...session.loaded.content.mods.map(({ id }) => `reset ${id}`),
        ...session.loaded.content.population.spawners.map(({ id }) => `spawners ${id}`),
        ...listener.players().flatMap(({ id, name }) => {
          const who = name.includes('"') ? id : name.includes(" ") ? `"${name}"` : name;
          return [`kick ${who}`, `ban ${who}`];
        }),
      ]
    : COMMANDS.map(nameOf);
  return lines.filter((line) => line.startsWith(typed));
}

function nameOf({ usage }: ConsoleCommand): string {
  return usage.replace(/ .*/, "");
}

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

function describeBan({ name, id, address, reason }: ReturnType<Hosting["listener"]["ban"]>): string {
  return [name, id, address, reason && `(${reason})`].filter(Boolean).join(" ");
}
