import type { LayerBase, MapLayer } from "../levels/level-data.ts";
import { checkNesting, type MapBudget } from "./budget.ts";
import type { Element } from "./element.ts";

type LayerStyle = Pick<LayerBase, "visible" | "opacity" | "offset" | "tint">;

export interface FlatLayer {
  readonly element: Element;
  readonly kind: Exclude<MapLayer["kind"], "intGrid">;
  /** Includes the style of the groups around the layer. */
  readonly style: LayerStyle;
}

const KINDS: ReadonlyMap<string, FlatLayer["kind"]> = new Map([
  ["layer", "tiles"],
  ["tilelayer", "tiles"],
  ["objectgroup", "objects"],
  ["imagelayer", "image"],
]);

/** A map's layers in drawing order, out of their groups. */
export function flattenLayers(map: Element, budget: MapBudget): FlatLayer[] {
  const flat: FlatLayer[] = [];
  const visit = (group: Element, around: LayerStyle, depth: number) => {
    checkNesting(depth, "groups", group);
    for (const element of group.list("layers", "group", ...KINDS.keys())) {
      budget.spend("layers", 1, element);
      const kind = KINDS.get(element.tag);
      const style = readStyle(element, around);
      if (kind) flat.push({ element, kind, style });
      else if (element.tag === "group") visit(element, style, depth + 1);
      else element.refuse("type", '"tilelayer", "objectgroup", "imagelayer" or "group"');
    }
  };
  visit(map, { visible: true, opacity: 1, offset: { x: 0, y: 0 } }, 0);
  return flat;
}

function readStyle(layer: Element, around: LayerStyle): LayerStyle {
  // Before Tiled 0.15, an image layer's offset was its x and y.
  const shift = (axis: "x" | "y") =>
    layer.number(`offset${axis}`) ?? (layer.tag === "imagelayer" ? layer.number(axis) : 0) ?? 0;
  const tint = multiply(around.tint, layer.color("tintcolor"));
  return {
    visible: (layer.flag("visible") ?? true) && around.visible,
    opacity: around.opacity * Math.max(0, Math.min(1, layer.number("opacity") ?? 1)),
    offset: { x: around.offset.x + shift("x"), y: around.offset.y + shift("y") },
    ...(tint && { tint }),
  };
}

function multiply(first: string | undefined, second: string | undefined): string | undefined {
  if (!first || !second) return first ?? second;
  const channel = (color: string, at: number) => Number.parseInt(color.slice(at, at + 2) || "ff", 16);
  const channels = [1, 3, 5, 7].map((at) => Math.round((channel(first, at) * channel(second, at)) / 255));
  if (channels[3] === 255) channels.pop();
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}
