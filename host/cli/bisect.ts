import { type Command, InvalidArgumentError } from "commander";
import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { counted } from "../formats/wording.ts";
import type { Bisection, Trial } from "../server/recording/bisect.ts";
import { SMALL_NUMBER } from "../server/saves/choose-snapshot.ts";
import { printJson } from "./output.ts";
import { type ReplayFlags, reportReplays, withReplayFlags } from "./replay-flags.ts";

const MOST_NAMED = 4;

export function addBisectCommand(program: Command): void {
  withReplayFlags(program.command("bisect"))
    .description("find the mods that cause a line in a recorded session's log")
    .requiredOption("--error <pattern>", "a part of the line, of any level, or a regular expression", parsePattern)
    .action(run);
}

function parsePattern(typed: string): string {
  if (typed.trim() === "") throw new InvalidArgumentError("Give some words of the line.");
  return typed;
}

async function run(file: string, flags: ReplayFlags & { readonly error: string }): Promise<void> {
  const { bisect } = await import("../server/recording/bisect.ts");
  await reportReplays(
    flags,
    (bar) =>
      bisect(file, {
        ...{ ...flags, pattern: flags.error, updates: flags.with ?? [] },
        onProgress: ({ number }, share) => bar.show(`Replay ${number}`, share),
        onTrial(trial, line) {
          bar.clear();
          console.error(`${describeTrial(trial)}: ${line ? `the line comes at tick ${line.tick}` : "no such line"}.`);
        },
      }),
    (outcome) => (flags.json ? printJson(outcome) : console.log(describe(outcome).join("\n"))),
  );
}

function describeTrial({ number, mods, silenced }: Trial): string {
  if (silenced) return `Replay ${number}, with ${silenced} stopped a second before the line`;
  if (!mods) return `Replay ${number}, with all mods`;
  const isNamed = mods.length > 0 && mods.length <= MOST_NAMED;
  return `Replay ${number}, with ${isNamed ? mods.join(", ") : counted(mods.length, "mod")}`;
}

function describe({ mods, causes, triggers, replaced, line, otherRelease }: Bisection): string[] {
  const lines = [
    ...(otherRelease ? [otherRelease] : []),
    `The line first comes at tick ${line.tick}: [${line.mod || "host"}] ${line.message}`,
  ];
  const possible = replaced.map((id) => `A possible cause: ${id}. It is in every replay, because --with replaces it.`);
  if (causes.length === 0 && replaced.length > 0) return [...lines, ...possible, ...nextCommands(replaced, line.tick)];
  if (causes.length === 0) {
    const rest = mods.length > 0 ? `${mods.join(", ")}, which the map or --with needs` : "the built-in mods";
    return [...lines, `It comes with only ${rest}. The cause is there, in --with, or in the recorded world.`];
  }
  lines.push(`The smallest set of mods with which it comes: ${mods.join(", ")}.`);
  lines.push(`The cause: ${causes.join(" and ")}${causes.length > 1 ? " together" : ""}.`);
  if (triggers.length > 0 && triggers.length < causes.length)
    lines.push(`At that moment it is the doing of ${triggers.join(" and ")}. The rest did their part earlier.`);
  return [...lines, ...possible, ...nextCommands(triggers.length > 0 ? triggers : causes, line.tick)];
}

function nextCommands(mods: readonly string[], tick: number): string[] {
  // The line can come some ticks after the damage.
  const before = tick - TICKS_PER_SECOND;
  const to = before > SMALL_NUMBER ? before : 0;
  return [
    `To stop ${mods.join(" and ")} and undo the damage, type in the host's console:`,
    ...mods.map((id) => `  disable ${id}`),
    ...mods.map((id) => `  rollback ${to} --only ${id}`),
  ];
}
