// Checks a prop's entry against its declaration. `findMapObjectProblem` and the loader both use this.
import { describe, describeAll, isRecord } from "../checks.ts";
import type { MapObject, MapObjectTraits } from "./declaration.ts";
import { describeIssue } from "./describe-issue.ts";
import { type Schema, shapeOf } from "./schema.ts";

export const PROBLEM_CODES = ["unknown-field", "bad-field", "bad-placement"] as const;
/** The keys that every entry can have. A shape has more. */
export const PROP_KEYS: readonly string[] = ["kind", "position", "yaw", "scale", "end", "size", "seed", "fields"];
const MAX_PROBLEMS = 20;

export interface PropProblem {
  readonly code: (typeof PROBLEM_CODES)[number];
  /** The path of the wrong value within the entry. */
  readonly path: readonly (string | number)[];
  /** The text that follows the entry's name: `the prop "lamp": …`. */
  readonly message: string;
  readonly hint: string;
}

type Keys = { readonly [Key in "yaw" | "scale" | "end" | "size"]?: unknown };

export function findPlacementProblems(
  object: Pick<MapObjectTraits, "kind" | "placement" | "rotates" | "scales">,
  { yaw, scale, end, size }: Keys,
): PropProblem[] {
  const { kind, placement, rotates, scales } = object;
  const problems: PropProblem[] = [];
  const add = (key: keyof Keys, message: string, hint: string) =>
    problems.push({ code: "bad-placement", path: [key], message, hint });
  const forbid = (key: keyof Keys, why: string, hint = "remove it") =>
    add(key, `"${kind}" ${why}, so it takes no "${key}"`, hint);
  const isA = `is a ${placement}`;

  if (placement !== "line" && end !== undefined) forbid("end", isA, 'remove it: only a line has an "end"');
  if (placement === "line" && end === undefined)
    add("end", `"${kind}" ${isA}, so it needs an "end"`, 'add "end": [x, z]');
  if (placement !== "rectangle" && size !== undefined) forbid("size", isA, 'remove it: only a rectangle has a "size"');
  if (placement === "rectangle" && !(Array.isArray(size) && size.length === 2)) {
    add("size", `"${kind}" ${isA}, so it needs a "size" of two numbers`, 'write "size": [width, depth]');
  }
  if (yaw !== undefined && placement === "line") forbid("yaw", isA, "remove it: the two ends set a line's facing");
  else if (yaw !== undefined && !rotates) forbid("yaw", "is declared with rotates: false");
  if (scale !== undefined && placement !== "point") forbid("scale", isA, "remove it: only a point scales");
  else if (!scales && [scale ?? 1].flat().some((factor) => factor !== 1)) {
    add("scale", `"${kind}" is declared with scales: false, so its "scale" can only be 1`, "size it by its fields");
  }
  return problems;
}

/** An entry's fields with every default filled, or why they are refused. */
export function parseFields(
  object: MapObject,
  written: unknown = {},
): { fields: unknown } | { problems: PropProblem[] } {
  const keys = Object.keys(shapeOf(object.fields));
  const unknownKeys = Object.keys(isRecord(written) ? written : {}).filter((key) => !keys.includes(key));
  const problems = unknownKeys.map(
    (key): PropProblem => ({
      code: "unknown-field",
      path: ["fields", key],
      message: `"${object.kind}" has no field ${describe(key)}`,
      hint: keys.length > 0 ? `its fields are ${describeAll(keys)}` : "remove it: the object has no fields",
    }),
  );
  const parsed = (object.fields as Schema | undefined)?.safeParse(written) ?? { success: true, data: {} };
  if (parsed.success && problems.length === 0) return { fields: parsed.data };
  for (const issue of parsed.success ? [] : parsed.error.issues.slice(0, MAX_PROBLEMS)) {
    if (issue.code === "unrecognized_keys" && issue.path.length === 0) continue;
    const path = issue.path.map((part) => (typeof part === "number" ? part : String(part)));
    const subject = path.length > 0 ? `the field ${describe(path.join("."))}` : '"fields"';
    const message = `${subject} ${describeIssue(issue, written)}`;
    problems.push({ code: "bad-field", path: ["fields", ...path], message, hint: "write a value that it accepts" });
  }
  return { problems: problems.slice(0, MAX_PROBLEMS) };
}
