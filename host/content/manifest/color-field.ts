import { checkColor } from "../../../sdk/checks.ts";
import { type Field, refuse } from "../../formats/toml/fields.ts";
import type { Rgba } from "../content.ts";

const HEX = /^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/i;

export const color: Field<Rgba> = (node) => {
  const typed = typeof node.value === "string" ? node.value.trim() : "";
  if (HEX.test(typed)) return parseRgba(checkColor(typed));
  const hint = HEX.test(`#${typed}`)
    ? `write "#${typed}"`
    : 'write "#rgb" or "#rrggbb", such as "#26bfe6"; alpha may follow';
  return refuse(node, { code: "bad-color", expected: "a colour in hex", hint });
};

/** "#rrggbb" or "#rrggbbaa" as a number. */
export function parseRgba(hex: string): Rgba {
  return Number.parseInt(hex.slice(1).padEnd(8, "f"), 16);
}
