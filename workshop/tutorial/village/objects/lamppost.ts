// A point: the simplest kind of object.
import { box, colorField, cone, defineMapObject } from "modyard/sdk";
import * as z from "zod/mini";
import { block } from "../parts.ts";

const IRON = "#2f3440";

defineMapObject("lamppost", {
  category: "lights",
  icon: { glyph: "✦", color: "#ffd27a" },
  help: "A lantern on an iron post.",
  fields: z.strictObject({
    height: z._default(z.number().check(z.gte(2), z.lte(5)), 2.8),
    glow: colorField({ default: "#ffd27a" }),
    castsLight: z._default(z.boolean(), false),
  }),
  build: ({ fields: { height } }) => ({
    collider: { shape: box({ size: [0.2, height, 0.2] }), offset: [0, height / 2, 0] },
    bounds: { size: [0.6, height + 0.7, 0.6], offset: [0, (height + 0.7) / 2, 0] },
  }),
  view: ({ fields: { height, glow, castsLight } }) => [
    block(IRON, [0.26, 0.5, 0.26], [0, 0.25, 0]),
    block(IRON, [0.1, height, 0.1], [0, height / 2, 0]),
    block(IRON, [0.34, 0.06, 0.34], [0, height, 0]),
    { ...block(glow, [0.27, 0.38, 0.27], [0, height + 0.22, 0]), glow: true },
    { shape: cone({ radius: 0.32, height: 0.26 }), offset: [0, height + 0.54, 0], color: IRON },
    castsLight && { light: glow, offset: [0, height + 0.2, 0] },
  ],
});
