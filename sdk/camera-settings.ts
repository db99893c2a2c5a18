// A camera as plain data: how it crosses from the isolate to the host, and from there to saves and peers.
import { checkKeys, checkNumber, checkOneOf, checkVector, describe, isRecord } from "./checks.ts";
import { checkHolder } from "./fields.ts";
import { type Vec3, vec } from "./vectors.ts";

/** In metres: how far behind the player a third-person camera is. */
export const CAMERA_DISTANCE = { usual: 4, least: 1, most: 30 } as const;
/** In metres. `most` is for each axis. */
export const CAMERA_OFFSET = { usual: [0, 3, -5], most: 100 } as const;
const FOV = { least: 10, most: 120 } as const;
const MAX_SECONDS = 60;

export type CameraOf<Target> = (
  | { readonly mode: "first" }
  | { readonly mode: "third"; readonly distance?: number }
  | { readonly mode: "fixed"; readonly position: Vec3; readonly lookAt: Vec3 }
  | { readonly mode: "follow"; readonly target: Target; readonly offset?: Vec3 }
) & {
  /** The vertical field of view, in degrees. Left out, it is the player's own. */
  readonly fov?: number;
  /** How long the camera takes to get there. Left out, it cuts. */
  readonly seconds?: number;
};

/** Its target is an entity's uid or a player's id. */
export type CameraSetting = CameraOf<number | string>;

/** What a player has while no mod sets their camera. */
export const OWN_CAMERA: CameraSetting = { mode: "first" };

const KEYS = { first: [], third: ["distance"], fixed: ["position", "lookAt"], follow: ["target", "offset"] } as const;
const MODES = Object.keys(KEYS) as CameraSetting["mode"][];

/** Returns a copy with only the keys that were given. */
export function checkCamera(value: unknown, checkTarget = checkHolder): CameraSetting {
  if (!isRecord(value))
    throw new TypeError(`a camera must be an object such as { mode: "third" }, or null, not ${describe(value)}`);
  const mode = checkOneOf(value.mode, "a camera's mode", MODES);
  const { fov, seconds, ...rest } = checkKeys(value, `a "${mode}" camera`, ["mode", ...KEYS[mode], "fov", "seconds"]);
  return {
    ...checkPlacement(mode, rest, checkTarget),
    ...(fov !== undefined && { fov: checkNumber(fov, "fov, in degrees,", FOV.least, FOV.most) }),
    ...(seconds !== undefined && { seconds: checkNumber(seconds, "seconds", 0, MAX_SECONDS) }),
  };
}

function checkPlacement(
  mode: CameraSetting["mode"],
  given: Record<string, unknown>,
  checkTarget: typeof checkHolder,
): CameraSetting {
  if (mode === "fixed") {
    const [position, lookAt] = [checkVector(given.position, "position"), checkVector(given.lookAt, "lookAt")];
    if (vec.distance(position, lookAt) > 0) return { mode, position, lookAt };
    throw new RangeError("a camera cannot look at its own position; give a lookAt that is away from it");
  }
  const { distance, offset } = given;
  if (mode === "follow") {
    const target = checkTarget(given.target);
    return { mode, target, ...(offset !== undefined && { offset: checkVector(offset, "offset", CAMERA_OFFSET.most) }) };
  }
  if (mode === "first" || distance === undefined) return { mode };
  return { mode, distance: checkNumber(distance, "distance", CAMERA_DISTANCE.least, CAMERA_DISTANCE.most) };
}
