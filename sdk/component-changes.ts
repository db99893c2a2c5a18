// How a component is stored, read, changed and charged for. The isolate and the host both go by these functions, so that
// they agree on what a write does.
import { checkKeys, describe, isRecord } from "./checks.ts";
import { copyOfJson, type Json } from "./json.ts";

/** By field. */
export type FieldValues = Readonly<Record<string, Json>>;

export interface ComponentDefinition {
  /** In full: `author:mod/component/<id>`. */
  readonly name: string;
  /** The id of the mod that declares it. */
  readonly mod: string;
  readonly defaults: FieldValues;
  readonly write: "owner" | "dependents";
}

/** How one component of an entity differs from its archetype's, or all of a player's. Each `by` is the writing mod's id. */
export interface ComponentChange {
  /** False if it was removed. */
  readonly has: boolean;
  readonly by: string;
  /** The values that were set. One whose field is not declared today, with that type, is kept and never read. */
  readonly fields: readonly (readonly [field: string, value: Json, by: string])[];
}

/** By the component's full name. */
export type ComponentChanges = Record<string, ComponentChange>;

/** What a changed component, and each value in it, counts for besides the characters of text, lists and tables. */
const ENTRY_SIZE = 32;
/**
 * A component's mod may read it on thousands of entities in every tick, and pays to copy whatever is in it. So a long value
 * that another mod writes there counts many times against that mod's limit.
 */
const LONG_VALUE = { length: 64, factor: 100 } as const;

const lengths = new WeakMap<object, number>();

export function typeOfField(value: unknown): string {
  if (typeof value === "object") return value === null ? "null" : Array.isArray(value) ? "array" : "object";
  return typeof value;
}

/** A copy of the component's values. `given` has the archetype's, or is null if the archetype lacks the component. */
export function readComponent(
  { defaults }: ComponentDefinition,
  given: FieldValues | null,
  change: ComponentChange | null,
): Record<string, Json> | undefined {
  if (!(change?.has ?? given)) return undefined;
  const values = { ...defaults, ...given };
  for (const [field, value] of change?.fields ?? []) {
    if (Object.hasOwn(defaults, field) && typeOfField(value) === typeOfField(defaults[field])) values[field] = value;
  }
  return copyInside(values);
}

/** What is stored after `by` has set these values, or with null has removed the component. */
export function changeComponent(
  { mod }: ComponentDefinition,
  before: ComponentChange | null,
  values: FieldValues | null,
  by: string,
  isGiven: boolean,
): ComponentChange | null {
  // A removal by another mod than the component's is stored too, so that a rollback of that mod can take it back.
  if (values === null) return isGiven || (before && by !== mod) ? { has: false, by, fields: [] } : null;
  const fields = (before?.fields ?? []).filter(
    ([field, value]) => !Object.hasOwn(values, field) || typeOfField(values[field]) !== typeOfField(value),
  );
  for (const field of Object.keys(values)) fields.push([field, values[field] as Json, by]);
  return { has: true, by: before?.has ? before.by : by, fields };
}

/** Returns a copy, with no undefined values. */
export function checkFieldValues(
  { name, defaults }: ComponentDefinition,
  given: unknown,
  limitKb: number,
): FieldValues {
  if (!isRecord(given)) checkKeys(given, `the fields of ${name}`, Object.keys(defaults));
  const values: Record<string, Json> = {};
  for (const [field, value] of Object.entries(given as object)) {
    if (!Object.hasOwn(defaults, field)) {
      const fields = Object.keys(defaults).join(", ");
      throw new TypeError(`${name} has no field ${describe(field)}; ${fields ? `it has ${fields}` : "it has none"}`);
    }
    if (value === undefined) continue;
    const type = typeOfField(defaults[field]);
    if (typeOfField(value) !== type || (type === "number" && !Number.isFinite(value))) {
      const wanted = `${/^[ao]/.test(type) ? "an" : "a"} ${type === "number" ? "finite number" : type}`;
      throw new TypeError(`${field} of ${name} must be ${wanted}, like its default, not ${describe(value)}`);
    }
    // Adding 0 turns -0 into 0, as JSON does on the way to the host.
    if (type === "number") values[field] = value + 0;
    else values[field] = type === "boolean" ? value : copyOfJson(value, `${field} of ${name}`, limitKb);
  }
  return values;
}

/**
 * Calls `charge` for each part of the change, with the mod that wrote it and what it counts for in characters. Long values
 * count many times unless `reader` wrote them; with null, none does.
 */
export function chargeFor(
  change: ComponentChange | null,
  reader: string | null,
  charge: (by: string, size: number) => void,
): void {
  if (!change) return;
  charge(change.by, ENTRY_SIZE);
  for (const [, value, by] of change.fields) {
    const length = lengthOf(value);
    const excess = reader === null || by === reader ? 0 : Math.max(0, length - LONG_VALUE.length);
    charge(by, ENTRY_SIZE + length + excess * (LONG_VALUE.factor - 1));
  }
}

/** How much a write adds to what the writer is charged for. */
export function growthOf(
  before: ComponentChange | null,
  after: ComponentChange | null,
  writer: string,
  reader: string | null,
): number {
  let growth = 0;
  chargeFor(before, reader, (by, size) => (growth -= by === writer ? size : 0));
  chargeFor(after, reader, (by, size) => (growth += by === writer ? size : 0));
  return growth;
}

/** Throws if the write would take a mod that has `used` characters of data over its limit. */
export function checkGrowth(used: number, growth: number, limitKb: number): void {
  if (growth <= 0 || used + growth <= limitKb * 1024) return;
  throw new RangeError(
    `this mod's data and component values together would pass its limit of ${limitKb} KB, in which a value in another mod's component counts ${LONG_VALUE.factor} times past ${LONG_VALUE.length} characters; keep less, or raise total_data_kb under [limits] in server.toml`,
  );
}

function lengthOf(value: Json): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length : 0;
  const length = lengths.get(value) ?? JSON.stringify(value).length;
  lengths.set(value, length);
  return length;
}

/** Replaces the lists and tables in `holder` with copies. */
function copyInside(holder: Record<string, Json>): Record<string, Json> {
  for (const key in holder) if (typeof holder[key] === "object") holder[key] = copyOf(holder[key]);
  return holder;
}

function copyOf(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value) ? value.map(copyOf) : copyInside({ ...(value as FieldValues) });
}
