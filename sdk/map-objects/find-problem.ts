import { describe, isRecord, quoteAll } from "../checks.ts";
import { archetypeNamed } from "../runtime/archetypes.ts";
import { declared } from "./define.ts";
import { findPlacementProblems, parseFields } from "./entry-problems.ts";
import { BUILT_IN_KINDS } from "./shapes.ts";

/**
 * The first thing that this mod's declarations refuse among a map's `props`, or null. Shapes, archetypes and kinds that
 * are named in full pass: only the loader can judge those.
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

function problemOf(entry: Record<string, unknown>): { message: string; hint: string } | undefined {
  const { kind } = entry;
  if (typeof kind !== "string") return { message: 'it has no "kind"', hint: "write the name of a map object there" };
  const object = declared.get(kind)?.object;
  if (object) {
    const parsed = parseFields(object, entry.fields);
    return findPlacementProblems(object, entry)[0] ?? ("problems" in parsed ? parsed.problems[0] : undefined);
  }
  if (BUILT_IN_KINDS.includes(kind) || kind.includes("/") || isArchetype(kind)) return undefined;
  const hint = `the kinds are ${quoteAll([...declared.keys(), ...BUILT_IN_KINDS])}`;
  return { message: `the kind ${describe(kind)} is not declared`, hint };
}

/** Outside a session there are none. */
function isArchetype(name: string): boolean {
  try {
    return archetypeNamed(name) !== undefined;
  } catch {
    return false;
  }
}
