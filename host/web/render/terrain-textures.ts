import { DataTexture, SRGBColorSpace } from "three";
import type { Terrain } from "../../content/ground/terrain.ts";
import type { CellArea } from "../../content/ground/terrain-faces.ts";

/** In the order of a mask's bits: the four sides, then the four corners. The shaders agree. */
const NEIGHBOURS = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
] as const;

/** A texel for each cell of a chunk. With them one face can span many cells, and still show each. */
interface CellTextures {
  /** The block's colour; in alpha, which neighbours are higher. */
  readonly ground: DataTexture;
  /** Which sides drop away; the water's level; its depth in twentieths of a metre; which neighbours are dry. */
  readonly details: DataTexture;
}

export function cellTextures(terrain: Terrain, { column, row, endColumn, endRow }: CellArea): CellTextures {
  const { columns, rows, cells, levels, water, blocks, levelHeight } = terrain.grid;
  const [width, height] = [endColumn - column, endRow - row];
  const [ground, details] = [new Uint8Array(width * height * 4), new Uint8Array(width * height * 4)];
  for (let texel = 0; texel < width * height; texel++) {
    const [x, z] = [column + (texel % width), row + Math.floor(texel / width)];
    const cell = z * columns + x;
    const level = levels[cell] as number;
    let [higher, lower, dry] = [0, 0, 0];
    for (let bit = 0; bit < NEIGHBOURS.length; bit++) {
      const [dx, dz] = NEIGHBOURS[bit] as readonly [number, number];
      const other = x + dx < 0 || z + dz < 0 || x + dx >= columns || z + dz >= rows ? -1 : cell + dz * columns + dx;
      const otherLevel = other >= 0 && cells[other] ? (levels[other] as number) : -1;
      if (otherLevel > level) higher |= 1 << bit;
      if (otherLevel < level && bit < 4) lower |= 1 << bit;
      if (otherLevel >= (water[cell] as number)) dry |= 1 << bit;
    }
    const color = blocks[(cells[cell] as number) - 1]?.color ?? 0;
    const wet = terrain.isWet(cell) ? (water[cell] as number) : 0;
    const depth = Math.min(255, Math.max(0, wet - level) * levelHeight * 20);
    ground.set([color >>> 24, color >>> 16, color >>> 8, higher], texel * 4);
    details.set([lower, wet, depth, dry], texel * 4);
  }
  const textureOf = (texels: Uint8Array) =>
    Object.assign(new DataTexture(texels, width, height), { needsUpdate: true });
  return { ground: Object.assign(textureOf(ground), { colorSpace: SRGBColorSpace }), details: textureOf(details) };
}
