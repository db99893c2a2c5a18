import type { LevelTerrain } from "./level-terrain.ts";
import { type CellArea, type Face, groundFaces } from "./terrain-faces.ts";

/** In metres. A smaller difference is a rounding error. */
export const TINY = 1e-6;

/**
 * The tops and exposed sides of some of a level's cells. A side on the level's border stops at the ground of the level
 * `beside` it, because a buried side would show as a line and catch a box that slides past.
 */
export function exposedFaces(terrain: LevelTerrain, cells: CellArea, beside: readonly LevelTerrain[]): Face[] {
  return groundFaces(terrain, cells)
    .flatMap((face) => (isOnBorder(face, terrain.grid) ? exposedParts(face, beside) : face))
    .filter(({ min, max, normal }) => normal[1] > 0 || max[1] - min[1] > TINY);
}

function isOnBorder(face: Face, { columns, rows }: LevelTerrain["grid"]): boolean {
  const [x, , z] = face.normal;
  if (x !== 0) return x < 0 ? face.column === 0 : face.endColumn === columns;
  return z !== 0 && (z < 0 ? face.row === 0 : face.endRow === rows);
}

/** Splits a side wherever the neighbouring level's ground changes height. The two grids need not line up. */
function exposedParts(face: Face, beside: readonly LevelTerrain[]): Face[] {
  const { min, max, normal } = face;
  const along = normal[0] ? 2 : 0;
  const cuts = [min[along], max[along]];
  for (const { shape } of beside) {
    const [start, end] = [shape.area[along / 2], shape.area[along / 2 + 2]] as [number, number];
    const first = Math.max(0, Math.ceil((min[along] - start) / shape.cellSize));
    for (let cell = first; start + cell * shape.cellSize < Math.min(end, max[along]); cell++)
      cuts.push(start + cell * shape.cellSize);
    if (end > min[along] && end < max[along]) cuts.push(end);
  }
  cuts.sort((a, b) => a - b);
  const parts: { from: number; to: number; low: number }[] = [];
  for (const [index, to] of cuts.entries()) {
    const from = cuts[index - 1] ?? to;
    if (to - from < TINY) continue;
    const middle = (from + to) / 2;
    const [x, z] = along ? [min[0] + normal[0] * TINY, middle] : [middle, min[2] + normal[2] * TINY];
    const low = Math.max(min[1], ...beside.map((terrain) => terrain.heightAt(x, z) ?? -Infinity));
    const last = parts.at(-1);
    if (last?.low === low) last.to = to;
    else parts.push({ from, to, low });
  }
  return parts.map(({ from, to, low }) => ({
    ...face,
    min: along ? [min[0], low, from] : [from, low, min[2]],
    max: along ? [max[0], max[1], to] : [to, max[1], max[2]],
  }));
}
