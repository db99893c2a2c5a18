import { around, block, matte, type Paint, type Part, post } from "./kit.ts";

const SKIN = matte("skin", "#86b562");
const SHIRT = matte("shirt", "#5b6f9e");
const TROUSERS = matte("trousers", "#463c52");
const STONE = matte("stone", "#8d8f98");
const EARTH = matte("earth", "#5d4430");
const WOOD = matte("wood", "#9b6434");
const IRON = matte("iron", "#3a3538");
const RED = matte("red", "#e0483a");
const WHITE = matte("white", "#f4efe4");
const EYES: Paint = { name: "eyes", color: "#402000", roughness: 1, glow: "#ffd23f" };
const FLAME: Paint = { name: "flame", color: "#401000", roughness: 1, glow: "#ff7a1a" };

// Each model stands on the origin and faces +z.

export function zombie(): Part[] {
  const lurch = { animation: "lurch", seconds: 1, path: "translation" } as const;
  const sway = [0, 1, 0, -1, 0];
  const leg = (side: number): Part => ({
    name: side < 0 ? "right leg" : "left leg",
    forms: [[TROUSERS, block([0.24, 0.8, 0.26], [0.15 * side, 0.4, 0], 0.03)]],
    motions: [{ ...lurch, poses: sway.map((step) => [0, 0, 0.18 * step * side]) }],
  });
  const both = (make: (side: number) => ReturnType<typeof block>) => [make(-1), make(1)];
  return [
    {
      name: "body",
      forms: [
        [
          SHIRT,
          block([0.6, 0.66, 0.34], [0, 1.1, 0], 0.04),
          ...both((side) => block([0.2, 0.2, 0.3], [0.38 * side, 1.3, 0.1], 0.03)),
        ],
        [
          SKIN,
          block([0.44, 0.44, 0.42], [0, 1.64, 0.05], 0.05),
          ...both((side) => block([0.16, 0.16, 0.5], [0.38 * side, 1.3, 0.48], 0.03)),
        ],
        [EYES, ...both((side) => block([0.09, 0.07, 0.02], [0.1 * side, 1.68, 0.26]))],
      ],
      motions: [{ ...lurch, poses: sway.map((step) => [0.05 * step, -0.04 * Math.abs(step), 0]) }],
    },
    leg(-1),
    leg(1),
  ];
}

export function fire(): Part[] {
  const poses = [1, 1.25, 0.9, 1.15, 1].map((height) => [2 - height, height, 2 - height] as const);
  return [
    {
      name: "hearth",
      forms: [
        [STONE, ...around(9, () => block([0.45, 0.28, 0.32], [0, 0.12, 0.85], 0.08))],
        [WOOD, ...around(3, (index) => block([1.2, 0.16, 0.16], [0, 0.1 + 0.06 * index, 0.1], 0.03))],
      ],
    },
    {
      name: "flames",
      forms: [
        [FLAME, post([0.3, 0], 0.2, 1.15, 5), ...around(3, () => post([0.18, 0], 0.15, 0.7, 4).translate(0.26, 0, 0))],
      ],
      motions: [{ animation: "burn", seconds: 0.7, path: "scale", poses }],
    },
  ];
}

export function torch(): Part[] {
  return [
    {
      name: "torch",
      forms: [
        [WOOD, post([0.07, 0.05], 0, 2, 6)],
        [STONE, post([0.22, 0.14], 0, 0.2, 6)],
        [IRON, post([0.07, 0.17], 1.95, 2.18, 6)],
      ],
    },
  ];
}

export function stall(): Part[] {
  const poles = [-1.1, 1.1].flatMap((x) => [-0.55, 0.55].map((z) => block([0.12, 2.3, 0.12], [x, 1.15, z])));
  const stripes = (first: number) =>
    [0, 2, 4].map((index) =>
      block([0.44, 0.08, 1.6], [-1.1 + 0.44 * (first + index), 0, 0])
        .rotateX(0.2)
        .translate(0, 2.35, 0),
    );
  return [
    {
      name: "stall",
      forms: [
        [WOOD, block([2.2, 0.95, 1], [0, 0.475, 0], 0.04), ...poles],
        [RED, ...stripes(0), block([0.4, 0.25, 0.3], [-0.5, 1.07, 0.2], 0.03)],
        [WHITE, ...stripes(1)],
        [STONE, block([0.5, 0.14, 0.2], [0.5, 1.02, 0.2], 0.04)],
      ],
    },
  ];
}

export function grave(): Part[] {
  return [
    {
      name: "grave",
      forms: [
        [STONE, block([0.9, 1.3, 0.25], [0, 0.55, -1], 0.1)],
        [EARTH, block([1, 0.3, 1.8], [0, 0, 0], 0.12)],
      ],
    },
  ];
}
