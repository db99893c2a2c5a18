// A line, which runs along its own +x and follows the ground.
import { box, colorField, defineMapObject, MapObjectPlacement } from "modyard/sdk";
import * as z from "zod/mini";
import { bar, block, PLANK, times } from "../parts.ts";

const HEIGHT = 1;
const LONGEST_SPAN = 1.6;

defineMapObject("fence", {
  placement: MapObjectPlacement.Line,
  icon: { glyph: "#", color: PLANK },
  help: "Posts and rails between two points. A player can jump it.",
  fields: z.strictObject({ paint: colorField({ default: PLANK }) }),
  build: ({ placement, readGroundHeight }) => ({
    collider: spansOf(placement.length).map(([from, to]) => ({
      shape: box({ size: [to - from, HEIGHT, 0.14] }),
      offset: [(from + to) / 2, readGroundHeight((from + to) / 2, 0) + HEIGHT / 2, 0],
    })),
  }),
  view({ fields: { paint }, placement, readGroundHeight }) {
    const above = (x: number, y: number) => [x, readGroundHeight(x, 0) + y] as const;
    const post = (x: number) => block(paint, [0.14, HEIGHT, 0.14], [...above(x, HEIGHT / 2), 0]);
    return [
      post(0),
      spansOf(placement.length).map(([from, to]) => [
        post(to),
        [0.38, 0.76].map((y) => bar(paint, above(from, y), above(to, y), [0.11, 0.05])),
      ]),
    ];
  },
});

function spansOf(length: number): [from: number, to: number][] {
  const count = Math.ceil(length / LONGEST_SPAN);
  return times(count, (index) => [(index * length) / count, ((index + 1) * length) / count]);
}
