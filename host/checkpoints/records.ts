import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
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

/** Every saved entity, oldest first. */
export function* readPages(records: RecordsByKind): Generator<EntitySnapshot> {
  for (const [page, bytes] of [...records("entities")].sort(([a], [b]) => Number(a) - Number(b))) {
    const transforms = new Float64Array(new Uint8Array(records("transforms").get(page) ?? []).buffer);
    const motion = records("motion").get(page);
    const motions = new Map((motion ? decodeJson<SavedMotion[]>(motion) : []).map((entry) => [entry[0], entry]));
    const entities = decodeJson<SavedEntity[]>(bytes);
    if (transforms.length !== entities.length * TRANSFORM_SIZE)
      throw new Error(`page ${page} of the entities is incomplete`);
    for (const [index, entity] of entities.entries()) {
      const transform = transforms.subarray(index * TRANSFORM_SIZE, (index + 1) * TRANSFORM_SIZE);
      yield { entity, transform, motion: motions.get(entity.uid) };
    }
  }
}

/** The mod and the key of a "storage" record. */
export function parseStorageKey(name: string): [mod: string, key: string] {
  const space = name.indexOf(" ");
  return [name.slice(0, space), JSON.parse(name.slice(space + 1)) as string];
}

/** The id of the mod in the full name of a map, an archetype or a component. */
export function modOf(name: string): string {
  return name.slice(0, name.indexOf("/"));
}
