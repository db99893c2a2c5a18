import type { Json } from "../../../sdk/json.ts";
import type { Bounds } from "../../formats/vectors.ts";

/** A rectangle on the ground plane, in metres. It includes its low edges but not its high ones. */
export type WorldRect = readonly [minX: number, minZ: number, maxX: number, maxZ: number];

/** Where a level lies. This is all that a peer knows of one that is not loaded. */
export interface LevelOutline {
  readonly id: string;
  readonly area: WorldRect;
}

export interface LevelExtent {
  readonly area: WorldRect;
  /** Where the editor's (0, 0) lies, if not at the area's low corner: an infinite Tiled map grows every way from it. */
  readonly origin?: readonly [x: number, z: number];
}

export interface LevelEntry extends LevelOutline {
  readonly name: string;
  readonly neighbours: readonly string[];
  readonly fields: Readonly<Record<string, Json>>;
  /** The hash of its cells and objects, baked for the simulation. */
  readonly hash: string;
  /** Its cells and tiles, baked for peers. */
  readonly peerFile: { readonly hash: string; readonly size: number };
}

export interface WorldOutline<Level extends LevelOutline = LevelOutline> {
  readonly kind: "levels";
  readonly bounds: Bounds;
  readonly levels: readonly Level[];
}

/** The ground of a streamed map: where the levels are, without their contents. */
export interface WorldLayout extends WorldOutline<LevelEntry> {
  readonly loadRadius: number;
  readonly unloadRadius: number;
}

/** The id of the entity that a level's object becomes. */
export function objectId(level: string, object: string): string {
  return `${level}/${object}`;
}

/** The point that a level's contents are relative to. Editing the level does not move them against it. */
export function originOf({ area, origin }: LevelExtent): readonly [x: number, z: number] {
  return origin ?? [area[0], area[1]];
}

export function distanceTo([minX, minZ, maxX, maxZ]: WorldRect, x: number, z: number): number {
  const [dx, dz] = [Math.max(0, minX - x, x - maxX), Math.max(0, minZ - z, z - maxZ)];
  return Math.sqrt(dx * dx + dz * dz);
}

export function rectContains([minX, minZ, maxX, maxZ]: WorldRect, x: number, z: number): boolean {
  return x >= minX && x < maxX && z >= minZ && z < maxZ;
}

/** Whether two rectangles overlap or share an edge. */
export function touches(a: WorldRect, b: WorldRect): boolean {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

export function around(x: number, z: number, reach: number): WorldRect {
  return [x - reach, z - reach, x + reach, z + reach];
}
