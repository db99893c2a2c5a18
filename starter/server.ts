import type { ContactEvent, PlayerEvent, TickEvent, TimerEvent, Vec3 } from "modyard/sdk";
import { Entity, Player, storage, timers } from "modyard/sdk";

// Metres; y is up. Players begin at [0, 0, 0], facing +z. Move a gem and save!
const GEMS: Record<string, Vec3> = {
  left: [2.5, 1, 6],
  right: [-2.5, 1, 6],
  high: [0, 4.5, 9],
};

// Runs after every save too, and ensure() moves what is there instead of making more.
export function on_start() {
  Entity.ensure("pad", "pad", { position: [0, 0.1, 9], label: "Step here" });
  for (const id of Object.keys(GEMS)) placeGem(id);
  for (const player of Player.all()) addScore(player, 0);
}

export function on_join({ player }: PlayerEvent) {
  player.say(`Welcome, ${player.name}! Collect the gems.`);
  addScore(player, 0);
}

export function on_contact({ entity, target, other, edge }: ContactEvent) {
  if (other.kind !== "player" || edge !== "started") return;
  if (entity.is("pad")) {
    other.player.push([0, 14, 0]);
  } else if (entity.alive) {
    entity.despawn();
    addScore(other.player, 1);
    timers.after(target, 5); // target is the gem's id
  }
}

export function on_timer({ name }: TimerEvent) {
  placeGem(name);
}

export function on_tick({ dt }: TickEvent) {
  for (const gem of Entity.find("gem")) gem.yaw += 2 * dt;
}

function placeGem(id: string) {
  if (GEMS[id]) Entity.ensure(id, "gem", { position: GEMS[id] });
}

// Variables are lost at each reload, and storage is not.
function addScore(player: Player, points: number) {
  const score = (storage.get<number>(player.id) ?? 0) + points;
  storage.set(player.id, score);
  player.showHud("score", { anchor: "top", items: [{ text: `Gems: ${score}`, size: "large" }] });
}
