import { CAMERA_DISTANCE, CAMERA_OFFSET, type CameraSetting, OWN_CAMERA } from "../../../../sdk/camera-settings.ts";
import { rotationOfYaw, type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { Surroundings, View } from "../../../page/view.ts";
import { above, pivotLift } from "../../../physics/crosshair.ts";
import { type Aim, wrapAngle } from "../../../wire/peer-messages.ts";
import { Boom } from "./boom.ts";

/** At most three large changes a second are shown, the usual limit on flashes, so that no mod can make the picture strobe. */
const MS_BETWEEN_CUTS = 340;
/** A smaller change is one step of a move that a mod makes tick by tick. It is smoothed over about two sends. */
const STEP = { metres: 4, radians: 0.35, degrees: 10, ms: 120 } as const;
/** The time constant with which a following camera swings round behind its target. */
const SWING_MS = 180;

type Following = Extract<CameraSetting, { mode: "follow" }>;

/** A move from one camera to the next. */
interface Glide {
  readonly from: View;
  /** How far behind the player it began, if both cameras are at the body. The player can then look round meanwhile. */
  readonly distance: number | null;
  readonly startMs: number;
  readonly ms: number;
  /** One that interrupts another starts at speed, or a stream of changes would hold the camera still. */
  readonly easesIn: boolean;
}

/** Turns the camera that a mod has set into the view of each frame. */
export class CameraRig {
  readonly #boom = new Boom();
  #camera = OWN_CAMERA;
  #glide: Glide | null = null;
  #view: View | null = null;
  /** How far behind the player the last frame's camera wanted to be; null if it was away from the body. */
  #distance: number | null = 0;
  /** The followed target's heading, lagging. */
  #heading: number | null = null;
  #cutAtMs = -Infinity;
  #frameAtMs = -Infinity;

  get isAtBody(): boolean {
    return this.#distance !== null;
  }

  /** Returns `around.own` itself when the view is the player's own. */
  update(wanted: CameraSetting, around: Surroundings, nowMs: number, isMotionReduced: boolean): View {
    const elapsedMs = Math.min(1000, nowMs - this.#frameAtMs);
    this.#frameAtMs = nowMs;
    // A target can arrive later than the camera that follows it.
    if (wanted !== this.#camera && (wanted.mode !== "follow" || around.subject(wanted.target)))
      this.#change(wanted, nowMs - elapsedMs, isMotionReduced);
    if (this.#glide && nowMs >= this.#glide.startMs + this.#glide.ms) this.#glide = null;
    const [camera, glide] = [this.#camera, this.#glide];
    const share = glide ? ease((nowMs - glide.startMs) / glide.ms, glide.easesIn) : 1;
    const fov = camera.fov ?? around.own.fov;

    let goal: View;
    if (camera.mode === "fixed" || camera.mode === "follow") {
      const placed =
        camera.mode === "fixed"
          ? { position: camera.position, ...aimAlong(vec.sub(camera.lookAt, camera.position), 0) }
          : this.#follow(camera, around, elapsedMs);
      goal = { ...(placed ?? this.#view ?? around.own), fov };
      this.#distance = null;
    } else {
      const distance = mix(glide?.distance ?? distanceOf(camera), distanceOf(camera), share);
      goal = this.#behind(distance, around, elapsedMs);
      if (fov !== goal.fov) goal = { ...goal, fov };
      this.#distance = glide?.distance === null ? null : distance;
    }
    if (!glide) this.#view = goal;
    else if (glide.distance === null) this.#view = between(glide.from, goal, share);
    else this.#view = { ...goal, fov: mix(glide.from.fov, fov, share) };
    return this.#view;
  }

  #change(wanted: CameraSetting, startMs: number, isMotionReduced: boolean): void {
    const before = this.#camera;
    // The host sends the same camera again after a reload.
    if (JSON.stringify(wanted) === JSON.stringify(before)) {
      this.#camera = wanted;
      return;
    }
    const isStep = isSmallChange(before, wanted);
    if (!isStep) {
      if (this.#frameAtMs - this.#cutAtMs < MS_BETWEEN_CUTS) return;
      [this.#cutAtMs, this.#heading] = [this.#frameAtMs, null];
      this.#boom.reset();
    }
    this.#camera = wanted;
    const seconds = isMotionReduced ? 0 : (wanted.seconds ?? 0);
    const ms = seconds * 1000 || (isStep ? STEP.ms : 0);
    const distance = wanted.mode === "first" || wanted.mode === "third" ? this.#distance : null;
    this.#glide = this.#view && { from: this.#view, distance, startMs, ms, easesIn: !isStep && !this.#glide };
  }

  /** Until physics has loaded, the page cannot know where the walls are, so the camera stays at the eye. */
  #behind(distance: number, around: Surroundings, elapsedMs: number): View {
    const { own } = around;
    around.keepSolidsWithin(distance > 0 ? distance + 3 : 0);
    const clearance = distance > 0 && around.subject()?.clearance;
    if (!clearance) return own;
    const pivot = above(own.position, pivotLift(own.position, clearance) * Math.min(1, distance));
    return { ...own, position: this.#boom.place(pivot, own, distance, clearance, elapsedMs) };
  }

  #follow({ target, offset = CAMERA_OFFSET.usual }: Following, around: Surroundings, elapsedMs: number) {
    const subject = around.subject(target);
    if (!subject) return undefined;
    const { center, clearance } = subject;
    const last = this.#heading ?? subject.yaw ?? 0;
    const heading = last + wrapAngle((subject.yaw ?? last) - last) * (1 - Math.exp(-elapsedMs / SWING_MS));
    this.#heading = heading;
    const position = vec.add(subject.position, vec.rotate(offset, rotationOfYaw(heading)));
    const sight = vec.sub(center, position);
    const aim = aimAlong(sight, heading);
    if (!clearance) return { position, ...aim };
    return { position: this.#boom.place(center, aim, vec.length(sight), clearance, elapsedMs), ...aim };
  }
}

function distanceOf(camera: CameraSetting): number {
  return camera.mode === "third" ? (camera.distance ?? CAMERA_DISTANCE.usual) : 0;
}

/** A line that is straight up or down has no yaw of its own, and takes `heading`. */
function aimAlong([x, y, z]: Vec3, heading: number): Aim {
  const level = Math.hypot(x, z);
  return { yaw: level > 1e-3 ? Math.atan2(x, z) : heading, pitch: Math.atan2(y, Math.max(level, 1e-3)) };
}

function isSmallChange(a: CameraSetting, b: CameraSetting): boolean {
  if (a.mode !== b.mode || Math.abs((a.fov ?? 0) - (b.fov ?? 0)) > STEP.degrees) return false;
  if (a.mode === "follow" && b.mode === "follow") {
    const { usual } = CAMERA_OFFSET;
    return a.target === b.target && vec.distance(a.offset ?? usual, b.offset ?? usual) <= STEP.metres;
  }
  if (a.mode !== "fixed" || b.mode !== "fixed") return Math.abs(distanceOf(a) - distanceOf(b)) <= STEP.metres;
  const [from, to] = [a, b].map(({ position, lookAt }) => vec.normalize(vec.sub(lookAt, position))) as [Vec3, Vec3];
  return vec.distance(a.position, b.position) <= STEP.metres && vec.distance(from, to) <= STEP.radians;
}

function between(from: View, to: View, share: number): View {
  return {
    position: vec.lerp(from.position, to.position, share),
    yaw: from.yaw + wrapAngle(to.yaw - from.yaw) * share,
    pitch: mix(from.pitch, to.pitch, share),
    fov: mix(from.fov, to.fov, share),
  };
}

function ease(time: number, easesIn: boolean): number {
  return easesIn ? time * time * (3 - 2 * time) : time * (2 - time);
}

function mix(from: number, to: number, share: number): number {
  return from + (to - from) * share;
}
