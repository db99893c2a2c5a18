import type { Vec3 } from "../../sdk/vectors.ts";

/** This file must not import Rapier, so that the page can place its camera before Rapier has loaded. */
export const CHARACTER = {
  height: 1.8,
  radius: 0.3,
  /** In kilograms, for pushing dynamic bodies. */
  mass: 70,
  eyeHeight: 1.6,
  stepHeight: 0.55,
  maxSlope: (50 * Math.PI) / 180,
  walkSpeed: 5,
  /** With this gravity, a jump clears 1.2 m. */
  jumpSpeed: 7.2,
  gravity: 20,
  maxFallSpeed: 55,
} as const;

/** A tick in which the player neither walks nor jumps. */
export const STAND = { x: 0, z: 0, jump: false } as const;

/** Depths are measured from the surface down to the feet. */
export const WATER = {
  /** From this depth on, water multiplies the walking speed by `pace`. */
  wadeDepth: 0.25,
  pace: 0.6,
  /** From this depth on, the character floats with its eyes above the water. */
  floatDepth: 1.2,
  riseSpeed: 2.5,
  /** A jump while floating, which clears a bank half a metre above the water. */
  leapSpeed: 8.6,
} as const;

/** The gap that sliding keeps between the capsule and everything else. */
export const SKIN = 0.015;
/** The capsule floats this far above the feet. It is more than the skin, so that walking never brushes the floor. */
export const HOVER = 0.035;
export const HALF_SPINE = (CHARACTER.height - HOVER) / 2 - CHARACTER.radius;
/** From the feet to the middle of the capsule. */
export const CENTER: Vec3 = [0, HOVER + CHARACTER.radius + HALF_SPINE, 0];
