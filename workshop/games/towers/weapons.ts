import { Entity, type Player, playSound, type Thing, timers, type Vec3, vec } from "modyard/sdk";
import { hurt, predict } from "./slimes.ts";

export type Kind = keyof typeof TOWERS;

/** A tower's price and damage are multiplied by its level. Distances are in metres, and times in seconds. */
export const TOWERS = {
  archer: {
    name: "Archer",
    blurb: "Quick, one slime at a time",
    price: 40,
    range: 8,
    reload: 0.6,
    flight: 0.25,
    damage: 1,
    blast: 0,
  },
  cannon: {
    name: "Cannon",
    blurb: "Slow, with a wide blast",
    price: 60,
    range: 10,
    reload: 2,
    flight: 0.8,
    damage: 3,
    blast: 3,
  },
} as const;

/** What a tower keeps in its `data`. */
export type Tower = { kind: Kind; level: number };
type Shot = { damage: number; blast: number };

const GRAVITY = 9.81;

/** Has each tower that has reloaded fire at the oldest slime in its range. */
export function fireTowers(): void {
  for (const tower of Entity.find<Kind>({ idPrefix: "tower/" })) {
    if (timers.remaining(tower.id) !== undefined) continue;
    const { kind, level } = tower.data as Tower;
    const { range, reload, flight, damage, blast } = TOWERS[kind];
    const [slime] = Entity.find({ archetype: "slime", near: tower.position, within: range });
    if (!slime) continue;
    const muzzle = vec.add(tower.position, [0, 2.7, 0]);
    const [x, y, z] = vec.sub(vec.add(predict(slime, flight), [0, 0.4, 0]), muzzle);
    shoot(muzzle, [x / flight, y / flight + (GRAVITY * flight) / 2, z / flight], { damage: damage * level, blast });
    tower.part("head").yaw = Math.atan2(x, z);
    tower.play("fire");
    timers.after(tower.id, reload);
  }
}

export function throwStone(player: Player): void {
  if (timers.remaining(`arm/${player.id}`) !== undefined) return;
  timers.after(`arm/${player.id}`, 0.7);
  const { origin, direction } = player.aim;
  shoot(vec.add(origin, direction), vec.scale(direction, 24), { damage: 1, blast: 0 });
}

/** A shot ends on a slime or on the ground. Returns how many slimes it has finished. */
export function strike(shot: Entity, other: Thing): number {
  const struck = other.kind === "entity" && other.entity.is("slime") && other.entity.alive ? [other.entity] : [];
  // It can touch two things in one tick, and only the first counts.
  if (!shot.alive || (struck.length === 0 && other.kind !== "map")) return 0;
  const { damage, blast } = shot.data as Shot;
  shot.despawn();
  if (blast > 0) playSound("sounds/boom.wav", { position: shot.position });
  const victims = blast > 0 ? Entity.find({ archetype: "slime", near: shot.position, within: blast }) : struck;
  return victims.filter((slime) => hurt(slime, damage)).length;
}

function shoot(position: Vec3, velocity: Vec3, data: Shot): void {
  const look = data.blast > 0 ? { color: "#30343f", scale: 2 } : { color: "#ffcf33" };
  Entity.spawn("shot", { position, velocity, lifetime: 3, data, ...look });
  playSound("sounds/shot.wav", { position, volume: 0.4 });
}
