// Where items lie on the plan, and what dragging does to them. All in metres, along x and z.
import type { Bounds } from "../../../formats/vectors.ts";
import type { PaletteKind } from "../../protocol.ts";
import { type Item, type MapValue, type Point, type Position, pointOf } from "./items.ts";

/** A corner is named by the signs of its x and z. */
export type Handle = "body" | "turn" | "start" | "end" | Point;

export const TURN_STEP = Math.PI / 12;
const CORNERS: readonly Point[] = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
];
/** The size that a click gives a new line or rectangle. */
const USUAL_LENGTH = 4;

/** Rounds to a multiple of `step`, or of a centimetre for a step of 0. */
function snapped(value: number, step: number): number {
  return tidy(Math.round(value / (step || 0.01)) * (step || 0.01));
}

/** A new entry's placement, after a drag between two points. A point faces the way that it was dragged. */
export function placementOf(kind: PaletteKind, from: Point, to: Point | null, step: number): MapValue {
  const position = snappedPoint(from, step);
  const far = to ? snappedPoint(to, step) : position;
  const [across, down] = [far[0] - position[0], far[1] - position[1]];
  const isClick = across === 0 && down === 0;
  if (kind.placement === "line") return { position, end: isClick ? [tidy(far[0] + USUAL_LENGTH), far[1]] : far };
  if (kind.placement === "point") {
    return { position, ...(kind.rotates && to && turned(Math.atan2(to[0] - from[0], to[1] - from[1]), step > 0)) };
  }
  if (isClick) return { position, size: [USUAL_LENGTH, USUAL_LENGTH] };
  return spanning(position, [across, down], 0, step, position);
}

/** The keys that change when a handle of `item`, as it was at the press, is dragged. */
export function dragged(item: Item, handle: Handle, from: Point, to: Point, step: number): MapValue {
  const [x, z] = pointOf(item.position);
  if (handle === "turn") return turned(Math.atan2(to[0] - x, to[1] - z), step > 0);
  if (handle === "start") return { position: movedTo(item.position, snappedPoint(to, step)) };
  if (handle === "end") return { end: movedTo(item.end ?? [], snappedPoint(to, step)) };
  // Snap the first corner, so that a rectangle which lies on the grid stays on it.
  const [anchorX, anchorZ] = isRectangle(item) && item.yaw === 0 ? cornerOf(item, [-1, -1]) : [x, z];
  if (handle === "body") {
    const [toX, toZ] = snappedPoint([anchorX + to[0] - from[0], anchorZ + to[1] - from[1]], step);
    return shifted(item, [toX - anchorX, toZ - anchorZ]);
  }
  const fixed = cornerOf(item, [-handle[0], -handle[1]]);
  const reach = rotated([to[0] - fixed[0], to[1] - fixed[1]], -item.yaw);
  return spanning(fixed, snappedPoint(reach, step), item.yaw, step, item.position);
}

export function shifted({ position, end }: Item, [across, down]: Point): MapValue {
  const moved = (old: Position) => movedTo(old, [pointOf(old)[0] + across, pointOf(old)[1] + down]);
  return { position: moved(position), ...(end && { end: moved(end) }) };
}

/** A yaw of 0 is left out. */
export function turned(yaw: number, snaps = true): MapValue {
  const angle = snaps ? Math.round(yaw / TURN_STEP) * TURN_STEP : yaw;
  return { yaw: tidy(Math.atan2(Math.sin(angle), Math.cos(angle))) || undefined };
}

/** An item's drag handles. `pixel` is the size of a pixel in metres. */
export function handlesOf(item: Item, bounds: Bounds | undefined, pixel: number): { handle: Handle; at: Point }[] {
  if (item.end) {
    return [
      { handle: "start", at: pointOf(item.position) },
      { handle: "end", at: pointOf(item.end) },
    ];
  }
  const corners = isRectangle(item) ? CORNERS.map((handle) => ({ handle, at: cornerOf(item, handle) })) : [];
  const front = Math.max(12 * pixel, boxOf(item, bounds)?.max[1] ?? 0) + 24 * pixel;
  return item.kind.rotates ? [...corners, { handle: "turn", at: toWorld(item, [0, front]) }] : corners;
}

/** The corners of the ground that it covers, where that is known. */
export function outlineOf(item: Item, bounds: Bounds | undefined): Point[] {
  const box = item.end ? undefined : boxOf(item, bounds);
  if (!box) return [];
  return CORNERS.map(([x, z]) => toWorld(item, [(x < 0 ? box.min : box.max)[0], (z < 0 ? box.min : box.max)[1]]));
}

/** The position of an item's icon. */
export function middleOf({ position, end = position }: Item): Point {
  const [[x, z], [endX, endZ]] = [pointOf(position), pointOf(end)];
  return [(x + endX) / 2, (z + endZ) / 2];
}

/** The nearest icon or line within `reach`, or else the smallest thing that covers the point. */
export function itemAt(
  items: Iterable<Item>,
  at: Point,
  reach: number,
  boundsOf: (item: Item) => Bounds | undefined,
): Item | undefined {
  let [best, least]: [Item | undefined, number] = [undefined, Infinity];
  for (const item of items) {
    const [x, z] = pointOf(item.position);
    const [localX, localZ] = rotated([at[0] - x, at[1] - z], -facingOf(item));
    const distance = Math.hypot(localX - Math.max(0, Math.min(lengthOf(item), localX)), localZ);
    const box = boxOf(item, boundsOf(item));
    const covers = box && localX >= box.min[0] && localX <= box.max[0] && localZ >= box.min[1] && localZ <= box.max[1];
    const area = covers ? (box.max[0] - box.min[0]) * (box.max[1] - box.min[1]) : Infinity;
    const cost = distance <= reach ? distance : reach + area;
    if (cost <= least && cost < Infinity) [best, least] = [item, cost];
  }
  return best;
}

/** Its yaw; for a line, the one that lays its own +x along it. */
export function facingOf({ position, end, yaw }: Item): number {
  return end ? Math.atan2(pointOf(position)[1] - pointOf(end)[1], pointOf(end)[0] - pointOf(position)[0]) : yaw;
}

export function lengthOf({ position, end = position }: Item): number {
  return Math.hypot(pointOf(end)[0] - pointOf(position)[0], pointOf(end)[1] - pointOf(position)[1]);
}

export function tidy(value: number): number {
  return Math.round(value * 1e4) / 1e4 + 0;
}

function spanning([x, z]: Point, reach: Point, yaw: number, step: number, old: Position): MapValue {
  const [width, depth] = reach.map((side) => side || step || 0.01) as [number, number];
  const [across, down] = rotated([width / 2, depth / 2], yaw);
  return { position: movedTo(old, [x + across, z + down]), size: [tidy(Math.abs(width)), tidy(Math.abs(depth))] };
}

function isRectangle({ kind, size }: Item): boolean {
  return kind.placement === "rectangle" && size !== undefined;
}

function boxOf(item: Item, bounds: Bounds | undefined): { min: Point; max: Point } | undefined {
  const [[width, depth], [across, , along]] = [pointOf(item.size ?? []), item.scale];
  if (isRectangle(item)) return { min: [-width / 2, -depth / 2], max: [width / 2, depth / 2] };
  const scaled = (corner: Position): Point => [pointOf(corner)[0] * across, pointOf(corner)[1] * along];
  return bounds && { min: scaled(bounds.min), max: scaled(bounds.max) };
}

function cornerOf(item: Item, [x, z]: Point): Point {
  const [width, depth] = pointOf(item.size ?? []);
  return toWorld(item, [(x * width) / 2, (z * depth) / 2]);
}

function toWorld({ position, yaw }: Item, local: Point): Point {
  const [[x, z], [across, down]] = [pointOf(position), rotated(local, yaw)];
  return [x + across, z + down];
}

/** A positive yaw turns +z towards +x. */
function rotated([x, z]: Point, yaw: number): Point {
  return [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
}

function snappedPoint([x, z]: Point, step: number): Point {
  return [snapped(x, step), snapped(z, step)];
}

/** Moves a position, keeping its height if it has one. */
function movedTo(old: Position, [x, z]: Point): Position {
  return [tidy(x), ...old.slice(1, -1), tidy(z)];
}
