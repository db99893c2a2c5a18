import { Entity } from "modyard/sdk";
import { aroundFire, FIRE, GRAVES, STALL } from "./lib.ts";

const CRACKLE = { name: "sounds/fire.wav", volume: 0.25 } as const;
const TREES = 44;
/** They stand in a ring around the fire, with gaps of 3 m. */
const WALLS = { count: 6, metres: 11 };
/** A torch stands inside each gap. */
const TORCH_METRES = 9.3;

export function buildCamp(): void {
  Entity.ensure("fire", "fire", { position: FIRE, particles: "embers", sound: CRACKLE }).play("burn", { loop: true });
  Entity.ensure("stall", "stall", { position: STALL, yaw: -Math.PI / 2, label: "Shop" });
  for (const [index, position] of GRAVES.entries()) {
    const yaw = Math.atan2(FIRE[0] - position[0], FIRE[2] - position[2]);
    Entity.ensure(`grave/${index}`, "grave", { position, yaw });
  }
  for (let index = 0; index < WALLS.count; index++) {
    const turns = (index + 0.5) / WALLS.count;
    const [x, , z] = aroundFire(turns, WALLS.metres);
    Entity.ensure(`wall/${index}`, "wall", { position: [x, 0.8, z], yaw: turns * 2 * Math.PI });
    Entity.ensure(`torch/${index}`, "torch", { position: aroundFire((index + 0.08) / WALLS.count, TORCH_METRES) });
  }
  for (let index = 0; index < TREES; index++) {
    const position = aroundFire(index / TREES, 24 + ((index * 7) % 9));
    Entity.ensure(`tree/${index}`, "tree", { position, scale: 1 + (index % 4) * 0.25 });
  }
}
