import type { SaveRecord } from "../saves/records.ts";
import type { SavedEntity, SavedMotion } from "./saved-forms.ts";

export const PAGE_UIDS = 256;

export type RecordsByKind = (kind: string) => ReadonlyMap<string, Uint8Array>;

export function sortRecords(records: readonly SaveRecord[]): RecordsByKind {
  const kinds = new Map<string, Map<string, Uint8Array>>();
  for (const [kind, key, value] of records)
    kinds.set(kind, (kinds.get(kind) ?? new Map<string, Uint8Array>()).set(key, value));
  return (kind) => kinds.get(kind) ?? new Map();
}

/** One entity's data from its page's three records. */
export interface EntitySnapshot {
  readonly entity: SavedEntity;
  readonly transform: ArrayLike<number>;
  readonly motion: SavedMotion | undefined;
}

/** Saved data that today's content has no place for: parts that the model lacks, and absent mods' ids and data. */
export type Leftovers = Required<Pick<SavedEntity, "parts" | "notes">>;

export function pageOf(uid: number): number {
  return Math.floor(uid / PAGE_UIDS);
}

export function encodeJson(value: unknown): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}

export function textOfRecord(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

export function decodeJson<T>(bytes: Uint8Array): T {
  return JSON.parse(textOfRecord(bytes)) as T;
}
