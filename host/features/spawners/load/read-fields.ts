import type { PatchPass } from "../../../content/patches/assignments.ts";
import { groupBy } from "../../../formats/multimap.ts";
import { printRon } from "../../../formats/ron/print-ron.ts";
import type { DataNode, Links } from "./data-node.ts";
import type { DataAssignment } from "./entry.ts";
import { FIELDS, type FieldName, fieldNamesOf, NESTED_RECORDS } from "./fields.ts";
import { ALL_KINDS, type EntryKind, folderOf, KINDS } from "./kinds.ts";

/** An entry whose top-level fields have been listed, but not yet read. */
export interface EntryDraft {
  readonly kind: EntryKind;
  readonly pass: PatchPass;
  readonly node: DataNode;
  readonly fields: ReadonlyMap<string, DataNode>;
}

/** For each kind: its record's fields, each with those that lie inside it. */
const LAYOUTS = { spawner: layoutOf("spawner"), rule: layoutOf("rule"), category: layoutOf("category") };

export function openDraft(kind: EntryKind, pass: PatchPass, node: DataNode): EntryDraft | undefined {
  const home = ALL_KINDS.find((other) => KINDS[other].record === node.name) ?? kind;
  if (home !== kind) {
    const message = `a ${node.name} does not belong in ${folderOf(kind)}`;
    return node.report({ code: "bad-value", message, hint: `move it to a file in ${folderOf(home)}` });
  }
  const fields = node.record(KINDS[kind].record, ["id", ...LAYOUTS[kind].keys()]);
  return fields && { kind, pass, node, fields };
}

/** Reads the valid fields of a draft. Only a plain entry must have the required ones. */
export function readEntryFields({ kind, pass, node: entry, fields }: EntryDraft, links: Links): DataAssignment[] {
  const assignments: DataAssignment[] = [];
  const isRequired = (field: FieldName) => pass === "plain" && FIELDS[field].defaultValue === undefined;
  const read = (field: FieldName, owner: DataNode, node: DataNode | undefined) => {
    const value = node && FIELDS[field].read(node, links);
    if (node && value !== undefined)
      assignments.push({ field, value, node, pass, mod: node.origin.mod, text: () => printRon(node.value) });
    if (!node && isRequired(field)) owner.lacks(lastName(field), FIELDS[field].text);
  };
  for (const [name, inside] of LAYOUTS[kind]) {
    const [node, record] = [fields.get(name), NESTED_RECORDS.get(name)];
    if (record === undefined) read(name as FieldName, entry, node);
    else if (node) {
      const inner = node.record(record, inside.map(lastName));
      for (const field of inner ? inside : []) read(field, node, inner?.get(lastName(field)));
    } else if (inside.some(isRequired)) {
      entry.lacks(name, `${record}(${inside.map((field) => `${lastName(field)}: ${FIELDS[field].text}`).join(", ")})`);
    }
  }
  return assignments;
}

function layoutOf(kind: EntryKind): ReadonlyMap<string, FieldName[]> {
  return groupBy(fieldNamesOf(kind), (name) => name.split(".")[0] as string);
}

function lastName(field: FieldName): string {
  return field.slice(field.indexOf(".") + 1);
}
