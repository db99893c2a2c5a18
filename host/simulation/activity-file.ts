// The simulation notes what it is about to do in a small file that it shares with the supervisor. A message would not
// do: the note must be readable after the process has hung or aborted, and must cost only microseconds.
import { readSync, writeSync } from "node:fs";
import { type Activity, PHASES, type Phase } from "../sandbox/context.ts";

/** The descriptor under which the simulation inherits the file. */
export const ACTIVITY_FD = 4;

export interface ActivityNote {
  /** Differs from one note to the next. */
  readonly serial: number;
  readonly phase: Phase;
  /** An index into the content's mods, or -1. */
  readonly mod: number;
  readonly allowedMs: number;
}

export function activityWriter(fd: number): Activity {
  const note = new Int32Array(4);
  return {
    enter(phase, mod, allowedMs) {
      note[0] = (note[0] as number) + 1;
      note[1] = PHASES.indexOf(phase);
      note[2] = mod;
      note[3] = allowedMs;
      writeSync(fd, note, 0, note.byteLength, 0);
    },
  };
}

export function readActivity(fd: number): ActivityNote {
  const note = new Int32Array([0, 0, -1, 0]);
  readSync(fd, note, 0, note.byteLength, 0);
  const [serial = 0, phase = 0, mod = -1, allowedMs = 0] = note;
  return { serial, phase: PHASES[phase] ?? "idle", mod, allowedMs };
}
