import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { summarizeMods } from "../checkpoints/summary.ts";
import { worldIn } from "../checkpoints/switch-map.ts";
import { chooseWorkshop } from "../content/find-mods.ts";
import { plainText } from "../formats/plain-text.ts";
import { counted, messageOf } from "../formats/wording.ts";
import { forShell } from "../runtime/for-shell.ts";
import { defaultSave } from "../saves/default-save.ts";
import { describeSnapshot, parseMoment, playTime } from "../server/saves/choose-snapshot.ts";
import { describeRollback } from "../server/saves/describe-rollback.ts";
import { describeTally, listTally } from "../server/saves/describe-tally.ts";
import { operateOn } from "../server/saves/open-save.ts";
import {
  type JsonFlag,
  noteBundledWorkshop,
  parseModId,
  type WorkshopFlags,
  withJsonFlag,
  withWorkshopFlag,
} from "./flags.ts";
import { printJson } from "./output.ts";
import { reportFailure } from "./report.ts";

type SaveFlags = WorkshopFlags & JsonFlag & { readonly save?: string; readonly only?: string };
type Outcome = { readonly json: unknown; readonly lines: readonly string[] };

const SHOWN_STATE = 100;

export function addSaveCommand(program: Command): void {
  const save = program.command("save").description("back up, inspect and roll back a save, also while it is hosted");
  const add = (usage: string, description: string): Command =>
    withJsonFlag(withWorkshopFlag(save.command(usage).description(description))).option(
      "--save <file>",
      "the save (default: the workshop's own)",
    );

  add("backup <file>", "copy the save, with its snapshots, to a new file").action((copy: string, flags: SaveFlags) =>
    run(flags, async (file) => {
      const backup = await operateOn(file, "backup", resolve(copy));
      return { json: { backup }, lines: [`Backed up to ${backup}`] };
    }),
  );
  add("inspect", "show what each mod has in the save and has done to other mods, and list the snapshots")
    .allowExcessArguments()
    .action((flags: SaveFlags, command: Command) => {
      const [file] = command.args;
      if (file !== undefined)
        command.error(plainText(`error: name the save with --save, as in: ${shellCommand("inspect", { save: file })}`));
      return run(flags, inspect);
    });
  add("rollback", "go back to a snapshot; what that replaces is kept as a snapshot")
    .argument("<time>", "how far back in play time, such as 10m or 2h; a tick; or undo", checkMoment)
    .option("--only <mod>", "take back this mod alone", parseModId)
    .action((to: string, flags: SaveFlags) =>
      run(flags, async (file) => {
        const rollback = await operateOn(file, "rollback", { to, only: flags.only });
        const { tick, only, snapshot, undo, tally } = rollback;
        return {
          json: { tick, only, snapshot: { tick: snapshot.tick, time: snapshot.time }, undo, tally },
          lines: describeRollback(rollback, (words) => shellCommand(words, flags)),
        };
      }),
    );
}

/** A whole command for the same save. */
function shellCommand(words: string, { save, workshop }: Pick<SaveFlags, "save" | "workshop">): string {
  const [flag, path] = save === undefined ? ["workshop", workshop] : ["save", save];
  return `modyard save ${words}${path === undefined ? "" : ` --${flag} ${forShell(path)}`}`;
}

async function run(flags: SaveFlags, work: (file: string) => Promise<Outcome>): Promise<void> {
  try {
    if (flags.save === undefined) noteBundledWorkshop(flags.workshop);
    const { json, lines } = await work(flags.save ?? defaultSave(chooseWorkshop(flags.workshop)));
    if (flags.json) printJson(json);
    else console.log(lines.map(plainText).join("\n"));
  } catch (error) {
    reportFailure(new Error(plainText(messageOf(error))), flags);
  }
}

async function inspect(file: string): Promise<Outcome> {
  const contents = await operateOn(file, "inspect");
  const { records, snapshots } = contents;
  const { tick = 0, map = "no map" } = worldIn(records) ?? {};
  const mods = summarizeMods(records);
  const lines = [
    `${resolve(file)}: tick ${tick}, after ${playTime(tick)} of play, on ${map}`,
    "Mods:",
    ...mods.map(({ id, version, entities, state, storage }) => {
      const json = JSON.stringify(state);
      const counts = `${entities} ${entities === 1 ? "entity" : "entities"}, ${counted(Object.keys(storage).length, "stored key")}`;
      return `  ${id}${version ? ` ${version}` : ""}: ${counts}, state ${json.slice(0, SHOWN_STATE)}${json.length > SHOWN_STATE ? "…" : ""}`;
    }),
    ...describeTally(contents),
    snapshots.length > 0 ? "Snapshots:" : "No snapshots yet.",
    ...snapshots.map((snapshot) => `  ${snapshot.time.replace(/\.\d+/, "")}  ${describeSnapshot(snapshot, tick)}`),
  ];
  return {
    json: { tick, mods, snapshots: snapshots.map(({ tick, time }) => ({ tick, time })), tally: listTally(contents) },
    lines,
  };
}

function checkMoment(typed: string): string {
  try {
    if (typed !== "undo") parseMoment(typed);
    return typed;
  } catch (error) {
    throw new InvalidArgumentError(plainText(messageOf(error)));
  }
}
