import { Entity, emit, events, Player, playSound, say, state, timers, vec } from "modyard/sdk";
import { besideGrave } from "./lib.ts";
import { fall, isDown } from "./spectator.ts";

/** In metres. */
const BITE_REACH = 1.4;
const STRIKE_REACH = 3;
const CHEST = [0, 1.2, 0] as const;
const MAX_BOUNTY = 1e6;
const SECONDS_BETWEEN = { bites: 1, strikes: 0.3 };

export function spawnZombie(): void {
  Entity.spawn("zombie", { position: besideGrave() });
}

/** Each enemy bites the nearest player, or finds a way to them. Add-ons' enemies are found too, since they extend it. */
export function hunt(): void {
  const standing = Player.all().filter((player) => !isDown(player));
  for (const enemy of Entity.find("zombie")) {
    const distanceTo = (player: Player): number => vec.distance(player.position, enemy.position);
    const [prey] = standing.sort((a, b) => distanceTo(a) - distanceTo(b));
    const { speed = 0, damage = 0 } = enemy.get("enemy") ?? {};
    if (enemy.animation === null) enemy.play("lurch", { loop: true, speed: clamp(speed / 2, 0, 5) });
    if (!prey) enemy.stop();
    else if (distanceTo(prey) > BITE_REACH) enemy.navigateTo(prey, { speed: clamp(speed, 0.01, 20) });
    else {
      enemy.stop();
      if (isRested(`bite/${enemy.uid}`, SECONDS_BETWEEN.bites)) bite(prey, enemy, damage);
    }
  }
}

/** Hits every enemy within reach in front of the player. */
export function strike(player: Player): void {
  if (isDown(player) || !isRested(`strike/${player.id}`, SECONDS_BETWEEN.strikes)) return;
  const facing = [Math.sin(player.yaw), 0, Math.cos(player.yaw)] as const;
  for (const enemy of Entity.find({ archetype: "zombie", near: player.position, within: STRIKE_REACH })) {
    if (vec.dot(vec.sub(enemy.position, player.position), facing) < 0) continue;
    const amount = player.get("fighter")?.damage ?? 0;
    const { allowed, data } = events.propose("hit", { player: player.id, enemy: enemy.uid, amount });
    if (allowed) hurtEnemy(enemy, data.amount, player.id);
  }
}

export function heal(player: Player): void {
  player.set("health", {});
  player.set("health", { current: player.get("health")?.max ?? 1 });
}

/** A hook can give any number, so a negative amount must not heal. */
export function hurtPlayer(player: Player, amount: number): void {
  if (isDown(player)) return;
  const left = (player.get("health")?.current ?? 0) - Math.max(0, amount);
  if (amount > 0) player.playSound("sounds/hurt.wav");
  if (left > 0) player.set("health", { current: left });
  else if (events.propose("death", { player: player.id }).allowed) die(player);
  else player.set("health", { current: 1 });
}

export function hurtEnemy(enemy: Entity, amount: number, player: string | null): void {
  const left = (enemy.get("health")?.current ?? 0) - Math.max(0, amount);
  playSound("sounds/hit.wav", { position: enemy.position });
  emit("sparks", { position: vec.add(enemy.position, CHEST) });
  if (left <= 0 && kill(enemy, player)) return;
  const current = left > 0 ? left : 1;
  enemy.set("health", { current });
  // An add-on's own label stays.
  if (enemy.label === "" || enemy.label.startsWith("♥")) enemy.label = `♥ ${Math.ceil(current)}`;
}

/** Add-ons can write health too, so the dead are looked for. */
export function collectDead(): void {
  const isDead = (each: Entity | Player): boolean => (each.get("health")?.current ?? 1) <= 0;
  for (const enemy of Entity.find("zombie").filter(isDead)) hurtEnemy(enemy, 0, null);
  for (const player of Player.all().filter(isDead)) hurtPlayer(player, 0);
}

function bite(player: Player, enemy: Entity, amount: number): void {
  const { allowed, data } = events.propose("damage", { player: player.id, enemy: enemy.uid, amount });
  if (allowed) hurtPlayer(player, data.amount);
}

function die(player: Player): void {
  if (state.stage === "night") state.lives--;
  say(`${player.name} has fallen.`);
  heal(player);
  fall(player);
}

/** Returns false if an add-on has spared the enemy. */
function kill(enemy: Entity, player: string | null): boolean {
  const { uid, archetype, position } = enemy;
  const bounty = enemy.get("enemy")?.bounty ?? 0;
  const { allowed, data } = events.propose("kill", { player, enemy: uid, archetype, position, bounty });
  if (!allowed) return false;
  const coins = Math.round(clamp(data.bounty, 0, MAX_BOUNTY));
  for (const each of Player.all()) each.set("fighter", { coins: (each.get("fighter")?.coins ?? 0) + coins });
  emit("dust", { position: vec.add(position, CHEST) });
  enemy.despawn();
  return true;
}

/** True at most once in this many seconds for each name. */
function isRested(name: string, seconds: number): boolean {
  if (timers.remaining(name) !== undefined) return false;
  timers.after(name, seconds);
  return true;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}
