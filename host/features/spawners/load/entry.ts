import type { PopulationEntry, Raise } from "../population.ts";
import type { DataNode } from "./data-node.ts";
import { FIELDS, type FieldName, type ValueOf } from "./fields.ts";
import type { Kind, Pass } from "./kinds.ts";

/** One file's word on one field. */
export interface Setting {
  readonly field: FieldName;
  readonly value: unknown;
  readonly node: DataNode;
  readonly pass: Pass;
}

/** A spawner, a rule or a category, with all that any file has said of it. */
export interface Entry extends PopulationEntry {
  readonly kind: Kind;
  /** The `id` in its plain file. */
  readonly node: DataNode;
  /** In the order applied, so the last for each field counts. */
  readonly settings: Setting[];
}

export type Entries = Readonly<Record<Kind, Map<string, Entry>>>;

export function settingOf(entry: Entry, field: FieldName): Setting | undefined {
  return entry.settings.findLast((setting) => setting.field === field);
}

/** Only an entry with a fault can lack a required field. */
export function finalValue<Name extends FieldName>(entry: Entry, field: Name): ValueOf<Name> {
  const setting = settingOf(entry, field);
  return (setting ? setting.value : FIELDS[field].usual) as ValueOf<Name>;
}

/** The fields that bound how many creatures there are. */
export const COUNT_FIELDS = ["max_alive", "density.per_region", "density.category_per_region"] as const;

/** If the last word on the field is another mod's, and is more than the entry's own mod has given it. */
export function raiseOf(entry: Entry, field: (typeof COUNT_FIELDS)[number]): Raise | undefined {
  const mod = settingOf(entry, field)?.node.origin.mod;
  if (mod === undefined || mod === entry.mod) return undefined;
  const own = entry.settings.filter(({ node }) => node.origin.mod === entry.mod);
  const from = finalValue({ ...entry, settings: own }, field);
  return finalValue(entry, field) > from ? { mod, from } : undefined;
}
