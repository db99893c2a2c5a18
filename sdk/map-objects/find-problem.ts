import { describe, describeAll, isRecord } from "../checks.ts";
import { archetypeNamed } from "../runtime/archetypes.ts";
import { declared } from "./define.ts";
import { findPlacementProblems, PROP_KEYS, type PropProblem, parseFields } from "./entry-problems.ts";
import { BUILT_IN_KINDS } from "./shapes.ts";

/**
 * The first thing that this mod's declarations refuse among a map's `props`, or null. Only the loader can judge a kind
 * that is named in full, and a shape's own keys, so those pass.
 *
 * @example
 * findMapObjectProblem({ rail: { kind: "fence", position: [0, 0] } });
 * // 'the prop "rail": "fence" is a line, so it needs an "end"; add "end": [x, z]'
 */
export function findMapObjectProblem(props: Readonly<Record<string, unknown>>): string | null {
  if (!isRecord(props)) throw new TypeError(`props must be an object of entries by name, not ${describe(props)}`);
  for (const [key, entry] of Object.entries(props)) {
    const problem = problemOf(isRecord(entry) ? entry : {});
    if (problem) return `the prop ${describe(key)}: ${problem.message}; ${problem.hint}`;
  }
  return null;
}

type Reason = Pick<PropProblem, "message" | "hint">;

function problemOf(entry: Record<string, unknown>): Reason | undefined {
  const { kind } = entry;
  if (typeof kind !== "string") return { message: 'it has no "kind"', hint: "write the name of a map object there" };
  const malformed = findMalformedKey(entry);
  if (malformed) return malformed;
  const object = declared.get(kind)?.object;
  if (object) {
    const unknownKey = Object.keys(entry).find((key) => !PROP_KEYS.includes(key));
    if (unknownKey)
      return { message: `it has no key ${describe(unknownKey)}`, hint: `its keys are ${describeAll(PROP_KEYS)}` };
    const parsed = parseFields(object, entry.fields);
    return findPlacementProblems(object, entry)[0] ?? ("problems" in parsed ? parsed.problems[0] : undefined);
  }
  // Only the loader checks `size` for shapes and archetypes.
  const point = { kind, placement: "point", rotates: true, scales: true } as const;
  if (BUILT_IN_KINDS.includes(kind) || isArchetype(kind))
    return findPlacementProblems(point, { ...entry, size: undefined })[0];
  if (kind.includes("/")) return undefined;
  const hint = `the kinds are ${describeAll([...declared.keys(), ...BUILT_IN_KINDS])}`;
  return { message: `the kind ${describe(kind)} is not declared`, hint };
}

function findMalformedKey({ position, end, scale = 1 }: Record<string, unknown>): Reason | undefined {
  const isPlace = (value: unknown): value is number[] =>
    Array.isArray(value) && [2, 3].includes(value.length) && value.every(Number.isFinite);
  const hint = "write [x, z] or [x, y, z]";
  if (!isPlace(position)) return { message: `its "position" is ${describe(position)}`, hint };
  if (end !== undefined && !isPlace(end)) return { message: `its "end" is ${describe(end)}`, hint };
  if (end && end[0] === position[0] && end.at(-1) === position.at(-1))
    return { message: 'its "end" is at its "position"', hint: "move one of the two" };
  if ([scale].flat().every((factor) => typeof factor === "number" && factor > 0)) return undefined;
  return { message: `its "scale" is ${describe(scale)}`, hint: "write a number above 0, or three" };
}

/** Whether a name is an archetype's. Outside a session there are no archetypes. */
function isArchetype(name: string): boolean {
  try {
    return archetypeNamed(name) !== undefined;
  } catch {
    return false;
  }
}
