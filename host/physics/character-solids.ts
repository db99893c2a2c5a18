// What happens when a solid and a character overlap.
import type RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { CharacterCapsule } from "./character-capsule.ts";
import { CHARACTER, SKIN } from "./character-size.ts";
import { shutsIn } from "./closed-mesh.ts";
import { collidersIn, type Owner, type PhysicsInstance } from "./collider-world.ts";
import { toVector } from "./convert.ts";
import { findFreePlace } from "./free-place.ts";
import { BLOCKING } from "./groups.ts";
import type { Physics } from "./physics.ts";

/** In metres: an overlap that may remain after a push. Contacts are not much more exact than this. */
const TOLERANCE = { moving: 0.03, still: 0.1 } as const;
/** In metres. A solid that is deeper than this in a character did not move into it, but was put there. */
const DEEPEST_PUSH = 1;
/** A push may be deflected by a wall, and is then tried again from there. */
const PUSH_TRIES = 3;
/** A sweep is slow among solids that already overlap the character, so with more than this many none pushes. */
const MOST_PUSHERS = 8;

/** What a character must know of the solids that it meets, and what it reports of them. */
export interface Solids {
  /** What the instance did in this tick. One that was just spawned is "still". */
  motionOf(instance: PhysicsInstance): "still" | "moving" | "walking";
  /** It had no room to push the character into, and has begun to pass through. */
  squeezed(instance: PhysicsInstance): void;
  /** One place was tested in the search for a way out of it. */
  searched(instance: PhysicsInstance): void;
}

/**
 * Takes the capsule out of the solids that it overlaps or is shut in, and never through another solid. Where that is
 * impossible, the solid becomes one of `capsule.passing`.
 */
export function leaveSolids(capsule: CharacterCapsule, solids: Solids): void {
  const { physics, passing } = capsule;
  const around = solidsAround(capsule);
  for (const collider of passing) if (!around.includes(collider)) passing.delete(collider);
  const overlaps = around.map((collider) => {
    const instance = instanceOf(physics, collider);
    return { collider, instance, motion: instance ? solids.motionOf(instance) : "still" };
  });
  // What has moved comes first, since it is the likely cause of the other overlaps.
  overlaps.sort((a, b) => Number(a.motion === "still") - Number(b.motion === "still"));
  const walking = new Set(overlaps.filter(({ motion }) => motion === "walking").map(({ collider }) => collider));
  const canPush = around.length - walking.size <= MOST_PUSHERS;
  let hasSearched = false;

  for (const { collider, instance, motion } of overlaps) {
    if (passing.has(collider)) continue;
    if (motion === "walking") {
      passing.add(collider);
      continue;
    }
    const start = capsule.position;
    const isShutIn = instance !== null && shutsIn(collider, capsule.center);
    const wayOut = capsule.wayOutOf(collider);
    const depth = wayOut ? vec.length(wayOut) : 0;
    if (!isShutIn) {
      const left = wayOut && canPush ? push(capsule, collider, wayOut, walking) : depth;
      if (left <= TOLERANCE[motion]) continue;
      capsule.position = start;
    }
    const isSqueeze = motion === "moving" && !isShutIn && depth < DEEPEST_PUSH;
    if (!isSqueeze && !hasSearched) {
      hasSearched = true;
      // One collider of the map holds many walls and floors, so the way out never leads through it.
      const inside = around.filter((other) => (instance && other === collider) || isDeepIn(capsule, other));
      const place = findFreePlace(physics, start, 0, inside, () => instance && solids.searched(instance));
      if (place) {
        capsule.position = place;
        continue;
      }
    }
    // The map never passes through, or the character would fall out of it.
    if (!instance) continue;
    if (motion === "moving" && ![...passing].some((other) => instanceOf(physics, other) === instance))
      solids.squeezed(instance);
    passing.add(collider);
  }
}

/** The solid colliders that overlap the capsule or shut it in. They are sorted, because Rapier's order is not replayed. */
export function solidsAround(capsule: CharacterCapsule): RAPIER.Collider[] {
  const { physics, center } = capsule;
  const found = collidersIn(physics, capsule.shape, center, BLOCKING);
  const near: RAPIER.Collider[] = [];
  if (physics.counts.models > 0)
    physics.world.collidersWithAabbIntersectingAabb(toVector(center), toVector(ZERO), (each) => near.push(each) > 0);
  for (const collider of near) {
    if (instanceOf(physics, collider)?.traits.solid && !found.includes(collider) && shutsIn(collider, center))
      found.push(collider);
  }
  return found.sort((a, b) => compareOwners(physics.ownerOf(a), physics.ownerOf(b)));
}

export function instanceOf(physics: Physics, collider: RAPIER.Collider): PhysicsInstance | null {
  // A collider that was removed before the last step has no owner.
  const owner: Owner | undefined = physics.ownerOf(collider);
  return owner?.kind === "entity" ? owner.instance : null;
}

/** Sweeps the capsule out of the collider. Returns the depth of the overlap that is left. */
function push(
  capsule: CharacterCapsule,
  collider: RAPIER.Collider,
  wayOut: Vec3,
  ignored: ReadonlySet<RAPIER.Collider>,
): number {
  let left: Vec3 | null = wayOut;
  for (let tries = 0; left && tries < PUSH_TRIES; tries++) {
    const offset = vec.add(left, vec.scale(vec.normalize(left), SKIN));
    capsule.slide(offset, (other) => other.handle !== collider.handle && !ignored.has(other));
    left = capsule.wayOutOf(collider);
  }
  return left ? vec.length(left) : 0;
}

/** Whether the capsule's middle is in the collider, so that any way out leads through it. */
function isDeepIn(capsule: CharacterCapsule, collider: RAPIER.Collider): boolean {
  if (!instanceOf(capsule.physics, collider)) return false;
  return shutsIn(collider, capsule.center) || vec.length(capsule.wayOutOf(collider) ?? ZERO) > CHARACTER.radius;
}

/** The map first, and then by entity and node. */
function compareOwners(a: Owner, b: Owner): number {
  if (a.kind !== "entity" || b.kind !== "entity") return Number(a.kind === "entity") - Number(b.kind === "entity");
  return a.instance.key - b.instance.key || a.node - b.node;
}
