/** What `modyard new` writes, by name. The manifest is last, so that a running `dev` finds the mod whole. */
export function starterFiles(id: string): Record<string, string> {
  return { "server.ts": SCRIPT, "server.test.ts": TEST, "mod.toml": manifest(id) };
}

function manifest(id: string): string {
  return `# ${id}. After changing this file, "modyard types" updates your editor.

[mod]
version = "0.1.0"
description = "Collect the gems. The pad helps with the high one."

[[declares.archetype]]
id = "gem"
shape = { kind = "box", size = [0.6, 0.6, 0.6] }
material = { color = "#2fd3e6" }
contact = true # touching it calls on_contact
solid = false

[[declares.archetype]]
id = "pad"
shape = { kind = "cylinder", radius = 1, height = 0.2 }
material = { color = "#ff7a2f" }
contact = true
solid = false
`;
}

const SCRIPT = `import type { ContactEvent, Player, PlayerEvent, TickEvent, TimerEvent, Vec3 } from "modyard/sdk";
import { Entity, storage, timers } from "modyard/sdk";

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
}

export function on_join({ player }: PlayerEvent) {
  player.say(\`Welcome, \${player.name}! Collect the gems.\`);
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
  player.showHud("score", { anchor: "top", items: [{ text: \`Gems: \${score}\`, size: "large" }] });
}
`;

const TEST = `import { startSession } from "modyard/testing";
import { expect, test } from "vitest";

test("a gem scores a point, and comes back after five seconds", async () => {
  const session = await startSession();
  const ada = await session.join("ada");
  const gem = ada.entity("left");
  if (!gem) throw new Error("there is no gem with the id left");

  await ada.walkTo(gem.position);
  expect(ada.view("score")?.items).toMatchObject([{ text: "Gems: 1" }]);
  expect(ada.entity("left")).toBeUndefined();

  await ada.teleport([0, 0, 0]);
  await session.step(5 * 60);
  expect(ada.entity("left")).toBeDefined();
});
`;
