import { type Quat, UNTURNED, type Vec3, ZERO } from "../../sdk/vectors.ts";
import { TICKS_PER_SEND } from "../wire/packet.ts";

export interface Transform {
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

/** Where a moving entity is expected to be at the tick of its next update. */
export interface Extrapolation {
  readonly until: number;
  readonly position: Vec3;
}

/** Position, rotation and scale as ten numbers, which are written in place: there can be thousands in each frame. */
export type Pose = [number, number, number, number, number, number, number, number, number, number];

export const TICK_MS = 1000 / 60;
/** Entities are drawn two sends behind the host, so that one late packet is not noticed. */
const DELAY_TICKS = 2 * TICKS_PER_SEND;
/** A larger difference from the host's clock is corrected at once, not gradually. */
const RESYNC_TICKS = 30;
/** A longer move between two sends is a teleport, and is not interpolated. */
const TELEPORT_METRES = 8;
const SAMPLES = 6;
const STRIDE = 11;

/** Gives the fractional tick to draw: a little behind the host, and advancing evenly however packets arrive. */
export class DrawClock {
  /** The host's tick minus ours, estimated from the quickest packets. */
  #lead: number | null = null;
  #shownLead = 0;
  #readAt = 0;

  heard(tick: number, nowMs: number): void {
    const lead = tick - nowMs / TICK_MS;
    if (this.#lead === null || Math.abs(lead - this.#lead) > RESYNC_TICKS) {
      this.#lead = lead;
      this.#shownLead = lead;
    } else this.#lead += (lead - this.#lead) * (lead > this.#lead ? 0.5 : 0.05);
  }

  tickAt(nowMs: number): number {
    const ticks = Math.max(0, nowMs - this.#readAt) / TICK_MS;
    const room = 0.1 * ticks;
    // A small difference is made up slowly. A rider would feel each change of pace, since the whole view moves with it.
    const wanted = ((this.#lead ?? 0) - this.#shownLead) * Math.min(1, 0.05 * ticks);
    this.#readAt = nowMs;
    this.#shownLead += Math.max(-room, Math.min(room, wanted));
    return nowMs / TICK_MS + this.#shownLead - DELAY_TICKS;
  }
}

/** The last few transforms of something that moves. */
export class Track {
  /** Oldest first; each is a tick and a pose. */
  readonly #samples = new Float64Array(SAMPLES * STRIDE);
  #count = 1;
  /** Whether the newest sample is an extrapolation. */
  #isGuess = false;

  /** `rest` is the pose before the first sample. */
  constructor(rest: Pose) {
    this.#samples[0] = -Infinity;
    this.#samples.set(rest, 1);
  }

  /** Adds a sample. An extrapolation is approached from the drawn pose, so a wrong guess is corrected smoothly. */
  add(
    heardAt: number,
    { position: heard, rotation, scale }: Transform,
    extrapolation: Extrapolation | null = null,
  ): void {
    const samples = this.#samples;
    const tick = Math.max(heardAt, extrapolation?.until ?? 0);
    const position = extrapolation?.position ?? heard;
    if (this.#isGuess) this.#cutGuessAt(heardAt - TICKS_PER_SEND);
    this.#isGuess = extrapolation !== null;
    const newest = samples[(this.#count - 1) * STRIDE] as number;
    // A still entity is not sent, so it started moving one send ago, however old its last sample is.
    if (newest < heardAt - TICKS_PER_SEND) this.#repeatNewest(heardAt - TICKS_PER_SEND);
    if (newest < tick) this.#repeatNewest(tick);
    const at = (this.#count - 1) * STRIDE;
    for (let axis = 0; axis < 3; axis++) {
      samples[at + 1 + axis] = position[axis] as number;
      samples[at + 8 + axis] = scale[axis] as number;
    }
    for (let part = 0; part < 4; part++) samples[at + 4 + part] = rotation[part] as number;
  }

  /** Writes the pose at `tick`. Returns false once it has come to its last sample, and will change no more. */
  read(tick: number, pose: Pose): boolean {
    const samples = this.#samples;
    const last = (this.#count - 1) * STRIDE;
    let from = last;
    while (from > 0 && (samples[from] as number) > tick) from -= STRIDE;
    const to = Math.min(last, from + STRIDE);
    let leap = 0;
    let agreement = 0;
    for (let i = 1; i < 4; i++) leap += ((samples[to + i] as number) - (samples[from + i] as number)) ** 2;
    for (let i = 4; i < 8; i++) agreement += (samples[to + i] as number) * (samples[from + i] as number);
    const ticks = (samples[to] as number) - (samples[from] as number);
    const progress = (tick - (samples[from] as number)) / ticks;
    const share =
      from < to && progress > 0 && leap < (TELEPORT_METRES * Math.max(1, ticks / TICKS_PER_SEND)) ** 2 ? progress : 0;

    for (let i = 0; i < 10; i++) {
      // q and -q are the same rotation; the nearer one is the short way round.
      const sign = agreement < 0 && i >= 3 && i < 7 ? -1 : 1;
      const start = samples[from + 1 + i] as number;
      pose[i] = start + (sign * (samples[to + 1 + i] as number) - start) * share;
    }
    const length = Math.sqrt(pose[3] ** 2 + pose[4] ** 2 + pose[5] ** 2 + pose[6] ** 2) || 1;
    for (let i = 3; i < 7; i++) pose[i] = (pose[i] as number) / length;
    return from < last;
  }

  #cutGuessAt(tick: number): void {
    const samples = this.#samples;
    const at = (this.#count - 1) * STRIDE;
    if ((samples[at] as number) <= tick) return;
    const pose = poseOf({ position: ZERO, rotation: UNTURNED, scale: ZERO });
    this.read(tick, pose);
    if ((samples[at - STRIDE] as number) >= tick) this.#count--;
    else samples.set([tick, ...pose], at);
  }

  // Plain loops: for so few numbers they are quicker than copyWithin.
  #repeatNewest(tick: number): void {
    const samples = this.#samples;
    const full = this.#count === SAMPLES;
    if (!full) this.#count++;
    const at = (this.#count - 1) * STRIDE;
    if (full) for (let i = 0; i < at; i++) samples[i] = samples[i + STRIDE] as number;
    else for (let i = at; i < at + STRIDE; i++) samples[i] = samples[i - STRIDE] as number;
    samples[at] = tick;
  }
}

export function poseOf({ position, rotation, scale }: Transform): Pose {
  return [...position, ...rotation, ...scale];
}

export function transformOf([x, y, z, i, j, k, w, sx, sy, sz]: Pose): Transform {
  return { position: [x, y, z], rotation: [i, j, k, w], scale: [sx, sy, sz] };
}
