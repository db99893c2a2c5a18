import { previewMap } from "../../../../host/features/maps/load/preview-map.ts";
import { createLoader } from "../../../../host/load/workshop/load-workshop.ts";
import { type Files, mod, workshopWith } from "../../../support/workshop.ts";

export const IMPORTS = `import { angleField, box, colorField, cone, cylinder, defineMapObject, Entity, findMapObject, linesField, MapObjectPlacement, prism, sphere } from "modyard/sdk"; import * as z from "zod/mini";`;

/** A point, a line, a rectangle, and a point that neither turns nor scales. */
export const STREET = `${IMPORTS}
export const lamppost = defineMapObject("lamppost", {
  category: "lights",
  icon: { glyph: "✦", color: "#ffb46b" },
  help: "Lights the street.",
  fields: z.strictObject({
    height: z._default(z.number().check(z.gte(2), z.lte(5)), 3.2),
    glow: colorField({ default: "#ffb46b" }),
  }),
  build: ({ fields }) => ({
    collider: { shape: box({ size: [0.2, fields.height, 0.2] }), offset: [0, fields.height / 2, 0] },
    traits: { interact: true },
    approachPoint: [0, 0, 1],
  }),
  view: ({ fields }) => [
    { shape: cylinder({ radius: 0.08, height: fields.height }), offset: [0, fields.height / 2, 0], color: "#2c2a30" },
    [{ shape: sphere({ radius: 0.2 }), offset: [0, fields.height, 0], color: fields.glow, glow: true }, false],
    { light: fields.glow, offset: [0, fields.height, 0] },
  ],
});
export const fence = defineMapObject("fence", {
  placement: MapObjectPlacement.Line,
  fields: z.strictObject({}),
  build: ({ placement: { length } }) => ({ collider: { shape: box({ size: [length, 1.5, 0.12] }), offset: [length / 2, 0.75, 0] } }),
});
export const bed = defineMapObject("flower-bed", {
  placement: MapObjectPlacement.Rectangle,
  build: ({ placement: { size } }) => ({
    bounds: { size: [size[0], 1, size[1]], offset: [0, 0.5, 0] },
    traits: { contact: true },
    approachPoint: null,
  }),
  view: () => [{ shape: cone({ radius: 0.1, height: 0.3 }), offset: [Math.random(), 0, 0] }],
});
defineMapObject("rock", { rotates: false, scales: false, build: () => ({ collider: { shape: sphere({ radius: 1 }) } }) });
`;

/** 20 by 20 cells of grass, with each prop on a line of its own from line 2 on. */
export function mapText(props: Record<string, unknown>, more: Record<string, unknown> = {}) {
  const head = JSON.stringify({ seed: 1, legend: { g: "grass" }, cells: Array(20).fill("g".repeat(20)), ...more });
  const lines = Object.entries(props).map(([key, prop]) => `${JSON.stringify(key)}: ${JSON.stringify(prop)}`);
  return `${head.slice(0, -1)}, "props": {\n${lines.join(",\n")}\n}}`;
}

/** The mod a:town, with the map "green". */
export function town(script: string | undefined, props = {}, manifest = "", more: Files = {}) {
  return mod("a:town", manifest, script, { "maps/green.json": mapText(props), ...more });
}

export async function preview(mods: Files[], request = {}) {
  const result = await previewMap({ workshop: workshopWith(...mods), map: "green", ...request }, createLoader());
  if (!("props" in result)) throw new Error(result.diagnostics.map(({ message }) => message).join("\n"));
  return { ...result, byKey: Object.fromEntries(result.props.map((prop) => [prop.key, prop])) };
}
