// Where on the navmesh a character starts, and where it has to get to.

import { rotationOfYaw, type Vec3, vec } from "../../../../sdk/vectors.ts";
import { type Ground, Terrain } from "../../../content/ground/terrain.ts";
import { type Bounds, cornersOf, enclose, scaleBy } from "../../../formats/vectors.ts";
import { quote } from "../../../formats/wording.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import type { BuiltProp } from "../objects/built-prop.ts";
import { BodyProbe } from "./body-probe.ts";
import type { Navmesh, WalkableArea } from "./navmesh.ts";
import { type Solid, type Solids, SWIM_DEPTH, triangleCorners } from "./solids.ts";
import { type TileAt, tileOf } from "./tiling.ts";

/** How near a character's middle must come to a point, and to the side of a box. Both allow for the navmesh's inset. */
const NEAR = { point: 0.5, side: 0.6 } as const;
const STEP = CHARACTER.stepHeight + 0.05;

/** The area where a spawning player lands, or, if the point is blocked, text that completes "the spawn point …". */
export function startOf([x, written, z]: Vec3, solids: Solids, navmesh: Navmesh): WalkableArea | string {
  const { ground } = solids;
  const top = ground instanceof Terrain && written >= ground.bottom ? ground.heightAt(x, z) : null;
  const feet = atSwimDepth([x, Math.max(written, top ?? written), z], ground);
  const tile: TileAt = [tileOf(x), tileOf(z)];
  const around = propAround(feet, solids);
  if (around !== undefined) return `is inside the prop ${quote(around)}`;
  const landing = navmesh.nearest(feet, NEAR.point, Infinity, STEP);
  if (!landing) return "has nowhere under it that a character can stand";
  if (ground instanceof Terrain) return landing.area;
  const probe = new BodyProbe(solids.trianglesIn(tile), "surface");
  const isBuried = probe.overlaps(feet);
  probe.free();
  return isBuried ? "is inside the scene" : landing.area;
}

/** The areas from which a character has reached the object. */
export function goalsOf(prop: BuiltProp, solids: Solids, navmesh: Navmesh): WalkableArea[] {
  if (prop.approachPoint) {
    const spot = navmesh.nearest(atSwimDepth(prop.approachPoint, solids.ground), NEAR.point, STEP, STEP);
    return spot ? [spot.area] : [];
  }
  const own = scaledBounds(prop);
  const { min, max } = enclose(worldCorners(prop));
  const back = rotationOfYaw(-prop.yaw);
  const around: Bounds = {
    min: vec.sub(min, [NEAR.side, CHARACTER.height, NEAR.side]),
    max: vec.add(max, [NEAR.side, STEP, NEAR.side]),
  };
  const walls = solids.wallsAround({ min: around.min, max: vec.add(around.max, [0, STEP, 0]) }, prop.key);
  const probe = walls.length > 0 ? new BodyProbe(walls, "surface") : null;
  const areas = new Set<WalkableArea>();
  navmesh.visit(around, ({ area, position }) => {
    if (areas.has(area)) return true;
    const local = vec.rotate(vec.sub(position, prop.position), back);
    const inward = (axis: 0 | 2) => Math.max(own.min[axis], Math.min(own.max[axis], local[axis])) - local[axis];
    const way = vec.rotate([inward(0), 0, inward(2)], rotationOfYaw(prop.yaw));
    // The character can reach over a kerb or onto a table that holds the object, but not through a wall or a fence.
    const hand: Vec3 = [position[0], Math.max(position[1] + STEP, min[1] + 0.1), position[2]];
    if (vec.length(way) <= NEAR.side && (probe?.sees(hand, vec.add(hand, way)) ?? true)) areas.add(area);
    return false;
  });
  probe?.free();
  return [...areas];
}

/** The key of a solid prop that a character with its feet here would be inside. */
export function propAround(feet: Vec3, solids: Solids): string | undefined {
  return solids.solidsIn([tileOf(feet[0]), tileOf(feet[2])]).find((solid) => isInside(feet, solid))?.key;
}

/** The corners of a prop's bounds in the world, in the order of `cornersOf`. */
export function worldCorners(prop: BuiltProp): Vec3[] {
  const turn = rotationOfYaw(prop.yaw);
  return cornersOf(scaledBounds(prop)).map((corner) => vec.add(prop.position, vec.rotate(corner, turn)));
}

function scaledBounds({ bounds, scale }: BuiltProp): Bounds {
  return { min: scaleBy(bounds.min, scale), max: scaleBy(bounds.max, scale) };
}

/** Raises a point in deep water to swimming depth, because characters cannot dive. */
function atSwimDepth([x, y, z]: Vec3, ground: Ground): Vec3 {
  return [x, Math.max(y, (ground.waterAt(x, z) ?? y) - SWIM_DEPTH), z];
}

function isInside(feet: Vec3, solid: Solid): boolean {
  const { min, max } = solid.bounds;
  const isApart = (axis: 0 | 1 | 2) => Math.max(min[axis] - feet[axis], feet[axis] - max[axis]) > CHARACTER.height;
  if (isApart(0) || isApart(1) || isApart(2)) return false;
  const corners = new Float32Array(triangleCorners(solid).flat());
  const probe = new BodyProbe(corners, solid.geometry.kind === "mesh" ? "surface" : "hull");
  const overlaps = probe.overlaps(feet);
  probe.free();
  return overlaps;
}
