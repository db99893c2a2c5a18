// An object that sizes by its fields, and says where a player stands to reach it. Its front faces +z.
import { angleField, box, colorField, defineMapObject, type MapObjectView, prism } from "modyard/sdk";
import * as z from "zod/mini";
import { bar, between, block, nth, STONE, TIMBER, times } from "../parts.ts";

const STOREY = 2.7;
const STEP = [1.8, 0.2, 1.2] as const;

const fields = z.strictObject({
  width: z._default(z.number().check(z.gte(4.5), z.lte(10)), 5.5),
  depth: z._default(z.number().check(z.gte(4), z.lte(10)), 5),
  storeys: z._default(z.int().check(z.gte(1), z.lte(3)), 1),
  walls: colorField({ default: "#fff6e2" }),
  roof: colorField({ default: "#c8553d" }),
  shutters: colorField({ default: "#3b7ea1" }),
  /** Left null, the seed picks it. */
  pitch: angleField({ default: null, minRadians: Math.PI / 12, maxRadians: Math.PI / 3 }),
});
type Fields = z.output<typeof fields>;

defineMapObject("house", {
  category: "buildings",
  icon: { glyph: "⌂", color: "#c8553d" },
  help: "A timber-framed house with a doorstep.",
  scales: false,
  fields,
  build: ({ fields: { width, depth, storeys } }) => ({
    collider: [
      { shape: box({ size: [width, storeys * STOREY, depth] }), offset: [0, (storeys * STOREY) / 2, 0] },
      { shape: box({ size: STEP }), offset: [0, STEP[1] / 2, (depth + STEP[2]) / 2] },
    ],
    approachPoint: [0, STEP[1], depth / 2 + 0.7],
  }),
  view: ({ fields }) => [walls(fields), roof(fields), door(fields), windows(fields)],
});

function walls({ width, depth, storeys, walls }: Fields): MapObjectView {
  const height = storeys * STOREY;
  const corner = (x: number, z: number) => block(TIMBER, [0.22, height, 0.22], [x, height / 2, z]);
  return [
    block(walls, [width, height, depth], [0, height / 2, 0]),
    block(STONE, [width + 0.12, 1, depth + 0.12], [0, 0, 0]),
    times(storeys, (storey) => block(TIMBER, [width + 0.1, 0.18, depth + 0.1], [0, (storey + 1) * STOREY - 0.1, 0])),
    [-width / 2, width / 2].map((x) => [corner(x, -depth / 2), corner(x, depth / 2)]),
  ];
}

function roof({ width, depth, storeys, walls, roof, pitch }: Fields): MapObjectView {
  const [eaves, slope] = [storeys * STOREY, Math.tan(pitch ?? between(0.62, 0.82))];
  const rise = (slope * width) / 2;
  const [ridge, reach] = [eaves + rise, width / 2 + 0.45];
  return [
    { shape: prism({ size: [depth, rise, width] }), offset: [0, eaves + rise / 2, 0], yaw: Math.PI / 2, color: walls },
    block(TIMBER, [0.16, rise, depth + 0.08], [0, eaves + rise / 2, 0]),
    [-1, 1].map((side) => [
      bar(roof, [0, ridge + 0.12], [side * reach, ridge + 0.12 - slope * reach], [0.26, depth + 0.9]),
      bar(TIMBER, [0, eaves], [(side * width) / 4, eaves + rise / 2], [0.14, depth + 0.06]),
    ]),
    block(roof, [0.34, 0.3, depth + 1], [0, ridge + 0.16, 0]),
    block(STONE, [0.65, rise + 0.6, 0.65], [width / 4, eaves + rise / 2 + 0.3, -depth / 5]),
  ];
}

function door({ depth, shutters, roof }: Fields): MapObjectView {
  const front = depth / 2;
  return [
    block(STONE, STEP, [0, STEP[1] / 2, front + STEP[2] / 2]),
    block(TIMBER, [1.25, 2.1, 0.16], [0, 1.2, front]),
    block(shutters, [0.98, 1.92, 0.2], [0, 1.16, front]),
    block("#ffd54f", [0.08, 0.08, 0.3], [0.33, 1.15, front]),
    { shape: prism({ size: [0.8, 0.45, 1.8] }), offset: [0, 2.5, front + 0.4], yaw: Math.PI / 2, color: roof },
  ];
}

function windows({ width, depth, storeys, shutters }: Fields): MapObjectView {
  const front = depth / 2;
  const glass = (size: [number, number, number], x: number, y: number, z: number) => ({
    ...block("#ffe2a0", size, [x, y, z]),
    glow: true,
  });
  return times(storeys, (storey) => {
    const y = storey * STOREY + 1.55;
    // Each pane runs right through the house, and shows on both sides.
    return [-1, 1].map((side, index) => {
      const [x, z] = [side * (width / 4 + 0.25), (side * depth) / 4];
      return [
        block(shutters, [1.3, 0.9, depth + 0.08], [x, y, 0]),
        glass([0.66, 0.8, depth + 0.12], x, y, 0),
        block(TIMBER, [0.05, 0.8, depth + 0.16], [x, y, 0]),
        block(TIMBER, [0.66, 0.05, depth + 0.15], [x, y, 0]),
        block(TIMBER, [1, 0.18, 0.24], [x, y - 0.6, front + 0.12]),
        block(nth(["#f06292", "#ef5350"], index + storey), [0.9, 0.12, 0.18], [x, y - 0.46, front + 0.14]),
        block(shutters, [width + 0.08, 0.9, 1.3], [0, y, z]),
        glass([width + 0.12, 0.8, 0.66], 0, y, z),
        block(TIMBER, [width + 0.16, 0.8, 0.05], [0, y, z]),
      ];
    });
  });
}
