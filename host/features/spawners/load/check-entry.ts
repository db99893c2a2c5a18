import { quote } from "../../../formats/wording.ts";
import { canHold } from "./conditions.ts";
import { COUNT_FIELDS, type DataEntry, finalValue, raiseOf } from "./entry.ts";
import type { FieldName } from "./fields.ts";

/** If one of these fields is 0, nothing can spawn. */
const ZERO_STOPS_SPAWNING: ReadonlySet<FieldName> = new Set([
  "attempts_per_eval",
  "respawn.catch_up_max",
  "density.per_region",
  "density.category_per_region",
]);

/** A patch gets a warning if it multiplies a count by at least `times`, to at least `count`. */
const MULTIPLIED = { times: 10, count: 100 } as const;

/** Checks an entry after all patches. With `hasFaults`, a field may have its default instead of the intended value. */
export function checkEntry(entry: DataEntry, hasFaults: boolean): void {
  const never = `${quote(entry.id)} can never spawn anything`;
  for (const field of ZERO_STOPS_SPAWNING) {
    const assignment = entry.assignments.last(field);
    // A patch may set 0 on purpose, to turn another mod's rule off.
    if (assignment?.value !== 0 || assignment.pass !== "plain") continue;
    assignment.node.warn("never-spawns", `${never}, because ${field} is 0`, "write 1 or more");
  }
  for (const field of COUNT_FIELDS) {
    const [raise, count] = [raiseOf(entry, field), finalValue(entry, field)];
    if (!raise || count < Math.max(MULTIPLIED.count, raise.from * MULTIPLIED.times)) continue;
    entry.assignments
      .last(field)
      ?.node.warn(
        "multiplied-spawner",
        `this raises ${field} of ${quote(entry.id)} from ${raise.from} to ${count}, which ${entry.mod} may not keep up with`,
        `write a lower number: ${raise.mod} is charged for the extra creatures, and is held back if they slow the session`,
      );
  }
  if (entry.kind !== "rule") return;

  const conditions = entry.assignments.last("conditions");
  if (conditions && !canHold(finalValue(entry, "conditions"))) {
    const hint = "a place has one block and one sky light: for a choice among several, write Any([..])";
    conditions.node.warn("never-spawns", `${never}, because its conditions hold nowhere`, hint);
  }

  const [min, max] = [finalValue(entry, "distance.min"), finalValue(entry, "distance.max")];
  const isStated = entry.assignments.last("distance.min") && entry.assignments.last("distance.max");
  if (min <= max || (hasFaults && !isStated)) return;
  entry.assignments.all
    .findLast(({ field }) => field.startsWith("distance."))
    ?.node.report({
      code: "bad-value",
      message: `${quote(entry.id)} would spawn at least ${min} blocks from players, and at most ${max}`,
      hint: "give both, with min no greater than max: distance: (min: 24.0, max: 64.0)",
    });
}
