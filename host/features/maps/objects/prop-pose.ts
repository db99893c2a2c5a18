import { MAX_SCALE } from "../../../../sdk/checks.ts";
import type { Placed } from "../../../../sdk/map-objects/declaration.ts";
import type { PropProblem } from "../../../../sdk/map-objects/entry-problems.ts";
import { SMALLEST_SIZE } from "../../../../sdk/map-objects/shapes.ts";
import { ONE } from "../../../../sdk/vectors.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import type { MapProp } from "../../../content/props.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { quote } from "../../../formats/wording.ts";
import type { PropEntry } from "../file/map-file.ts";
import { placeOnGround } from "../file/place-on-ground.ts";

type PropPose = Pick<MapProp, "position" | "yaw" | "scale"> & { readonly placement: Placed };

/** Shared, like the usual scale, so that it is sent to the next process once. */
const POINT = { kind: "point" } as const;

/** A prop's position, yaw and scale, for an entry whose keys its kind accepts. Undefined if a fault was reported. */
export function propPoseOf(entry: PropEntry, placement: Placed["kind"], ground: Ground): PropPose | undefined {
  const { node, yaw = 0, scale: written = ONE, size } = entry;
  const position = placeOnGround(ground, entry.position, node.child("position"));
  const end = entry.end && placeOnGround(ground, entry.end, node.child("end"));
  const scale: Vec3 = typeof written === "number" ? [written, written, written] : written;
  if (Math.max(...scale) > MAX_SCALE)
    return node.child("scale").refuse(`at most ${MAX_SCALE}`, "write a smaller scale");
  if (!position) return undefined;
  if (placement === "point") return { position, yaw, scale, placement: POINT };
  if (placement === "rectangle")
    return size && { position, yaw, scale, placement: { kind: placement, size: [size[0], size[1]] } };
  if (!end) return undefined;
  const [dx, dz] = [end[0] - position[0], end[2] - position[2]];
  const length = Math.hypot(dx, dz);
  if (length < SMALLEST_SIZE) {
    const fault = { code: "bad-placement", message: 'its "end" is at its "position"', hint: "move one of the two" };
    return reportProp(entry, ["end"], fault);
  }
  return {
    position,
    yaw: Math.atan2(0 - dz, dx),
    scale,
    placement: { kind: placement, length, rise: end[1] - position[1] },
  };
}

/** Reports a fault whose message follows the prop's name, at `path` within its entry. */
export function reportProp({ name, node }: PropEntry, path: PropProblem["path"], fault: Fault): undefined {
  const at = path.reduce((parent, key) => parent.child(key), node);
  const { severity = "error", code, hint } = fault;
  const part = code === "unknown-field" || code === "bad-placement" ? "key" : "value";
  return at.report({ severity, code, message: `the prop ${quote(name)}: ${fault.message}`, hint }, part);
}

/** The seed of an entry that sets none: FNV-1a with a final mix. Changing this would change how existing maps look. */
export function seedOf(mapSeed: number, key: string): number {
  const text = `${mapSeed} ${key}`;
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 1;
}
