import type { Assignment, Assignments } from "../../../content/patches/assignments.ts";
import type { PopulationEntry, Raise } from "../population.ts";
import type { DataNode } from "./data-node.ts";
import { FIELDS, type FieldName, type ValueOf } from "./fields.ts";
import type { EntryKind } from "./kinds.ts";

export interface DataAssignment extends Assignment {
  readonly field: FieldName;
  readonly node: DataNode;
}

/** A spawner, a rule or a category, with the values from all files that declare or patch it. */
export interface DataEntry extends PopulationEntry {
  readonly kind: EntryKind;
  /** The `id` in its plain file. */
  readonly node: DataNode;
  readonly assignments: Assignments<DataAssignment>;
}

export type Entries = Readonly<Record<EntryKind, Map<string, DataEntry>>>;

/** A field's last assigned value, or its default. Only an entry with a fault can lack a required field. */
export function finalValue<Name extends FieldName>(entry: DataEntry, field: Name): ValueOf<Name> {
  return assignedValue(field, entry.assignments.last(field));
}

function assignedValue<Name extends FieldName>(field: Name, assignment: Assignment | undefined): ValueOf<Name> {
  return (assignment ? assignment.value : FIELDS[field].defaultValue) as ValueOf<Name>;
}

/** The fields that bound how many creatures there are. */
export const COUNT_FIELDS = ["max_alive", "density.per_region", "density.category_per_region"] as const;

/** Defined if another mod set the field last, to more than the entry's own mod gave it. */
export function raiseOf(entry: DataEntry, field: (typeof COUNT_FIELDS)[number]): Raise | undefined {
  const mod = entry.assignments.last(field)?.mod;
  if (mod === undefined || mod === entry.mod) return undefined;
  const own = entry.assignments.historyOf(field).findLast((assignment) => assignment.mod === entry.mod);
  const from = assignedValue(field, own);
  return finalValue(entry, field) > from ? { mod, from } : undefined;
}
