import type { MapObjectField } from "../../../sdk/map-objects/controls.ts";
import { SHAPE_KEYS, SMALLEST_SIZE } from "../../../sdk/map-objects/shapes.ts";
import { rgbaHex } from "../../content/content.ts";
import { NEUTRAL_GREY } from "../../content/manifest/archetype-keys.ts";
import { DEFAULT_BEHAVIOUR } from "../../content/manifest/manifest.ts";
import type { MapPreview } from "../../features/maps/load/preview-map.ts";
import { MEASURES, SHAPE_FLAGS } from "../../features/maps/objects/plain-props.ts";
import type { PaletteKind } from "../protocol.ts";

const POINT = { placement: "point", snap: 0.5, rotates: true, scales: true } as const;
const GLYPHS = { box: "■", sphere: "●", capsule: "◗", cylinder: "▮" } as const;

/** All that a map can place as a prop: map objects by category, then shapes and archetypes. */
export function listKinds({ kinds, archetypes }: MapPreview): PaletteKind[] {
  const objects = kinds.map(
    ({ written, name, mod, site, hasView, ...traits }): PaletteKind => ({
      ...traits,
      kind: written,
      form: "object",
      aliases: [name],
    }),
  );
  const shapes = (["box", "sphere", "capsule", "cylinder"] as const).map(
    (kind): PaletteKind => ({
      ...{ ...POINT, kind, form: "shape", aliases: [], category: "shapes", help: `A plain ${kind}.` },
      icon: { glyph: GLYPHS[kind], color: hexOf(NEUTRAL_GREY) },
      fields: fieldsOfShape(kind),
    }),
  );
  const instances = archetypes.map(
    ({ written, name, form, isUnneeded }): PaletteKind => ({
      ...{ ...POINT, kind: written, form: "archetype", aliases: [name], category: "archetypes", fields: [] },
      icon: { glyph: "◆", color: form.kind === "shape" ? hexOf(form.color).slice(0, 7) : "#a5b4fc" },
      help: `An instance of ${name}.`,
      isUnneeded,
    }),
  );
  return [...objects, ...shapes, ...instances];
}

/** With alpha only where it is not opaque. */
export function hexOf(color: number): string {
  return rgbaHex(color).replace(/ff$/, "");
}

/** A box's `size` is not among them: the inspector has a row of its own for sizes. */
function fieldsOfShape(kind: keyof typeof GLYPHS): MapObjectField[] {
  const measures = SHAPE_KEYS[kind].flatMap((key): MapObjectField[] =>
    key === "size"
      ? []
      : [{ key, control: "number", default: MEASURES[key], min: SMALLEST_SIZE, integer: false, nullable: false }],
  );
  return [
    ...measures,
    { key: "color", control: "color", default: hexOf(NEUTRAL_GREY), nullable: false },
    ...SHAPE_FLAGS.map(
      (key): MapObjectField => ({ key, control: "toggle", default: DEFAULT_BEHAVIOUR[key], nullable: false }),
    ),
  ];
}
