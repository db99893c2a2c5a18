import { deflateSync, inflateSync } from "fflate";
import type { MapGround } from "../content/content.ts";
import type { TerrainGrid } from "../content/ground/terrain.ts";
import type { WorldOutline } from "../content/ground/world-layout.ts";

/** A terrain's cells are a file of their own, served by hash: `cells`, `levels` and `water` in a row, deflated. */
export interface TerrainListing extends Omit<TerrainGrid, "cells" | "levels" | "water"> {
  readonly kind: "terrain";
  readonly hash: string;
  readonly size: number;
}

/** The map's ground, as the catalog has it. */
export type GroundListing = Exclude<MapGround, { kind: "terrain" | "levels" }> | TerrainListing | WorldOutline;

export function packTerrain({ cells, levels, water }: TerrainGrid): Uint8Array {
  const layers = new Uint8Array(cells.length * 3);
  for (const [index, layer] of [cells, levels, water].entries()) layers.set(layer, index * cells.length);
  return deflateSync(layers, { level: 1 });
}

export function unpackTerrain(listing: TerrainListing, packed: Uint8Array): TerrainGrid {
  const { columns, rows, cellSize, levelHeight, blocks } = listing;
  const count = columns * rows;
  const layers = inflateSync(packed, { out: new Uint8Array(count * 3) });
  const layer = (index: number) => layers.subarray(index * count, (index + 1) * count);
  return { columns, rows, cellSize, levelHeight, blocks, cells: layer(0), levels: layer(1), water: layer(2) };
}
