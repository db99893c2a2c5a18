// A landmark, with a dial among its fields.
import { angleField, cone, cylinder, defineMapObject } from "modyard/sdk";
import * as z from "zod/mini";
import { bar, block, STONE, TIMBER, times } from "../parts.ts";

const HUB = 7.6;
const tower = { shape: cylinder({ radius: 1.8, height: 8 }), offset: [0, 4, 0] } as const;
const base = { shape: cylinder({ radius: 2.2, height: 2.6 }), offset: [0, 1.3, 0] } as const;

defineMapObject("windmill", {
  category: "buildings",
  icon: { glyph: "✕", color: "#fbeed5" },
  help: "A tower mill.",
  fields: z.strictObject({ sails: angleField({ default: Math.PI / 6 }) }),
  build: () => ({ collider: [tower, base], approachPoint: [0, 0, 3] }),
  view: ({ fields }) => [
    { ...tower, color: "#fbeed5" },
    { ...base, color: STONE },
    { shape: cylinder({ radius: 2.45, height: 0.2 }), offset: [0, 2.7, 0], color: TIMBER },
    { shape: cone({ radius: 2.25, height: 2.4 }), offset: [0, 9.2, 0], color: "#c8553d" },
    block(TIMBER, [1.1, 2, 0.3], [0, 1, 2.1]),
    { ...block("#ffe2a0", [0.55, 0.8, 0.2], [0, 4.4, 1.75]), glow: true },
    block(TIMBER, [0.5, 0.5, 1.2], [0, HUB, 2.2]),
    times(4, (index) => {
      const angle = fields.sails + (index * Math.PI) / 2;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const at = (out: number, across: number) => [out * cos - across * sin, HUB + out * sin + across * cos] as const;
      return [
        bar(TIMBER, at(0, 0), at(4.7, 0), [0.16, 0.14], 2.6),
        bar("#fffaf0", at(1.1, 0.55), at(4.6, 0.55), [1, 0.04], 2.56),
        times(4, (rib) => bar(TIMBER, at(1.1 + rib * 1.16, 0), at(1.1 + rib * 1.16, 1.08), [0.06, 0.06], 2.6)),
      ];
    }),
  ],
});
