import { PAGE_ROWS, PAGE_WROTE_OFFSET, TRANSFORM_SIZE } from "../abi.ts";
import { READ_ONLY } from "./read-only.ts";
import { session } from "./session.ts";

export interface Page {
  readonly transforms: Float64Array;
  readonly wrote: Uint8Array;
}

/** Set during `on_before`. The hottest path of every mod reads it, so it is one plain field. */
export const rowAccess = { isReadOnly: false };

const pages: Page[] = [];
const free: number[] = [];
/** The host reads a row when the call returns, so one that was freed in a call is not reused within it. */
let freedInCall: number[] = [];
let end = 0;

/** Call before the write, since it throws where the mod may not write. */
export function markWritten(page: Page, row: number, parts: number): void {
  if (rowAccess.isReadOnly) throw new Error(READ_ONLY);
  const { wrote } = page;
  const index = row & (PAGE_ROWS - 1);
  wrote[index] = (wrote[index] as number) | parts;
  wrote[PAGE_ROWS] = 1;
}

export function pageOfRow(row: number): Page {
  const index = Math.floor(row / PAGE_ROWS);
  while (pages.length <= index) {
    const memory = session().host.page(pages.length);
    pages.push({
      transforms: new Float64Array(memory, 0, PAGE_ROWS * TRANSFORM_SIZE),
      wrote: new Uint8Array(memory, PAGE_WROTE_OFFSET, PAGE_ROWS + 1),
    });
  }
  return pages[index] as Page;
}

/** For the rows that the host filled before the script loaded, which count up from 0. */
export function claimRow(row: number): void {
  end = row + 1;
}

export function allocateRow(): number {
  if (free.length === 0 && end >= session().boot.limits.entities * 2) {
    throw new RangeError("too many entities were spawned and despawned in one tick; spread the work over several");
  }
  return free.pop() ?? end++;
}

export function freeRow(row: number): void {
  freedInCall.push(row);
}

export function recycleRows(): void {
  if (freedInCall.length === 0) return;
  for (const row of freedInCall) free.push(row);
  freedInCall = [];
}
