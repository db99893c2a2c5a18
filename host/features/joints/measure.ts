import { anchorsOf, hasLength, type JointSettings } from "../../../sdk/joint-settings.ts";
import { type Quat, UNTURNED, type Vec3, vec, ZERO } from "../../../sdk/vectors.ts";
import { compose, type Pose, relativeTo } from "../../physics/pose.ts";
import type { SavedEnd, SavedJoint } from "./saved-forms.ts";

/** An end, and where it is now. */
export interface PlacedEnd extends Pose {
  readonly key: number | null;
}

export const THE_WORLD: PlacedEnd = { key: null, position: ZERO, rotation: UNTURNED };

const UP: Vec3 = [0, 1, 0];
/** Rapier's hinges turn about their frame's x, and its sliders move along it. */
const FRAME_AXIS: Vec3 = [1, 0, 0];
/** In metres or radians: an anchor or an axis this near to where the joint has it now is the same one. */
const TOLERANCE = 0.02;
/** In metres: more than a load pulls a joint apart. */
const MAX_STRETCH = 0.25;

/** Places a joint on its ends. If it is `before` again, it keeps its places, however the ends have moved since. */
export function measureJoint(settings: JointSettings, a: PlacedEnd, b: PlacedEnd, before?: SavedJoint): SavedJoint {
  const { anchors, axis } = placeOf(settings, a, b);
  if (before && isSameJoint(before, settings, a, b)) return { ...before, settings };
  const rotation = turnTowards(axis);
  const on = (end: PlacedEnd, position: Vec3): SavedEnd => ({
    key: end.key,
    ...relativeTo(end, { position, rotation }),
  });
  return { a: on(a, anchors[0]), b: on(b, anchors[1]), span: vec.distance(...anchors), settings };
}

function placeOf(settings: JointSettings, a: PlacedEnd, b: PlacedEnd) {
  const anchors = anchorsOf(settings, a.position, b === THE_WORLD ? undefined : b.position);
  return { anchors, axis: vec.normalize(settings.axis ?? UP) };
}

/** A script may give the same numbers as at first, or work them out from where an end is now. */
function isSameJoint(before: SavedJoint, settings: JointSettings, a: PlacedEnd, b: PlacedEnd): boolean {
  const { kind } = settings;
  if (before.settings.kind !== kind || before.a.key !== a.key || before.b.key !== b.key) return false;
  const { anchors, axis } = placeOf(settings, a, b);
  const frames = [compose(a, before.a), compose(b, before.b)] as const;
  const isAt = (anchor: 0 | 1, end: 0 | 1): boolean => vec.distance(anchors[anchor], frames[end].position) < TOLERANCE;
  const isAsGiven = (key: "anchor" | "axis"): boolean => String(settings[key]) === String(before.settings[key]);
  if (hasLength(kind)) return isAsGiven("anchor") || (isAt(0, 0) && isAt(1, 1));

  const axes = frames.map(({ rotation }) => vec.rotate(FRAME_AXIS, rotation));
  if (!isAsGiven("axis") && !axes.some((each) => vec.distance(axis, each) < TOLERANCE)) return false;
  if (settings.anchor && isAsGiven("anchor")) return true;
  // An anchor that goes with `a` must not pull it back, if a script has put it somewhere else in the world.
  const gap = vec.sub(frames[0].position, frames[1].position);
  if (b === THE_WORLD && vec.length(kind === "slider" ? vec.cross(gap, axis) : gap) > MAX_STRETCH) return false;
  return isAsGiven("anchor") || isAt(0, 0) || isAt(0, 1);
}

/** The shortest rotation from `FRAME_AXIS` to a direction of length 1. */
function turnTowards([x, y, z]: Vec3): Quat {
  const length = Math.hypot(z, y, 1 + x);
  return length < 1e-6 ? [0, 1, 0, 0] : [0, -z / length, y / length, (1 + x) / length];
}
