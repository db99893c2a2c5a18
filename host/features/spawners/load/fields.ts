import { TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import { ALWAYS, readConditions } from "./conditions.ts";
import type { DataNode, Links } from "./data-node.ts";
import type { EntryKind } from "./kinds.ts";
import { readBool, readCorner, readDistance, readDuration, readPolicy, readSource } from "./read-values.ts";

const [U8, U16, U32] = [2 ** 8 - 1, 2 ** 16 - 1, 2 ** 32 - 1];

interface DataField<Value> {
  readonly kind: EntryKind;
  read(node: DataNode, links: Links): Value | undefined;
  /** Undefined when the field is required. */
  readonly defaultValue: Value | undefined;
  /** The default as it is written in RON, or an example if the field is required. */
  readonly text: string;
}

function field<Value>(
  kind: EntryKind,
  read: DataField<Value>["read"],
  text: string,
  defaultValue?: NoInfer<Value>,
): DataField<Value> {
  return { kind, read, text, defaultValue };
}

function whole(kind: EntryKind, least: number, most: number, defaultValue: number): DataField<number> {
  return field(kind, (node) => node.whole(least, most), String(defaultValue), defaultValue);
}

/** Every field except `id`. A dotted name is inside one of `NESTED_RECORDS`. A patch replaces a field whole. */
export const FIELDS = {
  "shape.min": field("spawner", readCorner, "(-8, 0, -8)"),
  "shape.max": field("spawner", readCorner, "(8, 4, 8)"),
  source: field("spawner", readSource, 'Rules(["mod:spawn/boar"])'),
  policy: field("spawner", readPolicy, "Ambient", "Ambient"),
  max_alive: whole("spawner", 1, U16, 4),
  cadence: field("spawner", (node) => readDuration(node, 1), "160", 160),
  attempts_per_eval: whole("spawner", 0, U8, 4),
  "respawn.delay": field("spawner", (node) => readDuration(node, 0), '"30s"', 30 * TICKS_PER_SECOND),
  "respawn.catch_up_max": whole("spawner", 0, U8, 2),
  leash: field("spawner", (node) => (node.isNone ? null : node.whole(0, U16)), "None", null),
  enabled: field("spawner", readBool, "true", true),

  archetype: field("rule", (node, links) => links.archetype(node), '"mod:boar"'),
  category: field("rule", (node, links) => links.entry("category", node), '"mod:cat/creature"'),
  weight: whole("rule", 1, U32, 1),
  conditions: field("rule", readConditions, "None", ALWAYS),
  "density.per_region": whole("rule", 0, U16, 6),
  "density.category_per_region": whole("rule", 0, U16, 12),
  "distance.min": field("rule", readDistance, "24.0", 24),
  "distance.max": field("rule", readDistance, "64.0", 64),
  persistence: field("rule", readPolicy, "Ambient", "Ambient"),
};

/** The fields that hold others, each with the name that may stand before its parentheses. */
export const NESTED_RECORDS: ReadonlyMap<string, string> = new Map([
  ["shape", "Region"],
  ["respawn", "Respawn"],
  ["density", "Density"],
  ["distance", "SpawnDistance"],
]);

export type FieldName = keyof typeof FIELDS;
export type ValueOf<Name extends FieldName> = (typeof FIELDS)[Name] extends DataField<infer Value> ? Value : never;

export function fieldNamesOf(kind: EntryKind): FieldName[] {
  return (Object.keys(FIELDS) as FieldName[]).filter((name) => FIELDS[name].kind === kind);
}
