import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
import type { RecordChange } from "../saves/records.ts";
import { ChangeList } from "../world/changes.ts";
import { type EntityTable, FIRST_AVATAR_UID } from "../world/entity-table.ts";
import { pageOf } from "./records.ts";

const TRANSFORM_BYTES = TRANSFORM_SIZE * 8;

/** Saves entities that have only moved as partial updates of their page, so that unmoved ones cost nothing. */
export class PageMoves {
  readonly #moved = new ChangeList();
  /** By page: the slot of each transform in the page's record, or -1 for a dormant entity. */
  readonly #layouts = new Map<number, Int32Array>();

  markMoved(slots: Int32Array): void {
    this.#moved.markAll(slots, 1);
  }

  /** Call when a page has been written in full. With null `slots`, its next write must be a full one too. */
  written(page: number, slots: readonly number[] | null): void {
    if (slots) this.#layouts.set(page, new Int32Array(slots));
    else this.#layouts.delete(page);
  }

  /** Writes partial updates for the pages that are not `done`. Returns the pages that need a full write instead. */
  write(table: EntityTable, done: ReadonlySet<number>, changes: RecordChange[]): number[] {
    const { slots } = this.#moved;
    const values = new Float64Array(slots.length * TRANSFORM_SIZE);
    const offsets = new Uint32Array(slots.length);
    const left: number[] = [];
    let count = 0;
    for (const page of pagesOf(table, slots)) {
      if (done.has(page)) continue;
      const layout = this.#layouts.get(page);
      if (!layout) {
        left.push(page);
        continue;
      }
      const first = count;
      count = this.#gather(table.transforms, layout, values, offsets, first);
      const value = new Uint8Array(values.buffer, first * TRANSFORM_BYTES, (count - first) * TRANSFORM_BYTES);
      if (count - first === layout.length) changes.push(["transforms", String(page), value]);
      else if (count > first) changes.push(["transforms", String(page), value, offsets.subarray(first, count)]);
    }
    this.#moved.clear();
    return left;
  }

  /** Appends one page's moved transforms after the first `count` in `values`, and returns the new count. */
  #gather(from: Float64Array, layout: Int32Array, values: Float64Array, offsets: Uint32Array, count: number): number {
    let end = count;
    for (let place = 0; place < layout.length; place++) {
      const slot = layout[place] as number;
      if (slot < 0 || this.#moved.of(slot) === 0) continue;
      for (let part = 0; part < TRANSFORM_SIZE; part++)
        values[end * TRANSFORM_SIZE + part] = from[slot * TRANSFORM_SIZE + part] as number;
      offsets[end++] = place * TRANSFORM_BYTES;
    }
    return end;
  }
}

function pagesOf(table: EntityTable, slots: Int32Array): Set<number> {
  const pages = new Set<number>();
  let last = -1;
  for (const slot of slots) {
    const uid = table.uid(slot);
    if (uid >= FIRST_AVATAR_UID || pageOf(uid) === last) continue;
    last = pageOf(uid);
    pages.add(last);
  }
  return pages;
}
