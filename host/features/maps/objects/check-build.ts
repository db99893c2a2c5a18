import {
  checkBoolean,
  checkKeys,
  checkList,
  checkNumber,
  checkRotation,
  checkVector,
  describe,
} from "../../../../sdk/checks.ts";
import {
  checkExtents,
  checkShape,
  extentsOf,
  LARGEST_SIZE,
  SMALLEST_SIZE,
} from "../../../../sdk/map-objects/shapes.ts";
import { type Quat, rotationOfYaw, UNTURNED, type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import type { CollisionPiece } from "../../../content/content.ts";
import { DEFAULT_BEHAVIOUR } from "../../../content/manifest/manifest.ts";
import { type Bounds, cornersOf, enclose } from "../../../formats/vectors.ts";
import type { BuiltProp } from "./built-prop.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";

/** `approachPoint` is still in the prop's own frame, and the archetype's `name` and `mod` are empty. */
type CheckedBuild = Pick<BuiltProp, "archetype" | "bounds" | "approachPoint">;

export const POSE_KEYS = ["offset", "yaw", "rotation"] as const;
const PIECE_KEYS = ["shape", ...POSE_KEYS] as const;
const BODY_KEYS = [...PIECE_KEYS, "mass", "friction", "restitution"] as const;

/** Throws at the first fault in what a `build` returned. */
export function checkBuild(result: unknown): CheckedBuild {
  const given = checkKeys(result, "what it returns", ["collider", "body", "traits", "bounds", "approachPoint"]);
  const traits = checkKeys(given.traits ?? {}, "traits", ["interact", "contact", "solid"]);
  const { mass, friction, restitution, ...own } = checkKeys(given.body ?? {}, "body", BODY_KEYS);
  const listed = given.collider ?? [];
  const colliders = checkList(Array.isArray(listed) ? listed : [listed], "collider", OBJECT_LIMITS.colliders);
  const pieces = colliders.map((collider) => checkPiece(collider, "collider"));
  if (Object.keys(own).length > 0) pieces.push(checkPiece(own, "body"));
  if (given.body && pieces.length === 0) throw new TypeError("body has no shape; give it one, or a collider beside it");

  const interact = checkBoolean(traits.interact ?? false, "traits.interact");
  const contact = checkBoolean(traits.contact ?? false, "traits.contact");
  const solid = checkBoolean(traits.solid ?? pieces.length > 0, "traits.solid");
  const bounds = given.bounds === undefined ? boundsAround(pieces) : checkBounds(given.bounds);
  if (pieces.length === 0 && (interact || contact || solid)) pieces.push(pieceOf(bounds));
  const { approachPoint } = given;
  return {
    archetype: {
      name: "",
      mod: "",
      replication: DEFAULT_BEHAVIOUR.replication,
      interact,
      contact,
      solid,
      visible: DEFAULT_BEHAVIOUR.visible,
      body: given.body ? "dynamic" : "scripted",
      mass: mass === undefined ? null : checkNumber(mass, "body.mass", 0.001, 1e9),
      friction: checkNumber(friction ?? DEFAULT_BEHAVIOUR.friction, "body.friction", 0, 100),
      restitution: checkNumber(restitution ?? DEFAULT_BEHAVIOUR.restitution, "body.restitution", 0, 1),
      form: { kind: "compound", pieces, bounds },
    },
    bounds,
    approachPoint: approachPoint == null ? approachPoint : checkVector(approachPoint, "approachPoint", LARGEST_SIZE),
  };
}

export function checkPose(
  { offset, yaw, rotation }: Partial<Record<(typeof POSE_KEYS)[number], unknown>>,
  what: string,
): { offset: Vec3; rotation: Quat } {
  if (yaw !== undefined && rotation !== undefined) throw new TypeError(`${what} has a yaw and a rotation; keep one`);
  const turned = yaw === undefined ? UNTURNED : rotationOfYaw(checkNumber(yaw, `${what}.yaw`, -Infinity, Infinity));
  return {
    offset: checkVector(offset ?? ZERO, `${what}.offset`, LARGEST_SIZE),
    rotation: rotation === undefined ? turned : checkRotation(rotation),
  };
}

/** The box that fills these bounds. */
export function pieceOf({ min, max }: Bounds): CollisionPiece {
  const [x, y, z] = vec.sub(max, min).map((extent) => Math.max(SMALLEST_SIZE, extent)) as unknown as Vec3;
  return { shape: { kind: "box", size: [x, y, z] }, offset: vec.lerp(min, max, 0.5), rotation: UNTURNED };
}

function checkPiece(value: unknown, what: string): CollisionPiece {
  const given = checkKeys(value, what, PIECE_KEYS);
  const shape = checkShape(given.shape, `${what}.shape`);
  if (shape.kind === "cone" || shape.kind === "prism")
    throw new TypeError(`a ${describe(shape.kind)} is for views only; collide with a box, sphere, capsule or cylinder`);
  const { offset, rotation } = checkPose(given, what);
  return { shape, offset, rotation };
}

function checkBounds(value: unknown): Bounds {
  const { size, offset } = checkKeys(value, "bounds", ["size", "offset"]);
  const half = vec.scale(checkExtents(size, "bounds.size", 0), 0.5);
  const middle = checkVector(offset ?? ZERO, "bounds.offset", LARGEST_SIZE);
  return { min: vec.sub(middle, half), max: vec.add(middle, half) };
}

function boundsAround(pieces: readonly CollisionPiece[]): Bounds {
  if (pieces.length === 0) throw new TypeError("it has no collider and no bounds; add bounds: { size: [1, 1, 1] }");
  const corners: Vec3[] = [];
  for (const { shape, offset, rotation } of pieces) {
    const max = vec.scale(extentsOf(shape), 0.5);
    if (rotation === UNTURNED) corners.push(vec.sub(offset, max), vec.add(offset, max));
    else
      for (const corner of cornersOf({ min: vec.scale(max, -1), max }))
        corners.push(vec.add(offset, vec.rotate(corner, rotation)));
  }
  return enclose(corners);
}
