// A rectangle, scattered by its seed.
import { colorField, defineMapObject, MapObjectPlacement } from "modyard/sdk";
import * as z from "zod/mini";
import { between, block, nth, times } from "../parts.ts";

const MOST_FLOWERS = 1000;

defineMapObject("flower-field", {
  category: "plants",
  placement: MapObjectPlacement.Rectangle,
  icon: { glyph: "✿", color: "#f06292" },
  help: "Flowers that a player walks through.",
  fields: z.strictObject({
    petals: colorField({ default: "#f06292" }),
    perSquareMetre: z._default(z.number().check(z.gte(0.1), z.lte(8)), 3),
  }),
  build: ({ placement: { size } }) => ({ bounds: { size: [size[0], 0.6, size[1]], offset: [0, 0.3, 0] } }),
  view({ fields, placement, readGroundHeight }) {
    const [width, depth] = placement.size;
    return times(Math.min(MOST_FLOWERS, width * depth * fields.perSquareMetre), (index) => {
      const [x, z, height] = [between(-width, width) / 2, between(-depth, depth) / 2, between(0.22, 0.5)];
      const [ground, yaw] = [readGroundHeight(x, z), between(0, Math.PI)];
      const petals = nth([fields.petals, fields.petals, "#fff6e5", fields.petals, "#ffd54f"], index);
      return [
        block("#3f8a3a", [0.03, height, 0.03], [x, ground + height / 2, z]),
        { ...block(petals, [0.18, 0.07, 0.18], [x, ground + height, z]), yaw },
        { ...block("#f7a52b", [0.07, 0.1, 0.07], [x, ground + height + 0.01, z]), yaw },
      ];
    });
  },
});
