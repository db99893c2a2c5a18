import type { MapGeometry } from "../levels/level-data.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapPoint } from "../levels/world-data.ts";
import { type Element, toNumber } from "./element.ts";
import type { PropertyReader } from "./properties.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";
import { findRange, flipsOf, GID_MASK, type GidRange, hasTile, reportUnknownTile } from "./tilesets.ts";
import { XmlElement } from "./xml-element.ts";

/** The attributes that an object or a template sets itself. An undefined one is inherited. */
export type ObjectAttributes = ReturnType<typeof readAttributes>;

/** `ranges` is how the object's own file numbers tiles. As in Tiled, empty text and a size of 0 override nothing. */
export function readAttributes(object: Element, ranges: readonly GidRange[], reader: PropertyReader) {
  return {
    name: object.text("name") || undefined,
    type: object.className(),
    width: object.number("width") || undefined,
    height: object.number("height") || undefined,
    rotation: object.number("rotation"),
    visible: object.flag("visible"),
    opacity: object.number("opacity"),
    shape: readShape(object),
    tile: readTile(object, ranges),
    properties: reader.own(object),
  };
}

function readTile(object: Element, ranges: readonly GidRange[]) {
  // Some versions of Tiled wrote a flipped tile's id as a signed number.
  const gid = object.whole("gid", -(2 ** 31), 2 ** 32 - 1) ?? 0;
  const id = gid & GID_MASK;
  if (id === 0) return undefined;
  const range = findRange(ranges, id);
  if (!range) return reportUnknownTile(object, "gid", id, range);
  if (range.read && !hasTile(range.read.tileset, id - range.first)) reportUnknownTile(object, "gid", id, range);
  return { range, id: id - range.first, flips: flipsOf(gid) };
}

function readShape(object: Element): Exclude<MapGeometry, { kind: "tile" }> | undefined {
  const isXml = object.syntax === "xml";
  for (const kind of ["polygon", "polyline"] as const) {
    if (!isXml && object.has(kind)) return { kind, points: object.list(kind).map(readPoint) };
    const outline = isXml && object.child(kind);
    if (outline) return { kind, points: splitPoints(outline) };
  }
  for (const kind of ["ellipse", "capsule", "point"] as const) {
    if (isXml ? object.child(kind) : object.flag(kind)) return { kind };
  }
  const label = object.child("text");
  return label && { kind: "text", text: label instanceof XmlElement ? label.content : (label.text("text") ?? "") };
}

function readPoint(point: Element): MapPoint {
  return { x: point.number("x") ?? 0, y: point.number("y") ?? 0 };
}

function splitPoints(outline: Element): MapPoint[] {
  const points: MapPoint[] = [];
  for (const [pair] of (outline.text("points") ?? "").matchAll(/\S+/g)) {
    const [x = Number.NaN, y = Number.NaN, more] = pair.split(",", 3).map(toNumber);
    const isValid = more === undefined && Math.max(Math.abs(x), Math.abs(y)) <= LEVEL_LIMITS.largestCoordinate;
    if (!isValid) return outline.refuse("points", 'pairs of numbers, as in "0,0 16,8.5"') ?? [];
    // The caller refuses a map with this many.
    if (points.push({ x, y }) > TILED_LIMITS.valuesPerLevel) break;
  }
  return points;
}
