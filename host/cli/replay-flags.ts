import type { Command } from "commander";
import { ContentError } from "../load/content-error.ts";
import { SaveError } from "../saves/save-error.ts";
import { RecordingError } from "../server/recording/recording-file.ts";
import { integerFlag, type JsonFlag, parseModId, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { PassingBar } from "./progress-bar.ts";
import { reportFailure } from "./report.ts";

export interface ReplayFlags extends WorkshopFlags, JsonFlag {
  readonly until?: number;
  readonly with?: string[];
  readonly as?: string;
}

export const REHEARSAL_LABELS = { before: "Without the update", after: "With the update" };

/** The argument and the flags of a command that plays a recording. */
export function withReplayFlags(command: Command): Command {
  return withJsonFlag(withWorkshopFlag(command))
    .argument("<file>", "what host --record wrote")
    .option("--until <tick>", "end at this tick", integerFlag(0))
    .option(
      "--with <path>",
      "play with this zip or folder of a mod, without installing it; can be repeated",
      (path: string, earlier: readonly string[] = []) => [...earlier, path],
    )
    .option("--as <id>", "the id of the mod in --with, where its path does not tell it", parseModId)
    .hook("preAction", (invoked) => {
      const flags = invoked.opts<ReplayFlags>();
      if (flags.as !== undefined && flags.with?.length !== 1) invoked.error("error: --as names the mod of one --with");
    });
}

/** Ends a command with the outcome of its replays, or with what stopped them. */
export async function reportReplays<Outcome>(
  flags: JsonFlag,
  work: (bar: PassingBar) => Promise<Outcome>,
  print: (outcome: Outcome) => void,
): Promise<void> {
  const bar = new PassingBar();
  try {
    print(await work(bar).finally(() => bar.clear()));
  } catch (error) {
    if (!(error instanceof ContentError || error instanceof RecordingError || error instanceof SaveError)) throw error;
    reportFailure(error, flags);
  }
}
