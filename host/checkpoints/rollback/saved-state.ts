import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { addTo, getOrCreate } from "../../formats/multimap.ts";
import type { SaveRecord } from "../../saves/records.ts";
import { decodeJson, type EntitySnapshot, encodeJson, pageOf, readPages } from "../records.ts";
import type { SavedWorld } from "../saved-forms.ts";

/** A save's records, open for editing, with the entities taken out of their pages. */
export class SavedState {
  /** By uid. */
  readonly entities = new Map<number, EntitySnapshot>();
  world: SavedWorld;
  readonly #kinds = new Map<string, Map<string, Uint8Array>>();

  constructor(records: readonly SaveRecord[]) {
    for (const [kind, key, value] of records) this.bytes(kind).set(key, value);
    for (const saved of readPages((kind) => this.bytes(kind))) this.entities.set(saved.entity.uid, saved);
    this.world = this.get<SavedWorld>("world", "") as SavedWorld;
    for (const kind of ["world", "entities", "transforms", "motion"]) this.#kinds.delete(kind);
  }

  /** The records of one kind, by key. */
  bytes(kind: string): Map<string, Uint8Array> {
    return getOrCreate(this.#kinds, kind, () => new Map());
  }

  get<T>(kind: string, key: string): T | undefined {
    const bytes = this.bytes(kind).get(key);
    return bytes && decodeJson<T>(bytes);
  }

  /** Undefined deletes the record. */
  set<T>(kind: string, key: string, value: T | undefined): void {
    if (value === undefined) this.bytes(kind).delete(key);
    else this.bytes(kind).set(key, encodeJson(value));
  }

  /** Replaces each JSON record of one kind. */
  edit<T>(kind: string, change: (value: T, key: string) => T): void {
    for (const [key, bytes] of this.bytes(kind)) this.set(kind, key, change(decodeJson<T>(bytes), key));
  }

  /** Makes the chosen records of one kind what they are in `source`. Those that it lacks are deleted. */
  copyFrom(source: SavedState, kind: string, isChosen: (key: string, value: Uint8Array) => boolean): void {
    const own = this.bytes(kind);
    for (const [key, value] of own) if (isChosen(key, value)) own.delete(key);
    for (const [key, value] of source.bytes(kind)) if (isChosen(key, value)) own.set(key, value);
  }

  toRecords(): SaveRecord[] {
    const records: SaveRecord[] = [["world", "", encodeJson(this.world)]];
    for (const [kind, values] of this.#kinds) for (const [key, value] of values) records.push([kind, key, value]);
    const pages = new Map<string, EntitySnapshot[]>();
    for (const [uid, saved] of [...this.entities].sort(([a], [b]) => a - b)) addTo(pages, String(pageOf(uid)), saved);
    for (const [key, page] of pages) {
      const transforms = new Float64Array(page.length * TRANSFORM_SIZE);
      for (const [at, { transform }] of page.entries()) transforms.set(transform, at * TRANSFORM_SIZE);
      const motions = page.map(({ motion }) => motion).filter((motion) => motion !== undefined);
      records.push(["entities", key, encodeJson(page.map(({ entity }) => entity))]);
      records.push(["transforms", key, new Uint8Array(transforms.buffer)]);
      if (motions.length > 0) records.push(["motion", key, encodeJson(motions)]);
    }
    return records;
  }
}
