// A baseline is what host and peer both know of an entity's motion: its last sent position and its last delta. Both
// predict that the motion continues, so only the difference travels. It is all integers, so they never drift apart.
import type { ByteReader, ByteWriter } from "./bytes.ts";
import { smallMoveCode } from "./move-codes.ts";

/** A baseline is eight numbers: its position in steps, its last delta in steps, the ticks that took, and when it ended. */
export const BASELINE_SIZE = 8;
const DELTA = 3;
const SPAN = 6;
const TICK = 7;

type Baselines = Int32Array | number[];

/** In ticks. After a longer rest, the last delta says nothing of the next. */
const LONGEST_SPAN = 63;
/** In steps a tick: 120 m/s. Anything faster counts as a teleport. */
const FASTEST = 400;

/** Sets the position, with no known motion. */
export function beginBaseline(baselines: Baselines, at: number, tick: number, x: number, y: number, z: number): void {
  baselines[at] = x;
  baselines[at + 1] = y;
  baselines[at + 2] = z;
  baselines[at + SPAN] = 0;
  baselines[at + TICK] = (tick - LONGEST_SPAN - 1) | 0;
}

/** How many times the entity is predicted to have repeated its last delta by `tick`. */
export function deltasBy(baselines: Baselines, at: number, tick: number): number {
  const span = baselines[at + SPAN] as number;
  const elapsed = ageOf(baselines, at, tick);
  return span > 0 && elapsed <= LONGEST_SPAN ? elapsed / span : 0;
}

/** The predicted way along one axis, in steps, after `deltas` deltas. */
export function expectedWay(baselines: Baselines, at: number, axis: number, deltas: number): number {
  return Math.floor((baselines[at + DELTA + axis] as number) * deltas + 0.5) | 0;
}

/** The predicted position on one axis. */
export function expected(baselines: Baselines, at: number, axis: number, deltas: number): number {
  return (baselines[at + axis] as number) + expectedWay(baselines, at, axis, deltas);
}

export function advanceBaseline(baselines: Baselines, at: number, tick: number, x: number, y: number, z: number): void {
  const elapsed = ageOf(baselines, at, tick);
  const across = x - (baselines[at] as number);
  const up = y - (baselines[at + 1] as number);
  const ahead = z - (baselines[at + 2] as number);
  const isDelta = elapsed <= LONGEST_SPAN && Math.abs(across) + Math.abs(up) + Math.abs(ahead) <= FASTEST * elapsed;
  baselines[at] = x;
  baselines[at + 1] = y;
  baselines[at + 2] = z;
  baselines[at + DELTA] = across;
  baselines[at + DELTA + 1] = up;
  baselines[at + DELTA + 2] = ahead;
  baselines[at + SPAN] = isDelta ? elapsed : 0;
  baselines[at + TICK] = tick | 0;
}

/**
 * The host's short cut for a mover that is sent at an even pace. If its residuals are small, does as `advanceBaseline` and
 * returns their code. Otherwise it changes nothing, and returns -1.
 */
export function advanceSteadily(rows: Int32Array, at: number, tick: number, x: number, y: number, z: number): number {
  // Each `| 0` spares V8 a check for overflow.
  const span = rows[(at + SPAN) | 0] as number;
  const across = (x - (rows[at] as number)) | 0;
  const up = (y - (rows[(at + 1) | 0] as number)) | 0;
  const ahead = (z - (rows[(at + 2) | 0] as number)) | 0;
  const code = smallMoveCode(
    (across - (rows[(at + DELTA) | 0] as number)) | 0,
    (up - (rows[(at + DELTA + 1) | 0] as number)) | 0,
    (ahead - (rows[(at + DELTA + 2) | 0] as number)) | 0,
  );
  if (code < 0 || span < 2 || ((tick - (rows[(at + TICK) | 0] as number)) | 0) !== span) return -1;
  // Under 256 steps on each axis in two ticks or more is never faster than `FASTEST`, and that is quicker to test.
  if (((across + 256) | (up + 256) | (ahead + 256)) >>> 9 !== 0) return -1;
  rows[at] = x;
  rows[(at + 1) | 0] = y;
  rows[(at + 2) | 0] = z;
  rows[(at + DELTA) | 0] = across;
  rows[(at + DELTA + 1) | 0] = up;
  rows[(at + DELTA + 2) | 0] = ahead;
  rows[(at + TICK) | 0] = tick;
  return code;
}

/** Whether the entity has moved lately, so that a new peer needs more than its position. */
export function hasMotion(baselines: Baselines, at: number, tick: number): boolean {
  return ageOf(baselines, at, tick) <= LONGEST_SPAN;
}

/** Writes all of a baseline but its position. */
export function writeMotion(out: ByteWriter, baselines: Baselines, at: number, tick: number): void {
  const span = baselines[at + SPAN] as number;
  out.u8(ageOf(baselines, at, tick));
  out.u8(span);
  for (let axis = 0; axis < 3 && span > 0; axis++) out.signed(baselines[at + DELTA + axis] as number);
}

export function readMotion(reader: ByteReader, baseline: Baselines, tick: number): void {
  baseline[TICK] = (tick - reader.u8()) | 0;
  const span = reader.u8();
  baseline[SPAN] = span;
  for (let axis = 0; axis < 3 && span > 0; axis++) baseline[DELTA + axis] = reader.signed();
}

/** The baseline's age in ticks. Ticks are stored in 32 bits and wrap around in an old world. */
export function ageOf(baselines: Baselines, at: number, tick: number): number {
  return (tick - (baselines[at + TICK] as number)) & 0x3fffffff;
}
