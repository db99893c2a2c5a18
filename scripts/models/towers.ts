import { SphereGeometry, TorusGeometry } from "three";
import { around, block, faceted, matte, type Paint, type Part, post } from "./kit.ts";

const STONE = matte("stone", "#cfc9bb");
const DARK_STONE = matte("dark stone", "#7f8088");
const WOOD = matte("wood", "#9b6434");
const ROOF = matte("roof", "#3d74d6");
const RED = matte("red", "#e0483a");
const IRON = matte("iron", "#30343f");
const LEAF = matte("leaf", "#2f7d46");
const WHITE = matte("white", "#ffffff");
const BRASS: Paint = { name: "brass", color: "#f2bd3f", roughness: 0.35, metallic: 0.3 };
const JELLY: Paint = { name: "jelly", color: "#b45cf0", roughness: 0.2 };
const GLOW: Paint = { name: "glow", color: "#3a1060", roughness: 1, glow: "#7a22d0" };

// Each model stands on the origin and faces +z.

export function plot(): Part[] {
  return [
    {
      name: "plot",
      forms: [
        [DARK_STONE, post([1.25, 1.15], 0, 0.3)],
        [BRASS, block([0.9, 0.04, 0.22], [0, 0.3, 0]), block([0.22, 0.04, 0.9], [0, 0.3, 0])],
      ],
    },
  ];
}

export function archer(): Part[] {
  const bow = faceted(new TorusGeometry(0.7, 0.07, 4, 6, Math.PI)).rotateX(Math.PI / 2);
  return tower(ROOF, [
    [WOOD, block([0.2, 0.2, 1.5], [0, 0, 0.1]), bow, post([0.2, 0.12], -0.5, 0)],
    [BRASS, post([0.14, 0], 0.8, 1.15, 4).rotateX(Math.PI / 2)],
  ]);
}

export function cannon(): Part[] {
  return tower(RED, [
    [IRON, post([0.36, 0.26], 0, 1.1, 10).rotateX(1.1), faceted(new SphereGeometry(0.48, 10, 6))],
    [BRASS, post([0.32, 0.32], 0.95, 1.15, 10).rotateX(1.1)],
  ]);
}

function tower(trim: Paint, weapon: Part["forms"]): Part[] {
  const poses = [1, 1.25, 1.1, 1].map((size) => [size, size, 2 - size] as const);
  return [
    {
      name: "base",
      forms: [
        [STONE, post([0.9, 0.7], 0.3, 1.9), ...around(6, () => block([0.42, 0.3, 0.2], [0, 2.3, 0.78]))],
        [trim, post([0.72, 0.98], 1.8, 2.15)],
      ],
    },
    {
      name: "head",
      position: [0, 2.7, 0],
      forms: weapon,
      motions: [{ animation: "fire", seconds: 0.25, path: "scale", poses }],
    },
  ];
}

export function slime(): Part[] {
  const eyes = (radius: number, z: number) =>
    [-0.2, 0.2].map((x) => new SphereGeometry(radius, 8, 6).translate(x, 0.62, z));
  const rise = Array.from({ length: 9 }, (_, step) => Math.sin((step * Math.PI) / 8));
  const hop = { animation: "hop", seconds: 0.55 };
  return [
    {
      name: "body",
      forms: [[JELLY, new SphereGeometry(0.6, 14, 8).scale(1, 0.8, 1).translate(0, 0.45, 0)]],
      motions: [
        { ...hop, path: "translation", poses: rise.map((up) => [0, 0.35 * up, 0]) },
        { ...hop, path: "scale", poses: rise.map((up) => [1.15 - 0.25 * up, 0.75 + 0.4 * up, 1.15 - 0.25 * up]) },
      ],
    },
    {
      name: "eyes",
      forms: [
        [WHITE, ...eyes(0.15, 0.47)],
        [IRON, ...eyes(0.07, 0.58)],
      ],
      motions: [{ ...hop, path: "translation", poses: rise.map((up) => [0, 0.6 * up - 0.15, 0.08 - 0.13 * up]) }],
    },
  ];
}

export function castle(): Part[] {
  const merlons = around(4, () => block([0.7, 0.5, 0.4], [0.6, 3.75, 2.3])).concat(
    around(4, () => block([0.7, 0.5, 0.4], [-0.6, 3.75, 2.3])),
  );
  const turrets = around(4, () => post([1, 0.9], 0, 4.6).translate(2.5, 0, 2.5));
  const roofs = around(4, () => post([1.25, 0], 4.6, 6.6).translate(2.5, 0, 2.5));
  return [
    {
      name: "castle",
      forms: [
        [STONE, block([5, 3.5, 5], [0, 1.75, 0]), post([1.4, 1.3], 3.5, 6.5), ...turrets, ...merlons],
        [ROOF, post([1.75, 0], 6.5, 9), ...roofs],
        [WOOD, block([2, 2.5, 0.3], [0, 1.25, 2.5], 0.1), post([0.05, 0.05], 8.8, 10.4)],
        [RED, block([1.2, 0.7, 0.05], [0.6, 10, 0])],
        [IRON, ...around(4, () => block([0.35, 0.8, 0.2], [0, 5.4, 1.25]))],
      ],
    },
  ];
}

export function cave(): Part[] {
  const boulder = (radius: number, x: number, y: number, z: number) =>
    faceted(new SphereGeometry(radius, 6, 4))
      .rotateY(x)
      .rotateX(y)
      .translate(x, y, z);
  return [
    {
      name: "cave",
      forms: [
        [
          DARK_STONE,
          boulder(1.8, -2.7, 1, 0),
          boulder(1.9, 2.8, 1, 0),
          boulder(1.6, -1.2, 3.6, -0.2),
          boulder(1.5, 1.3, 3.5, 0),
          boulder(3.2, 0, 1, -3.4),
        ],
        [GLOW, block([3.4, 3.2, 0.2], [0, 1.6, 0])],
      ],
    },
  ];
}

export function bell(): Part[] {
  const poses = [1, 1.3, 0.85, 1.15, 0.95, 1].map((size) => [size, 1, size] as const);
  const frame = [-0.65, 0.65].map((x) => block([0.16, 2.2, 0.16], [x, 1.1, 0]));
  return [
    { name: "frame", forms: [[WOOD, ...frame, block([1.7, 0.18, 0.22], [0, 2.2, 0])]] },
    {
      name: "bell",
      forms: [
        [
          BRASS,
          post([0.48, 0.32], 1.2, 1.4, 10),
          post([0.32, 0.25], 1.4, 1.85, 10),
          post([0.25, 0.04], 1.85, 2.12, 10),
        ],
      ],
      motions: [{ animation: "ring", seconds: 0.6, path: "scale", poses }],
    },
  ];
}

export function tree(): Part[] {
  const boughs = [0, 1, 2].map((tier) => post([1.6 - tier * 0.4, 0], 1 + tier * 1.1, 3.2 + tier * 0.9, 7));
  return [
    {
      name: "tree",
      forms: [
        [WOOD, post([0.28, 0.2], 0, 1.2, 6)],
        [LEAF, ...boughs],
      ],
    },
  ];
}
