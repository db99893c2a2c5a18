// The one part of the SDK that needs zod. The guest runtime starts in every isolate and must stay small, so it is built
// without this file, and the bundler puts this file into the scripts that name a helper.
import * as z from "zod/mini";
import { checkKeys, checkNumber } from "../checks.ts";
import type { ControlHint } from "./schema.ts";

const HEX = /^#(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/i;

/**
 * A colour in hex, which the inspector draws as a swatch.
 *
 * @example
 * const fields = z.strictObject({ glow: colorField({ default: "#ffb46b" }) });
 */
export function colorField(options: { default: string }): z.ZodMiniDefault<z.ZodMiniString<string>> {
  checkKeys(options, "colorField's options", ["default"]);
  const color = z.string().check(z.regex(HEX, 'a colour is written in hex, such as "#ffb46b"'));
  return withControl(z._default(color, options.default), { control: "color" });
}

/**
 * Radians, which the inspector draws as a dial that turns by `stepRadians`, 15 degrees unless set. With a `default` of
 * null, an entry may leave the angle to the object.
 *
 * @example
 * const fields = z.strictObject({ pitch: angleField({ default: null, minRadians: 0.3, maxRadians: 1 }) });
 */
export function angleField<Default extends number | null>(options: {
  default: Default;
  stepRadians?: number;
  minRadians?: number;
  maxRadians?: number;
}): z.ZodMiniDefault<z.ZodMiniType<null extends Default ? number | null : number>> {
  checkKeys(options, "angleField's options", ["default", "stepRadians", "minRadians", "maxRadians"]);
  const { minRadians, maxRadians } = options;
  const stepRadians = checkNumber(options.stepRadians ?? Math.PI / 12, "stepRadians", 1e-6, 2 * Math.PI);
  const angle = z
    .number()
    .check(
      ...(minRadians === undefined ? [] : [z.gte(checkNumber(minRadians, "minRadians", -Infinity, Infinity))]),
      ...(maxRadians === undefined
        ? []
        : [z.lte(checkNumber(maxRadians, "maxRadians", minRadians ?? -Infinity, Infinity))]),
    );
  const inner: z.ZodMiniType<number | null> = options.default === null ? z.nullable(angle) : angle;
  return withControl(z._default(inner, options.default), { control: "angle", stepRadians }) as never;
}

/**
 * Lines of text, such as a sign's, as a list. It is empty unless `default` says otherwise.
 *
 * @example
 * const fields = z.strictObject({ words: linesField() });
 */
export function linesField(
  options: { default?: readonly string[] } = {},
): z.ZodMiniDefault<z.ZodMiniArray<z.ZodMiniString<string>>> {
  checkKeys(options, "linesField's options", ["default"]);
  return withControl(z._default(z.array(z.string()), (options.default ?? []) as string[]), { control: "lines" });
}

/** Records the inspector's control in the schema's `def`, which zod copies when a check is added. */
function withControl<Schema extends z.ZodMiniType>(schema: Schema, modyard: ControlHint): Schema {
  Object.assign(schema._zod.def, { modyard });
  return schema;
}
