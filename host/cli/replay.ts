import type { Command } from "commander";
import { plainText } from "../formats/plain-text.ts";
import { ContentError } from "../load/content-error.ts";
import { RecordingError } from "../server/recording/recording-file.ts";
import { type Replay, replay } from "../server/recording/replay.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { AT_FAULT, printJson } from "./output.ts";
import { LogPrinter } from "./print-log.ts";
import { reportFailure } from "./report.ts";

export function addReplayCommand(program: Command): void {
  withJsonFlag(withWorkshopFlag(program.command("replay")))
    .description("repeat a recorded session with the mods as they are now, and name what first differs")
    .argument("<file>", "what host --record wrote")
    .action(async (file: string, flags: WorkshopFlags & JsonFlag) => {
      try {
        report(await replay(file, flags.workshop), flags);
      } catch (error) {
        if (!(error instanceof ContentError || error instanceof RecordingError)) throw error;
        reportFailure(error, flags);
      }
    });
}

function report({ ticks, edited, differences, logs }: Replay, { json }: JsonFlag): void {
  if (differences.length > 0) process.exitCode = AT_FAULT;
  if (json) return void printJson({ ticks, edited, differences, logs });
  const printer = new LogPrinter();
  logs.forEach(printer.print);
  printer.flush();
  if (edited.length > 0) console.log(`Edited since the recording: ${edited.join(", ")}.`);
  console.log(`Replayed to tick ${ticks}: ${differences.length === 0 ? "every tick is as recorded." : "it differs."}`);
  for (const { tick, entity, mod } of differences) console.log(plainText(`  tick ${tick}: ${describe(entity, mod)}`));
  if (differences.length > 0 && edited.length === 0) {
    console.log(
      "No mod was edited. A replay is exact only with the Modyard, the Node and the platform that recorded it.",
    );
  }
}

function describe(entity: Replay["differences"][number]["entity"], mod: string | null): string {
  if (!entity) return mod ? `what ${mod} did or keeps (state, storage, timers) differs` : "an entity differs";
  if (entity.archetype === undefined) return `entity ${entity.uid} is in the recording, and not in the replay`;
  const id = entity.id ? ` ${JSON.stringify(entity.id)}` : "";
  return `entity ${entity.uid}${id} differs: a ${entity.archetype}${mod ? ` of ${mod}` : ""}, now at [${entity.position?.join(", ")}]`;
}
