// One entry's seed makes it differ from the next.
import { cone, cylinder, defineMapObject, type MapObjectView, sphere } from "modyard/sdk";
import * as z from "zod/mini";
import { between, block, nth, TIMBER, times } from "../parts.ts";

const LEAVES = {
  oak: ["#4f9d3f", "#68b044", "#3f8f45"],
  cherry: ["#f6a9c6", "#fbc4d8", "#ee92b7"],
  pine: ["#2c7350", "#35835a", "#28684f"],
} as const;

defineMapObject("tree", {
  category: "plants",
  icon: { glyph: "♣", color: "#3f8f45" },
  help: "An oak, a cherry or a pine. Its seed shapes it.",
  rotates: false,
  fields: z.strictObject({ species: z._default(z.enum(["oak", "cherry", "pine"]), "pine") }),
  build: () => ({
    collider: { shape: cylinder({ radius: 0.25, height: 2.4 }), offset: [0, 1.2, 0] },
    bounds: { size: [3, 5, 3], offset: [0, 2.5, 0] },
    // Scenery: the check need not find a way to it.
    approachPoint: null,
  }),
  view: ({ fields: { species }, seed }) => [
    { ...block(TIMBER, [0.38, 3, 0.38], [0, 1, 0]), yaw: between(0, Math.PI) },
    species === "pine" ? tiers(nth(LEAVES.pine, seed)) : crown(LEAVES[species]),
  ],
});

function tiers(color: string): MapObjectView {
  const girth = between(1.3, 1.7);
  return times(3, (tier) => ({
    shape: cone({ radius: girth * (1 - tier * 0.25), height: 2.1 }),
    offset: [0, 2.5 + tier * 1.05, 0] as const,
    color,
  }));
}

function crown(colors: readonly [string, ...string[]]): MapObjectView {
  const start = between(0, 2 * Math.PI);
  return [
    { shape: sphere({ radius: 1.3 }), offset: [0, 3.7, 0], color: colors[0] },
    times(3, (index) => {
      const angle = start + index * 2.1;
      const offset = [Math.sin(angle), between(2.8, 3.3), Math.cos(angle)] as const;
      return { shape: sphere({ radius: between(0.8, 1.05) }), offset, color: nth(colors, index) };
    }),
  ];
}
