import { type Command, Option } from "commander";
import { GREYBOX } from "../content/names.ts";
import { plainText } from "../formats/plain-text.ts";
import { replay } from "../server/recording/replay.ts";
import { AT_FAULT, printJson } from "./output.ts";
import { printRehearsal, printReplay } from "./print-replay.ts";
import { REHEARSAL_LABELS, type ReplayFlags, reportReplays, withReplayFlags } from "./replay-flags.ts";

type Flags = ReplayFlags & { readonly save?: string };

export function addReplayCommand(program: Command): void {
  withReplayFlags(program.command("replay"))
    .description("repeat a recorded session with the mods as they are now, or rehearse an update on it")
    .addOption(new Option("--save <file>", "write the world at the end to this new save").conflicts("with"))
    .action((file: string, flags: Flags) =>
      flags.with ? runRehearsal(file, flags, flags.with) : runReplay(file, flags),
    );
}

function runReplay(file: string, flags: Flags): Promise<void> {
  const { workshop, until, save } = flags;
  let hint: string | undefined;
  const onSaved = ({ map, mods }: { map: string; mods: readonly string[] }): void => {
    const given = { workshop, save, map, mods: mods.filter((id) => id !== GREYBOX).join() };
    const words = Object.entries(given).flatMap(([flag, value]) => (value ? [`--${flag}`, shellWord(value)] : []));
    hint = plainText(`Saved the world at that tick. To walk around in it: modyard host ${words.join(" ")}`);
  };
  return reportReplays(
    flags,
    () => replay(file, { workshop, until, save, onSaved }),
    (outcome) => {
      const { entities: _, ...report } = outcome;
      if (report.differences.length > 0) process.exitCode = AT_FAULT;
      if (flags.json) return printJson(report);
      printReplay(outcome);
      if (hint) console.log(hint);
    },
  );
}

async function runRehearsal(file: string, flags: Flags, updates: readonly string[]): Promise<void> {
  const { rehearse } = await import("../server/recording/rehearse.ts");
  await reportReplays(
    flags,
    (bar) => rehearse(file, { ...flags, updates, onProgress: (run, share) => bar.show(REHEARSAL_LABELS[run], share) }),
    (rehearsal) => {
      if (!rehearsal.passed) process.exitCode = AT_FAULT;
      if (flags.json) printJson(rehearsal);
      else printRehearsal(rehearsal, flags.as !== undefined);
    },
  );
}

function shellWord(text: string): string {
  return /^[\w.,:/\\-]+$/.test(text) ? text : `"${text}"`;
}
