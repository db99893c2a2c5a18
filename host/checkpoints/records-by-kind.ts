import type { SaveRecord } from "../saves/records.ts";
import { decodeJson, type SavedWorld } from "./saved-forms.ts";

export type RecordsByKind = (kind: string) => ReadonlyMap<string, Uint8Array>;

export function sortRecords(records: readonly SaveRecord[]): RecordsByKind {
  const kinds = new Map<string, Map<string, Uint8Array>>();
  for (const [kind, key, value] of records)
    kinds.set(kind, (kinds.get(kind) ?? new Map<string, Uint8Array>()).set(key, value));
  return (kind) => kinds.get(kind) ?? new Map();
}

/** Undefined for a new world. */
export function savedWorldOf(records: RecordsByKind): SavedWorld | undefined {
  const bytes = records("world").get("");
  return bytes && decodeJson<SavedWorld>(bytes);
}
