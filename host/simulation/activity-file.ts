// The simulation records what it is about to do in a small file that it shares with the supervisor. A message would not
// do: the record must be readable after the process has hung or aborted, and must cost only microseconds.
//
// In 32-bit words: the record (0 to 3), the process guard's pulse (4 and 5), and from 6 on each mod's growth in KB.
import { fstatSync, readSync, writeSync } from "node:fs";
import { getHeapStatistics } from "node:v8";
import { type Activity, PHASES, type Phase } from "../sandbox/context.ts";

/** The descriptor under which the simulation inherits the file. */
export const ACTIVITY_FD = 4;
/** The byte offset of the process guard's pulse. */
export const PULSE_AT = 16;
const GROWTH_AT = 24;
/** The most that the supervisor reads, because the simulation can make the file any size. */
const MOST_BYTES = 2 ** 16;
/** How much the process may grow in calls that name no mod. Garbage alone can take a good part of this. */
const MOST_UNNAMED_KB = 256 * 1024;
const REUSE_MS = 20;

export interface ActivityRecord {
  /** Differs from one record to the next. */
  readonly serial: number;
  readonly phase: Phase;
  /** An index into the content's mods, or -1. */
  readonly mod: number;
  readonly allowedMs: number;
}

export interface Vitals {
  readonly residentMb: number;
  /** Of the whole process, since it started. */
  readonly cpuMs: number;
  /** By mod: how far the process's peak size has risen during its calls, the host's own heap aside. */
  readonly grownMb: readonly number[];
}

export function activityWriter(fd: number): Activity {
  const record = new Int32Array(4);
  const grownKb = new Map<number, number>();
  // The peak size costs a microsecond to read, and the current size ten times that.
  let peakKb = 0;
  // Answering a mod's queries leaves garbage in the host's heap, which a large world collects late.
  let hostHeapKb = 0;
  let hostRecordAt = 0;
  let calling: number | null = null;

  function chargeGrowth(): void {
    const { maxRSS } = process.resourceUsage();
    if (maxRSS <= peakKb) return;
    const before = peakKb - hostHeapKb;
    peakKb = maxRSS;
    hostHeapKb = Math.max(hostHeapKb, getHeapStatistics().total_physical_size / 1024);
    if (calling === null) return;
    const total = Math.max(0, (grownKb.get(calling) ?? 0) + peakKb - hostHeapKb - before);
    grownKb.set(calling, total);
    if (calling >= 0) writeSync(fd, Uint32Array.of(total), 0, 4, GROWTH_AT + 4 * calling);
    else if (total > MOST_UNNAMED_KB) activity.needsDetail = true;
  }

  /** Empty ticks would write little else. The host's allowance is far longer than a record is reused for. */
  function isRepeat(mod: number, allowedMs: number): boolean {
    const now = performance.now();
    const isSame = PHASES[record[1] as number] === "host" && record[2] === mod && record[3] === allowedMs;
    if (isSame && now - hostRecordAt < REUSE_MS) return true;
    hostRecordAt = now;
    return false;
  }

  const activity: Activity = {
    enter(phase, mod, allowedMs) {
      if (phase === "host" && isRepeat(mod, allowedMs)) return;
      const next = phase === "load" || phase === "call" ? mod : null;
      if (next !== calling) chargeGrowth();
      calling = next;
      record[0] = (record[0] as number) + 1;
      record[1] = PHASES.indexOf(phase);
      record[2] = mod;
      record[3] = allowedMs;
      writeSync(fd, record, 0, record.byteLength, 0);
    },
  };
  return activity;
}

export function readActivity(fd: number): ActivityRecord {
  const record = new Int32Array([0, 0, -1, 0]);
  readSync(fd, record, 0, record.byteLength, 0);
  const [serial = 0, phase = 0, mod = -1, allowedMs = 0] = record;
  return { serial, phase: PHASES[phase] ?? "idle", mod, allowedMs };
}

export function readVitals(fd: number): Vitals {
  const words = new Uint32Array(Math.max(0, Math.min(MOST_BYTES, fstatSync(fd).size) - PULSE_AT) >> 2);
  readSync(fd, words, 0, words.byteLength, PULSE_AT);
  const [residentKb = 0, cpuMs = 0, ...grownKb] = words;
  return { residentMb: residentKb / 1024, cpuMs, grownMb: grownKb.map((kb) => kb / 1024) };
}
