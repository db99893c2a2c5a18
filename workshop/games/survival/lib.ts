// For add-ons: import { besideGrave } from "games:survival".
import type { Vec3 } from "modyard/sdk";

/** `id` must be unique in the shop, and `price` is in whole coins. */
export type ShopItem = { id: string; label: string; price: number };

export const FIRE: Vec3 = [0, 0, 4];
export const STALL: Vec3 = [6, 0, 5];

/** Where enemies rise: a ring around the fire, 18 m from it. */
export const GRAVES: readonly Vec3[] = Array.from({ length: 10 }, (_, index) => aroundFire((index + 0.5) / 10, 18));

/** A place to spawn an enemy. */
export function besideGrave(): Vec3 {
  const [x, y, z] = GRAVES[Math.floor(Math.random() * GRAVES.length)] ?? FIRE;
  return [x + 2 * Math.random() - 1, y, z + 2 * Math.random() - 1];
}

/** The point on the ground at this distance from the fire, `turns` of the way round. */
export function aroundFire(turns: number, metres: number): Vec3 {
  const angle = turns * 2 * Math.PI;
  return [FIRE[0] + metres * Math.sin(angle), 0, FIRE[2] + metres * Math.cos(angle)];
}
