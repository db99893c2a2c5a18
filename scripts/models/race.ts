import { TorusGeometry } from "three";
import { around, block, faceted, matte, type Paint, type Part, post } from "./kit.ts";

const TURF = matte("turf", "#74c653");
const EARTH = matte("earth", "#9a6b45");
const ROCK = matte("rock", "#a9a49c");
const DARK_ROCK = matte("dark rock", "#8d8a8a");
const WHITE = matte("white", "#f6f4ee");
const STEEL = matte("steel", "#46506a");
const ORANGE = matte("orange", "#ff8a3d");
const PINK = matte("pink", "#ff4f8b");
const GOLD: Paint = { name: "gold", color: "#ffcf33", roughness: 0.35, glow: "#8a5f00" };

/** A stack of rock 3 m in radius, with its top at the origin. */
export function island(): Part[] {
  const layer = (index: number) =>
    post([2.2 + (index % 3) * 0.15, 2.6], -2.4 - index * 1.4, -1 - index * 1.4, 7).rotateY(index);
  return [
    {
      name: "island",
      forms: [
        [TURF, post([3, 3], -0.25, 0, 12)],
        [EARTH, post([2.5, 2.9], -1, -0.25, 12)],
        [ROCK, ...[0, 2, 4].map(layer)],
        [DARK_ROCK, ...[1, 3, 5].map(layer)],
      ],
    },
  ];
}

/** 3 m square, with its top at the origin. */
export function platform(): Part[] {
  return [
    {
      name: "platform",
      forms: [
        [ORANGE, block([3, 0.3, 3], [0, -0.16, 0], 0.06)],
        [WHITE, block([2.4, 0.1, 2.4], [0, -0.05, 0])],
        [STEEL, ...around(4, () => post([0.2, 0.35], -0.6, -0.3).translate(1, 0, 1))],
      ],
    },
  ];
}

/** A striped hoop that stands on the origin and faces +z. */
export function gate(): Part[] {
  const arc = (index: number) =>
    faceted(new TorusGeometry(2, 0.17, 6, 2, Math.PI / 8))
      .rotateZ((index * Math.PI) / 8)
      .translate(0, 1.4, 0);
  const every = (first: number) => Array.from({ length: 8 }, (_, index) => arc(first + 2 * index));
  return [
    { name: "hoop", forms: [[WHITE, ...every(0)]] },
    { name: "stripes", forms: [[PINK, ...every(1)]] },
  ];
}

/** An arrow that points down at the origin. */
export function beacon(): Part[] {
  const poses = Array.from({ length: 13 }, (_, step) => [0, 0.5 * Math.sin((step * Math.PI) / 12), 0] as const);
  return [
    {
      name: "arrow",
      forms: [[GOLD, post([0, 0.6], 0, 0.8, 4), post([0.25, 0.25], 0.8, 1.4, 4)]],
      motions: [{ animation: "bob", seconds: 0.8, path: "translation", poses }],
    },
  ];
}

export function crown(): Part[] {
  const points = around(6, () => post([0.07, 0], 0.1, 0.26, 4).translate(0.16, 0, 0));
  return [{ name: "crown", forms: [[GOLD, post([0.19, 0.22], 0, 0.1, 12), ...points]] }];
}

export function spring(): Part[] {
  const poses = [0, 0.9, 0.3, 0.5, 0.1, 0].map((rise) => [0, rise, 0] as const);
  return [
    { name: "base", forms: [[STEEL, post([1, 0.9], 0, 0.12, 12)]] },
    {
      name: "pad",
      forms: [
        [PINK, post([0.8, 0.75], 0.12, 0.24, 12)],
        [WHITE, post([0.4, 0.4], 0.24, 0.25, 12), post([0.2, 0.2], -0.8, 0.12)],
      ],
      motions: [{ animation: "bounce", seconds: 0.5, path: "translation", poses }],
    },
  ];
}

/** Stands on the origin and faces +z. */
export function kart(): Part[] {
  const wheels = [-0.62, 0.62].flatMap((x) =>
    [-0.65, 0.75].map((z) =>
      post([0.24, 0.24], -0.13, 0.13, 12)
        .rotateZ(Math.PI / 2)
        .translate(x, 0.24, z),
    ),
  );
  const steering = faceted(new TorusGeometry(0.17, 0.03, 5, 10))
    .rotateX(0.6)
    .translate(0, 0.78, 0.5);
  return [
    {
      name: "shell",
      forms: [
        [
          WHITE,
          block([0.95, 0.42, 1.4], [0, 0.29, -0.2], 0.08),
          block([0.6, 0.36, 1], [0, 0.3, 0.9], 0.1),
          block([1.4, 0.08, 0.3], [0, 0.22, 1.35], 0.03),
          block([1.3, 0.06, 0.35], [0, 0.85, -0.9], 0.02),
        ],
      ],
    },
    {
      name: "frame",
      forms: [
        [
          STEEL,
          ...wheels,
          steering,
          block([0.6, 0.55, 0.14], [0, 0.7, -0.6], 0.04),
          block([0.06, 0.4, 0.06], [0, 0.6, 0.54]),
        ],
      ],
    },
  ];
}
