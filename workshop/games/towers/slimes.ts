import { Entity, type Vec3, vec } from "modyard/sdk";
import { ROAD } from "./field.ts";

/** What a slime keeps in its `data`. `corner` is the index in `ROAD` of where it is going. */
type Slime = { health: number; speed: number; corner: number };

/** The last of each wave is a big, slow one. */
export function spawnSlime(wave: number, isLast: boolean): void {
  const data: Slime = { health: 3 * wave * (isLast ? 3 : 1), speed: isLast ? 2 : 3, corner: 0 };
  const slime = Entity.spawn("slime", { position: ROAD[0] as Vec3, scale: isLast ? 1.7 : 1, data });
  slime.play("hop", { loop: true, speed: data.speed / 3 });
  advance(slime);
}

/** Sends the slime on to the next corner. False at the end of the road. */
export function advance(slime: Entity): boolean {
  (slime.data as Slime).corner++;
  return walkOn(slime);
}

/** Sends the slime to the corner that it was going to. */
export function walkOn(slime: Entity): boolean {
  const data = slime.data as Slime;
  const corner = ROAD[data.corner];
  if (corner) slime.moveTo(corner, { speed: data.speed, face: true });
  return corner !== undefined;
}

/** Returns whether the slime was killed. */
export function hurt(slime: Entity, damage: number): boolean {
  const data = slime.data as Slime;
  data.health -= damage;
  if (data.health > 0) slime.label = `♥ ${data.health}`;
  else slime.despawn();
  return !slime.alive;
}

/** Where the slime will be after `seconds`, or at its next corner if it gets there sooner. */
export function predict(slime: Entity, seconds: number): Vec3 {
  const { corner, speed } = slime.data as Slime;
  const to = ROAD[corner] ?? slime.position;
  return vec.lerp(slime.position, to, Math.min(1, (speed * seconds) / vec.distance(slime.position, to)));
}
