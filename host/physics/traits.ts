import RAPIER from "@dimforge/rapier3d-compat";
import type { Fields } from "../../sdk/fields.ts";
import type { Archetype } from "../content/content.ts";
import { toRotation } from "./convert.ts";
import { ALL_GROUPS, CollisionLayer, colliderGroups, groupBit } from "./groups.ts";
import type { PieceLayout } from "./layout.ts";

/** How one instance takes part in physics, beyond what its archetype says. */
export interface Traits extends Pick<Fields, "gravityScale" | "continuous" | "group" | "ignoreGroups"> {
  readonly dynamic: boolean;
  readonly solid: boolean;
  /** Scenery that has never moved does not report the ground that it stands on. */
  readonly meetsMap: boolean;
  /** Rapier asks `Physics.excludes` about each of its contacts. */
  readonly hasExclusions?: boolean;
}

// Rapier's ALL leaves out the pairs that colliders with no body make.
const EVERY_PAIR = RAPIER.ActiveCollisionTypes.ALL | RAPIER.ActiveCollisionTypes.FIXED_FIXED;
export const DEFAULT_MASS = 1;

export function hasColliders({ solid, interact, contact }: Archetype): boolean {
  return solid || interact || contact;
}

/** A trigger only reports touches: it is neither solid nor dynamic. */
export function isTrigger({ solid, contact, body }: Archetype): boolean {
  return contact && !solid && body !== "dynamic";
}

export function isPhysical(archetype: Archetype): boolean {
  return hasColliders(archetype) || archetype.body === "dynamic";
}

/** The layers and the group that an instance's colliders belong to. */
export function collisionLayersOf(archetype: Archetype, traits: Traits): number {
  return (
    groupBit(traits.group) |
    (traits.solid ? CollisionLayer.solid : 0) |
    (archetype.contact ? CollisionLayer.contact : 0) |
    (archetype.interact && !archetype.solid ? CollisionLayer.pickUp : 0)
  );
}

export function groupsOf(archetype: Archetype, traits: Traits): number {
  const groups = traits.ignoreGroups.reduce((met, group) => met & ~groupBit(group), ALL_GROUPS);
  const meets = groups | (traits.meetsMap ? CollisionLayer.map : 0) | (traits.dynamic ? CollisionLayer.player : 0);
  return colliderGroups(collisionLayersOf(archetype, traits), meets);
}

export function hooksOf({ hasExclusions }: Traits): RAPIER.ActiveHooks {
  return hasExclusions ? RAPIER.ActiveHooks.FILTER_CONTACT_PAIRS : RAPIER.ActiveHooks.NONE;
}

export function describeBody(archetype: Archetype, traits: Traits, colliders: number): RAPIER.RigidBodyDesc {
  const description = RAPIER.RigidBodyDesc.dynamic()
    .setGravityScale(traits.gravityScale)
    .setCcdEnabled(traits.continuous)
    // Without this a ball would roll, and keep the world awake, for ever.
    .setAngularDamping(0.8);
  return colliders === 0 ? description.setAdditionalMass(archetype.mass ?? DEFAULT_MASS) : description;
}

/** Describes one collider of an instance that has `colliders` in all. */
export function describeCollider(
  archetype: Archetype,
  traits: Traits,
  { shape, layout }: { readonly shape: RAPIER.Shape; readonly layout: PieceLayout },
  colliders: number,
): RAPIER.ColliderDesc {
  const description = new RAPIER.ColliderDesc(shape)
    .setTranslation(...layout.position)
    .setRotation(toRotation(layout.rotation))
    .setSensor(!traits.solid)
    .setMass((archetype.mass ?? DEFAULT_MASS) / colliders)
    .setFriction(archetype.friction)
    .setRestitution(archetype.restitution)
    .setRestitutionCombineRule(RAPIER.CoefficientCombineRule.Max)
    .setActiveHooks(hooksOf(traits))
    .setCollisionGroups(groupsOf(archetype, traits));
  if (!archetype.contact) return description;
  return description.setActiveEvents(RAPIER.ActiveEvents.COLLISION_EVENTS).setActiveCollisionTypes(EVERY_PAIR);
}

export function isSameTraits(a: Traits, b: Traits): boolean {
  return (
    a.dynamic === b.dynamic &&
    a.solid === b.solid &&
    a.meetsMap === b.meetsMap &&
    a.hasExclusions === b.hasExclusions &&
    a.gravityScale === b.gravityScale &&
    a.continuous === b.continuous &&
    a.group === b.group &&
    a.ignoreGroups === b.ignoreGroups
  );
}
