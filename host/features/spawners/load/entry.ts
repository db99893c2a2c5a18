import type { PopulationEntry, Raise } from "../population.ts";
import type { DataNode } from "./data-node.ts";
import { FIELDS, type FieldName, type ValueOf } from "./fields.ts";
import type { EntryKind, PatchPass } from "./kinds.ts";

/** One file's value for one field. */
export interface Assignment {
  readonly field: FieldName;
  readonly value: unknown;
  readonly node: DataNode;
  readonly pass: PatchPass;
}

/** A spawner, a rule or a category, with the values from all files that declare or patch it. */
export interface DataEntry extends PopulationEntry {
  readonly kind: EntryKind;
  /** The `id` in its plain file. */
  readonly node: DataNode;
  /** In the order applied, so the last for each field counts. */
  readonly assignments: Assignment[];
}

export type Entries = Readonly<Record<EntryKind, Map<string, DataEntry>>>;

export function assignmentOf(entry: DataEntry, field: FieldName): Assignment | undefined {
  return entry.assignments.findLast((assignment) => assignment.field === field);
}

/** A field's last assigned value, or its default. Only an entry with a fault can lack a required field. */
export function finalValue<Name extends FieldName>(entry: DataEntry, field: Name): ValueOf<Name> {
  const assignment = assignmentOf(entry, field);
  return (assignment ? assignment.value : FIELDS[field].defaultValue) as ValueOf<Name>;
}

/** The fields that bound how many creatures there are. */
export const COUNT_FIELDS = ["max_alive", "density.per_region", "density.category_per_region"] as const;

/** Defined if another mod set the field last, to more than the entry's own mod gave it. */
export function raiseOf(entry: DataEntry, field: (typeof COUNT_FIELDS)[number]): Raise | undefined {
  const mod = assignmentOf(entry, field)?.node.origin.mod;
  if (mod === undefined || mod === entry.mod) return undefined;
  const own = entry.assignments.filter(({ node }) => node.origin.mod === entry.mod);
  const from = finalValue({ ...entry, assignments: own }, field);
  return finalValue(entry, field) > from ? { mod, from } : undefined;
}
