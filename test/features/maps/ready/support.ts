import { mod } from "../../../support/workshop.ts";
import { IMPORTS, mapText } from "../objects/support.ts";

const SIGHTS = `${IMPORTS}
const collider = { shape: cylinder({ radius: 0.2, height: 2 }), offset: [0, 1, 0] };
defineMapObject("post", { build: () => ({ collider, approachPoint: [0, 0, -1] }) });
defineMapObject("statue", { build: () => ({ collider }) });
defineMapObject("tree", { build: () => ({ collider, approachPoint: null }) });
defineMapObject("spot", { build: () => ({ bounds: { size: [0.1, 0.1, 0.1] }, approachPoint: [0, 0, 0] }) });
for (const [name, mass] of [["door", 15], ["slab", 5000]])
  defineMapObject(name, {
    build: () => ({ body: { shape: box({ size: [1.5, 2, 0.1] }), offset: [0, 1, 0], mass }, approachPoint: null }),
  });
defineMapObject("fence", {
  placement: MapObjectPlacement.Line,
  build: ({ placement: { length } }) => ({
    collider: { shape: box({ size: [length, 0.9, 0.1] }), offset: [length / 2, 0.45, 0] },
    approachPoint: null,
  }),
});
`;

/** The mod a:park with the map "green". A post is approached from 1 m towards -z, a statue from any side, a tree never. */
export function park(text = mapText({}), files = {}, manifest = "") {
  return mod("a:park", manifest, SIGHTS, { "maps/green.json": text, ...files });
}

/** Four fences about a point, with a gap in the middle of the side towards -z. */
export function pen([x, z]: number[], half: number, gap = 0) {
  const path = [
    [gap / 2, -half],
    [half, -half],
    [half, half],
    [-half, half],
    [-half, -half],
    [-gap / 2, -half],
  ];
  const points = path.map(([dx, dz]) => [x + dx, z + dz]);
  return Object.fromEntries(
    points.slice(1).map((end, at) => [`rail-${at}`, { kind: "fence", position: points[at], end }]),
  );
}
