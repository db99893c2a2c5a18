import RAPIER from "@dimforge/rapier3d-compat";
import { directionOf, UNTURNED, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { CENTER, CHARACTER, SKIN } from "./character-size.ts";
import { shutsIn } from "./closed-mesh.ts";
import type { Owner } from "./collider-world.ts";
import { toRotation, toVector, UPRIGHT } from "./convert.ts";
import { culledIn } from "./culling/search.ts";
import { boundsAround, unite } from "./extent.ts";
import { BLOCKING, queryGroups } from "./groups.ts";
import { DOWN, isBoxBlocked, UP } from "./obstruction.ts";
import type { Physics } from "./physics.ts";
import { castRay } from "./queries.ts";

/** In metres, from 0.25 to about 70. */
const DISTANCES = Array.from({ length: 20 }, (_, ring) => 0.75 * 1.27 ** ring - 0.5);
/** In eighths of a turn from the heading: the sides first, so that a rider does not get off into a vehicle's way. */
const BEARINGS = [2, -2, 3, -3, 4, 1, -1, 0];
/** In metres: how far below the feet a floor may be, and how much further to look for a place that has one. */
const DROP = 1.5;
const DETOUR = 2;
/** The box that must be empty leaves out the legs, so that it fits on a slope. */
const LEGS = 0.4;
const HALF: Vec3 = [CHARACTER.radius + SKIN, (CHARACTER.height - LEGS) / 2, CHARACTER.radius + SKIN];
/** What must pass along the way: the character above a step, and a little slimmer, so that it slides along a wall. */
const TRUNK = { radius: CHARACTER.radius - 0.05, bottom: CHARACTER.stepHeight, top: CHARACTER.height - 0.1 } as const;
/** In metres: how far the trunk is also tested against culled solids. */
const CULLED_REACH = 8;

/**
 * The nearest place for the feet where a character fits, with a floor if there is one near. The way there is straight,
 * and crosses no solid but those in `inside`. Null if there is none. `onTry` is called for each place that is tested.
 */
export function findFreePlace(
  physics: Physics,
  feet: Vec3,
  heading: number,
  inside: readonly RAPIER.Collider[],
  onTry: () => void,
): Vec3 | null {
  const origin = vec.add(feet, CENTER);
  const crossed = new Set(inside.map((collider) => physics.ownerOf(collider)));
  const blocks = (owner: Owner): boolean => !crossed.has(owner);
  const length = DISTANCES.at(-1) as number;
  const ways = [...BEARINGS.map((eighths) => directionOf(heading + (eighths * Math.PI) / 4, 0)), UP].map(
    (direction) => {
      // The ray also meets what has no collider yet, but it passes between bars.
      const seen = castRay(physics, { origin, direction, length }, BLOCKING, blocks)?.distance ?? Infinity;
      return { direction, room: Math.min(seen, roomForTrunk(physics, feet, direction, length, blocks)) };
    },
  );

  let inTheAir: { readonly place: Vec3; readonly distance: number } | undefined;
  for (const distance of [0, ...DISTANCES]) {
    if (inTheAir && distance > inTheAir.distance + DETOUR) break;
    for (const { direction, room } of distance === 0 ? ways.slice(0, 1) : ways) {
      if (distance >= room) continue;
      onTry();
      const center = vec.add(origin, vec.scale(direction, distance));
      const floor = castRay(physics, { origin: center, direction: DOWN, length: CENTER[1] + DROP }, BLOCKING);
      const place = floor?.point ?? vec.sub(center, CENTER);
      const box = { center: vec.add(place, [0, LEGS + HALF[1], 0]), half: HALF, rotation: UNTURNED };
      if (floor?.distance === 0 || isBoxBlocked(physics, box, BLOCKING)) continue;
      if (inside.some((collider) => shutsIn(collider, vec.add(place, CENTER)))) continue;
      if (floor) return place;
      inTheAir ??= { place, distance };
    }
  }
  return inTheAir?.place ?? null;
}

function roomForTrunk(
  physics: Physics,
  feet: Vec3,
  direction: Vec3,
  length: number,
  blocks: (owner: Owner) => boolean,
): number {
  const { radius, bottom, top } = TRUNK;
  const start = vec.add(feet, [0, (bottom + top) / 2, 0]);
  const trunk = new RAPIER.Capsule((top - bottom) / 2 - radius, radius);
  const half: Vec3 = [radius, (top - bottom) / 2, radius];
  const way = unite(boundsAround(start, half), boundsAround(vec.add(start, vec.scale(direction, CULLED_REACH)), half));
  let room = Infinity;
  for (const { owner, shape, position, rotation } of culledIn(physics.culler, way, BLOCKING)) {
    if (!blocks(owner)) continue;
    const [at, turn] = [toVector(position), toRotation(rotation)];
    const met = trunk.castShape(
      toVector(start),
      UPRIGHT,
      toVector(direction),
      shape,
      at,
      turn,
      toVector(ZERO),
      0,
      length,
      false,
    );
    room = Math.min(room, met?.time_of_impact ?? Infinity);
  }
  const hit = physics.world.castShape(
    toVector(start),
    UPRIGHT,
    toVector(direction),
    trunk,
    0,
    length,
    false,
    undefined,
    queryGroups(BLOCKING),
    undefined,
    undefined,
    (collider) => blocks(physics.ownerOf(collider)),
  );
  return Math.min(room, hit?.time_of_impact ?? Infinity);
}
