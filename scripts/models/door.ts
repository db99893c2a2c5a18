import { type BufferGeometry, TorusGeometry } from "three";
import { block, type Paint, type Part } from "./kit.ts";

const DRESSED_STONE: Paint = { name: "dressed stone", color: "#cfc6b4", roughness: 0.9 };
const STONE: Paint = { name: "stone", color: "#9aa0a8", roughness: 0.95 };
const MORTAR: Paint = { name: "mortar", color: "#62666e", roughness: 1 };
const WOOD: Paint = { name: "wood", color: "#a8672f", roughness: 0.75 };
const DARK_WOOD: Paint = { name: "dark wood", color: "#8d5325", roughness: 0.75 };
const IRON: Paint = { name: "iron", color: "#3a3d45", roughness: 0.55, metallic: 0.3 };
const BRASS: Paint = { name: "brass", color: "#e8b64a", roughness: 0.35, metallic: 0.4 };

const WIDTH = 1.4;
const HEIGHT = 2.3;
const GAP = 0.02;
const POST = 0.4;
const POST_X = WIDTH / 2 + GAP + POST / 2;
const WALL_START = POST_X + POST / 2;
const WALL_LENGTH = 1.5;
const COURSE = 0.48;

/** The origin is on the ground in the middle of the doorway. The leaf's is on its hinge, so its yaw swings it. */
export function door(): Part[] {
  return [frame(), leaf()];
}

function frame(): Part {
  const top = HEIGHT + GAP;
  const dressed = [
    block([2 * WALL_START + 0.24, 0.38, 0.58], [0, top + 0.19, 0], 0.04),
    block([0.36, 0.52, 0.68], [0, top + 0.26, 0], 0.04),
  ];
  const stones: BufferGeometry[] = [];
  const cores: BufferGeometry[] = [];
  for (const side of [-1, 1]) {
    for (let course = 0; course < 4; course++) {
      dressed.push(
        block([POST, top / 4, course % 2 ? 0.46 : 0.52], [side * POST_X, ((course + 0.5) * top) / 4, 0], 0.03),
      );
      let x = WALL_START;
      for (const length of course % 2 ? [0.4, 0.7, 0.4] : [0.75, 0.75]) {
        stones.push(block([length, COURSE, 0.36], [side * (x + length / 2), (course + 0.5) * COURSE, 0], 0.03));
        x += length;
      }
    }
    const middle = WALL_START + WALL_LENGTH / 2;
    dressed.push(block([WALL_LENGTH + 0.08, 0.14, 0.46], [side * (middle + 0.04), 4 * COURSE + 0.07, 0], 0.03));
    cores.push(block([WALL_LENGTH, 4 * COURSE, 0.32], [side * (middle - 0.02), 2 * COURSE, 0]));
  }
  return {
    name: "frame",
    forms: [
      [DRESSED_STONE, ...dressed],
      [STONE, ...stones],
      [MORTAR, ...cores],
    ],
  };
}

function leaf(): Part {
  const plank = (at: number) => block([WIDTH / 5, HEIGHT, 0.1], [((at + 0.5) * WIDTH) / 5, HEIGHT / 2, 0], 0.012);
  const iron = [0.45, 1.85].flatMap((y) => [
    block([1.15, 0.11, 0.13], [0.575, y, 0], 0.01),
    ...[0.15, 0.55, 0.95].map((x) => block([0.045, 0.045, 0.16], [x, y, 0])),
  ]);
  const rings = [-1, 1].map((face) => new TorusGeometry(0.08, 0.016, 6, 12).translate(1.2, 1.05, face * 0.075));
  return {
    name: "leaf",
    position: [-WIDTH / 2, 0, 0],
    forms: [
      [WOOD, plank(0), plank(2), plank(4)],
      [DARK_WOOD, plank(1), plank(3)],
      [IRON, ...iron, block([0.1, 0.1, 0.18], [1.2, 1.14, 0], 0.02)],
      [BRASS, ...rings],
    ],
  };
}
