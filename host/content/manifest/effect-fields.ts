import * as z from "zod/mini";
import { LIGHT_KINDS, LIGHT_RANGES, MAX_EFFECT_OFFSET } from "../../../sdk/effect-settings.ts";
import type { Vec3 } from "../../../sdk/vectors.ts";
import { type Field, field, numberIn, oneOf } from "../../formats/toml/fields.ts";
import { table } from "../../formats/toml/read-table.ts";
import { rgbaHex } from "../content.ts";
import { color } from "./color-field.ts";

const part = z.number().check(z.gte(-MAX_EFFECT_OFFSET), z.lte(MAX_EFFECT_OFFSET));
const vector = z.tuple([part, part, part]);
const expected = `three numbers within ±${MAX_EFFECT_OFFSET}`;

export const offset: Field<Vec3> = field(vector, { expected, hint: "write one such as [0, 1.5, 0]" });

export const direction: Field<Vec3> = field(vector.check(z.refine((parts) => parts.some((each) => each !== 0))), {
  expected: `${expected}, not all 0`,
  hint: "write one such as [0, 1, 0]",
});

/** A colour as scripts have it. */
export const hexColor: Field<string> = (node) => {
  const rgba = color(node);
  return rgba === undefined ? undefined : rgbaHex(rgba).replace(/ff$/, "");
};

export const light = table({
  what: "a light",
  fields: {
    kind: oneOf(LIGHT_KINDS),
    color: hexColor,
    intensity: numberIn(...LIGHT_RANGES.intensity),
    range: numberIn(...LIGHT_RANGES.range),
    offset,
    direction,
    angle: numberIn(...LIGHT_RANGES.angle),
  },
  mistakes: { type: 'did you mean "kind"?', distance: 'did you mean "range"?', position: 'did you mean "offset"?' },
});
