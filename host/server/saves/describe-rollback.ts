import { groupBy } from "../../formats/multimap.ts";
import { plainText } from "../../formats/plain-text.ts";
import { describeSnapshot } from "./choose-snapshot.ts";
import { describeEntry } from "./describe-tally.ts";
import type { Rollback } from "./roll-back-store.ts";

const MOST_NAMED = 3;

/** Says what was done, what may be left of the damage, and what to type next. `inShell` makes a whole command of those words. */
export function describeRollback(rollback: Rollback, inShell?: (words: string) => string): string[] {
  const { tick, only, snapshot, asked, undo, isUndo, tally, isRunning } = rollback;
  const command = (words: string): string => inShell?.(`rollback ${words}`) ?? `rollback ${words}`;
  const done = `Rolled ${only ?? "the world"} back to ${describeSnapshot(snapshot, tick)}.`;
  if (isUndo) return [`${done} That undoes the rollback. What it replaced is kept as the snapshot of tick ${undo}.`];
  const lines = [`${done} To undo that: ${command("undo")}`];
  if (asked !== null && asked > snapshot.tick)
    lines.push(`That is earlier than you asked for: there is no snapshot of tick ${asked}, and none in between.`);
  if (tally.length > 0)
    lines.push("What other mods have done since stays, even if it built on the damage or was done on request.");
  for (const [target, entries] of groupBy(tally, ({ target }) => target ?? "")) {
    const deeds = entries.slice(0, MOST_NAMED).map(describeEntry).join(", and ");
    const remedy = `${target || "each mod that acted on it"} back too: ${command(`${snapshot.tick} --only ${target || "MOD"}`)}`;
    const more = entries.length > MOST_NAMED ? ", and more" : "";
    lines.push(`Since the snapshot, ${only} ${deeds}${more}. If the damage is still there, roll ${remedy}`);
  }
  if (isRunning) {
    const where = inShell ? "exclude it in server.toml, or type in the host's console" : "type";
    lines.push(
      `${only} is still enabled. If it did the damage, it can do so again. To stop it, ${where}: disable ${only}`,
    );
  }
  return lines.map(plainText);
}
