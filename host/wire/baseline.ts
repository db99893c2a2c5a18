// A baseline is what host and peer both know of an entity's motion: its last sent position and its last delta. Both
// predict that the motion continues, so only the difference travels. It is all integers, so they never drift apart.
import type { ByteReader, ByteWriter } from "./bytes.ts";

/** A baseline is eight numbers: its position in steps, its last delta in steps, the ticks that took, and when it ended. */
export const Baseline = { delta: 3, span: 6, tick: 7, size: 8 } as const;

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
  baselines[at + Baseline.span] = 0;
  baselines[at + Baseline.tick] = (tick - LONGEST_SPAN - 1) | 0;
}

/** How many times the entity is predicted to have repeated its last delta by `tick`. */
export function deltasBy(baselines: Baselines, at: number, tick: number): number {
  const span = baselines[at + Baseline.span] as number;
  const elapsed = ageOf(baselines, at, tick);
  return span > 0 && elapsed <= LONGEST_SPAN ? elapsed / span : 0;
}

/** The predicted position on one axis, in steps, after `deltas` deltas. */
export function expected(baselines: Baselines, at: number, axis: number, deltas: number): number {
  return (
    (baselines[at + axis] as number) +
    (Math.floor((baselines[at + Baseline.delta + axis] as number) * deltas + 0.5) | 0)
  );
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
  baselines[at + Baseline.delta] = across;
  baselines[at + Baseline.delta + 1] = up;
  baselines[at + Baseline.delta + 2] = ahead;
  baselines[at + Baseline.span] = isDelta ? elapsed : 0;
  baselines[at + Baseline.tick] = tick | 0;
}

/** Whether the entity has moved lately, so that a new peer needs more than its position. */
export function hasMotion(baselines: Baselines, at: number, tick: number): boolean {
  return ageOf(baselines, at, tick) <= LONGEST_SPAN;
}

/** Writes all of a baseline but its position. */
export function writeMotion(out: ByteWriter, baselines: Baselines, at: number, tick: number): void {
  const span = baselines[at + Baseline.span] as number;
  out.u8(ageOf(baselines, at, tick));
  out.u8(span);
  for (let axis = 0; axis < 3 && span > 0; axis++) out.signed(baselines[at + Baseline.delta + axis] as number);
}

export function readMotion(reader: ByteReader, baseline: Baselines, tick: number): void {
  baseline[Baseline.tick] = (tick - reader.u8()) | 0;
  const span = reader.u8();
  baseline[Baseline.span] = span;
  for (let axis = 0; axis < 3 && span > 0; axis++) baseline[Baseline.delta + axis] = reader.signed();
}

/** The baseline's age in ticks. Ticks are stored in 32 bits and wrap around in an old world. */
export function ageOf(baselines: Baselines, at: number, tick: number): number {
  return (tick - (baselines[at + Baseline.tick] as number)) & 0x3fffffff;
}
