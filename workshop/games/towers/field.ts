import { Entity, type Vec3, vec } from "modyard/sdk";

/** The corners of the road, from the cave to the castle's gate. Each stretch runs along x or along z. */
export const ROAD: readonly Vec3[] = [
  [-9, 0, 30],
  [-9, 0, 21],
  [7, 0, 21],
  [7, 0, 13],
  [-7, 0, 13],
  [-7, 0, 5],
  [-12, 0, 5],
];

const PLOTS: readonly Vec3[] = [
  [-3, 0, 9],
  [3, 0, 9],
  [-3, 0, 17],
  [3, 0, 17],
  [-5, 0, 25],
  [11, 0, 17],
  [-11, 0, 11],
];

const ROAD_WIDTH = 2.4;
const TREES = 40;

export function buildField(): void {
  Entity.ensure("cave", "cave", { position: [-9, 0, 30], yaw: Math.PI });
  Entity.ensure("castle", "castle", { position: [-14.5, 0, 5], yaw: Math.PI / 2 });
  Entity.ensure("bell", "bell", { position: [2.5, 0, 4.5] });
  for (const [index, position] of PLOTS.entries()) Entity.ensure(`plot/${index}`, "plot", { position });
  for (const [index, to] of ROAD.entries()) {
    const from = ROAD[index - 1];
    if (!from) continue;
    const [x, , z] = vec.sub(to, from);
    const scale: Vec3 = [Math.abs(x) + ROAD_WIDTH, 1, Math.abs(z) + ROAD_WIDTH];
    Entity.ensure(`road/${index}`, "road", { position: vec.lerp(from, to, 0.5), scale });
  }
  for (let index = 0; index < TREES; index++) {
    const [angle, radius] = [(index / TREES) * 2 * Math.PI, 25 + ((index * 7) % 9)];
    const position: Vec3 = [radius * Math.sin(angle) - 2, 0, radius * Math.cos(angle) + 15];
    Entity.ensure(`tree/${index}`, "tree", { position, scale: 1 + (index % 4) * 0.25 });
  }
}
