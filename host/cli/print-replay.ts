import { plainText } from "../formats/plain-text.ts";
import { counted } from "../formats/wording.ts";
import type { Cost, Rehearsal } from "../server/recording/rehearse.ts";
import type { Replay } from "../server/recording/replay.ts";
import { METRIC_TITLES, showFigure } from "../wire/dev.ts";
import { alignColumns } from "./output.ts";
import { LogPrinter } from "./print-log.ts";

const COSTS = ["cpuMs", "heapBytes", "entities"] as const;
const MOST_PROBLEMS = 20;

export function printReplay({ ticks, edited, differences, logs, otherRelease }: Replay): void {
  const printer = new LogPrinter();
  logs.forEach(printer.print);
  printer.flush();
  if (otherRelease) console.log(otherRelease);
  if (edited.length > 0) console.log(`Edited since the recording: ${edited.join(", ")}.`);
  console.log(`Replayed to tick ${ticks}: ${differences.length === 0 ? "every tick is as recorded." : "it differs."}`);
  printDifferences(differences);
  if (differences.length === 0) return;
  if (otherRelease) console.log("The release may be why. Replay with the one that recorded it, or record again.");
  else if (edited.length === 0)
    console.log("No mod was edited. A replay is exact only with the Node and the processor that recorded it.");
}

export function printRehearsal(rehearsal: Rehearsal, hasGivenId: boolean): void {
  const { passed, ticks, updated, errors, overruns, warnings, mods, differences, otherRelease } = rehearsal;
  if (otherRelease) console.log(otherRelease);
  for (const id of updated) {
    const { before, after } = mods.find((mod) => mod.id === id) ?? {};
    const change = before ? `in place of ${before.version}` : "added to the session";
    console.log(after ? `With ${id} ${after.version}, ${change}.` : `With ${id}.`);
    if (after && !before && !hasGivenId) console.log("To replace a recorded mod with it instead, add --as author:mod");
  }
  printCosts(mods);
  if (differences.length > 0) console.log("Play differs from the recording:");
  printDifferences(differences);
  for (const [kind, problems] of Object.entries({ warning: warnings, error: errors, overrun: overruns })) {
    if (problems.length > 0) console.log(`${counted(problems.length, `new ${kind}`)}:`);
    for (const { tick, mod, message, count } of problems.slice(0, MOST_PROBLEMS))
      console.log(`  tick ${tick}: [${mod || "host"}] ${message}${count > 1 ? ` (${count} times)` : ""}`);
    if (problems.length > MOST_PROBLEMS) console.log("  Add --json to see the rest.");
  }
  const failure = `${counted(errors.length, "new error")} and ${counted(overruns.length, "new overrun")}`;
  console.log(`Rehearsed to tick ${ticks}: ${passed ? "no new error or overrun" : failure}.`);
}

function printCosts(mods: Rehearsal["mods"]): void {
  const show = (cost: Cost | null, metric: (typeof COSTS)[number]) =>
    cost ? showFigure(metric, cost[metric]) : "none";
  const busy = mods.filter(({ before, after }) => COSTS.some((metric) => before?.[metric] || after?.[metric]));
  const rows = [
    ["Mod, before -> after", ...COSTS.map((metric) => METRIC_TITLES[metric])],
    ...busy.map(({ id, before, after }) => [
      id,
      ...COSTS.map((each) => `${show(before, each)} -> ${show(after, each)}`),
    ]),
  ];
  for (const line of alignColumns(rows)) console.log(line);
}

function printDifferences(differences: Replay["differences"]): void {
  for (const { tick, entity, mod } of differences) console.log(plainText(`  tick ${tick}: ${describe(entity, mod)}`));
}

function describe(entity: Replay["differences"][number]["entity"], mod: string | null): string {
  if (!entity) return mod ? `what ${mod} did or keeps (state, storage, timers) differs` : "an entity differs";
  if (entity.archetype === undefined) return `entity ${entity.uid} is in the recording, and not in the replay`;
  const id = entity.id ? ` ${JSON.stringify(entity.id)}` : "";
  return `entity ${entity.uid}${id} differs: a ${entity.archetype}${mod ? ` of ${mod}` : ""}, now at [${entity.position?.join(", ")}]`;
}
