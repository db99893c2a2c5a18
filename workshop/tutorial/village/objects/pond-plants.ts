// A rectangle that looks at what lies under it: lilies on open water, and reeds by the bank.
import { cylinder, defineMapObject, MapObjectPlacement, type MapObjectView } from "modyard/sdk";
import { between, block, times } from "../parts.ts";

const MOST_PLANTS = 400;

defineMapObject("pond-plants", {
  category: "plants",
  placement: MapObjectPlacement.Rectangle,
  icon: { glyph: "≈", color: "#4f9d4a" },
  help: "Lilies and reeds. Lay it over water: nothing grows where it is dry.",
  build: ({ placement: { size } }) => ({ bounds: { size: [size[0], 1, size[1]] }, approachPoint: null }),
  view({ placement, readGroundHeight, findWaterHeight }) {
    const [width, depth] = placement.size;
    return times(Math.min(MOST_PLANTS, (width * depth) / 2), () => {
      const [x, z] = [between(-width, width) / 2, between(-depth, depth) / 2];
      const water = findWaterHeight(x, z);
      if (water === null) return null;
      const isDryAt = (step: number) => findWaterHeight(x + step, z) === null || findWaterHeight(x, z + step) === null;
      return isDryAt(0.45) || isDryAt(-0.45) ? reeds(x, readGroundHeight(x, z), z) : lily(x, water, z);
    });
  },
});

function lily(x: number, water: number, z: number): MapObjectView {
  return [
    { shape: cylinder({ radius: between(0.16, 0.3), height: 0.03 }), offset: [x, water + 0.01, z], color: "#4f9d4a" },
    Math.random() < 0.4 && block("#ffc1dc", [0.13, 0.1, 0.13], [x, water + 0.07, z]),
  ];
}

function reeds(x: number, bed: number, z: number): MapObjectView {
  return times(3, () => {
    const [atX, atZ, height] = [x + between(-0.2, 0.2), z + between(-0.2, 0.2), between(0.9, 1.4)];
    return [
      block("#6f9c3d", [0.03, height, 0.03], [atX, bed + height / 2, atZ]),
      block("#6b4630", [0.06, 0.2, 0.06], [atX, bed + height, atZ]),
    ];
  });
}
