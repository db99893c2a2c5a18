import { checkBoolean, checkColor, checkKeys, checkNumber, checkOneOf, checkText, describe } from "../checks.ts";
import { MapObjectPlacement, type MapObjectTraits } from "./declaration.ts";
import { BUILT_IN_KINDS } from "./shapes.ts";

const KIND = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;

export function checkKind(value: unknown): string {
  const kind = checkText(value, "a map object's kind", 64);
  if (!KIND.test(kind)) {
    const words = kind.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase();
    const corrected = words.match(/[a-z][a-z0-9]*/g)?.join("-") ?? "lamp-post";
    throw new TypeError(`the kind ${describe(kind)} is not lower-case words between hyphens; write "${corrected}"`);
  }
  if (!BUILT_IN_KINDS.includes(kind)) return kind;
  throw new TypeError(`the kind "${kind}" is built in; give the object another name, such as "my-${kind}"`);
}

/** Fills in the defaults. The loader runs it again on what comes out of the isolate. */
export function checkTraits(kind: string, options: Readonly<Record<string, unknown>>): MapObjectTraits {
  const placement = checkOneOf(options.placement ?? "point", "placement", Object.values(MapObjectPlacement));
  const rotates = checkBoolean(options.rotates ?? placement !== "line", "rotates");
  const scales = checkBoolean(options.scales ?? placement === "point", "scales");
  if (rotates && placement === "line") throw new TypeError("a line's two ends set its facing; remove rotates");
  if (scales && placement !== "point") throw new TypeError("only a point scales; remove scales");
  const icon = checkKeys(options.icon ?? { glyph: kind[0], color: "#a0a0a0" }, "icon", ["glyph", "color"]);
  const { glyph } = icon;
  if (typeof glyph !== "string" || glyph.length > 32 || !isGlyph(glyph)) {
    throw new TypeError(`icon.glyph must be one character, not ${describe(glyph)}; write one, such as "✦"`);
  }
  return {
    kind,
    category: checkText(options.category ?? "props", "category", 64),
    icon: { glyph, color: checkColor(icon.color) },
    help: checkText(options.help ?? "", "help", 500),
    placement,
    snap: checkNumber(options.snap ?? 0.5, "snap", 0, 1000),
    rotates,
    scales,
  };
}

/** One character as people see it: with its accents, a joined emoji, or a flag. Isolates have no `Intl.Segmenter`. */
function isGlyph(text: string): boolean {
  // As a constant, its Unicode classes would be a third of the time that this runtime takes to start in each isolate.
  return /^(\p{RI}{2}|[^\p{C}\p{M}\s][\p{M}\p{EMod}]*(\u200d\p{ExtPict}[\p{M}\p{EMod}]*)*)$/u.test(text);
}
