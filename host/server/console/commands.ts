import { didYouMean } from "../../formats/nearest.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import { type ConsoleCommand, type ConsoleContext, nameOf } from "./command.ts";
import { MOD_COMMANDS } from "./mod-commands.ts";
import { PLAYER_COMMANDS } from "./player-commands.ts";
import { listProfile, renderProfile } from "./print-profile.ts";
import { SAVE_COMMANDS } from "./save-commands.ts";

const QUIT: ConsoleCommand = {
  usage: "quit",
  help: "end the session",
  run: ({ hosting }) => hosting.close().then(() => []),
};

const COMMANDS: readonly ConsoleCommand[] = [
  {
    usage: "help",
    help: "list the commands",
    run({ caller }) {
      const width = Math.max(...COMMANDS.map(({ usage }) => usage.length)) + 1;
      return commandsFor(caller).map(({ usage, adminUsage = usage, help }) =>
        caller === "admin" ? `/${adminUsage}: ${help}` : `${usage.padEnd(width)} ${help}`,
      );
    },
  },
  ...PLAYER_COMMANDS,
  ...MOD_COMMANDS,
  ...SAVE_COMMANDS,
  {
    usage: "save",
    help: "write the world to its own file now",
    async run({ hosting: { session }, save, caller }) {
      if (save === undefined)
        throw new Error("This session has no save. To keep a world, start it with --save world.db.");
      await session.save();
      return [caller === "admin" ? "Saved." : `Saved to ${save}.`];
    },
  },
  {
    usage: "profile",
    help: "show what each mod has used in the last minute",
    async run({ profiler, caller }) {
      await profiler.catchUp();
      return caller === "admin" ? listProfile(profiler.profile) : renderProfile(profiler.profile).split("\n");
    },
  },
  QUIT,
];

/** An admin has no `quit`: they could not start the host again, and in a game the word means to leave. */
export function commandsFor(caller: ConsoleContext["caller"]): readonly ConsoleCommand[] {
  return COMMANDS.filter((command) => caller !== "admin" || command !== QUIT);
}

/** Runs a typed line. Resolves with the lines to print, or rejects with an error that is ready to print. */
export async function runCommand(context: ConsoleContext, line: string): Promise<string[]> {
  const [, name, rest = ""] = /^\/?(\S+)\s*(.*)$/s.exec(line.trim()) ?? [];
  if (name === undefined) return [];
  const command = commandsFor(context.caller).find((each) => nameOf(each) === name.toLowerCase());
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
export function completeCommand(
  { hosting: { session, listener } }: Pick<ConsoleContext, "hosting">,
  typed: string,
): string[] {
  const lines = typed.includes(" ")
    ? [
        ...session.loaded.content.mods.flatMap(({ id }) => [
          `reset ${id}`,
          `${session.disabled.has(id) ? "enable" : "disable"} ${id}`,
        ]),
        ...session.loaded.content.population.spawners.map(({ id }) => `spawners ${id}`),
        ...listener.players().flatMap(({ id, name }) => {
          const who = name.includes('"') ? id : name.includes(" ") ? `"${name}"` : name;
          return [`kick ${who}`, `ban ${who}`];
        }),
      ]
    : COMMANDS.map(nameOf);
  return lines.filter((line) => line.startsWith(typed));
}
