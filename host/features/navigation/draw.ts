import type { Vec3 } from "../../../sdk/vectors.ts";
import type { SeenLines } from "../../wire/dev.ts";
import type { Navmesh } from "./mesh/navmesh.ts";
import type { Polygon } from "./mesh/polygon.ts";
import type { Walker } from "./walkers/walker.ts";

const REACH_METRES = 36;
const MOST_NUMBERS = 6 * 4000;
const COLORS = { inner: "#1f7a45", wall: "#4dff88", way: "#ff4d4d" } as const;

/** The mesh near the eye, for the smallest size that each square has, and the ways of the walkers there. */
export function drawNavigation(mesh: Navmesh, walkers: Iterable<Walker>, eye: Vec3): SeenLines[] {
  const ends: Record<keyof typeof COLORS, number[]> = { inner: [], wall: [], way: [] };
  const isNear = (x: number, z: number) => Math.hypot(x - eye[0], z - eye[2]) < REACH_METRES;
  const add = (list: number[], ...numbers: number[]): void => {
    if (list.length < MOST_NUMBERS) list.push(...numbers.map((value) => Math.round(value * 100) / 100));
  };
  const addOutline = (polygon: Polygon): void => {
    for (const { ax, az, bx, bz, to, seam } of polygon.edges)
      add(to || seam ? ends.inner : ends.wall, ax, polygon.heightAt(ax, az), az, bx, polygon.heightAt(bx, bz), bz);
  };
  for (const { tiles, keptFor } of mesh.squares.values()) {
    const tile = tiles[keptFor.findIndex((mod) => mod !== undefined)];
    for (const polygon of tile?.polygons ?? []) if (isNear(polygon.x, polygon.z)) addOutline(polygon);
  }
  for (const { body, corners, next } of walkers) {
    let from = { x: body.x, y: body.feet, z: body.z };
    for (const corner of isNear(body.x, body.z) ? corners.slice(next) : []) {
      add(ends.way, from.x, from.y, from.z, corner.x, corner.y, corner.z);
      from = corner;
    }
  }
  return (["inner", "wall", "way"] as const).map((kind) => ({ color: COLORS[kind], ends: ends[kind] }));
}
