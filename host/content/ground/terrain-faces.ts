import type { Bounds, Vec3 } from "../../formats/vectors.ts";
import type { Terrain } from "./terrain.ts";

/** A rectangle of cells. `endColumn` and `endRow` are exclusive. */
export interface CellArea {
  readonly column: number;
  readonly row: number;
  readonly endColumn: number;
  readonly endRow: number;
}

/** A vertical or horizontal rectangle, with the cells that it belongs to. */
export interface Face extends Bounds, CellArea {
  readonly normal: Vec3;
}

/** Columns of ground or water. Each function takes a cell's index, or -1 outside the map, and returns a y. */
interface Columns {
  /** -Infinity where the cell has no column. */
  top(cell: number): number;
  base(cell: number): number;
  /** The height up to which the cell hides its neighbours' sides. */
  cover(cell: number): number;
}

const UP: Vec3 = [0, 1, 0];
const SIDES: readonly Vec3[] = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 0, 1],
  [0, 0, -1],
];

/** The ground's tops and exposed sides within an area. Neighbours of one height are one face, whatever their blocks. */
export function groundFaces(terrain: Terrain, area: CellArea): Face[] {
  const top = groundTop(terrain);
  return facesOf(terrain, area, { top, base: () => terrain.bottom, cover: top });
}

/** The water's surface, and its sides where nothing holds it in. */
export function waterFaces(terrain: Terrain, area: CellArea): Face[] {
  const base = groundTop(terrain);
  const top = (cell: number) =>
    terrain.isWet(cell) ? terrain.waterYOf(terrain.grid.water[cell] as number) : -Infinity;
  return facesOf(terrain, area, { top, base, cover: (cell) => Math.max(top(cell), base(cell)) });
}

/** The area of a chunk of `side` by `side` cells. Those at the map's far edges are smaller. */
export function chunkArea({ grid }: Terrain, side: number, across: number, down: number): CellArea {
  const [column, row] = [across * side, down * side];
  return { column, row, endColumn: Math.min(grid.columns, column + side), endRow: Math.min(grid.rows, row + side) };
}

/** Four corners a face, anticlockwise from outside. Each face is made `overlap` metres larger on every side. */
export function meshFaces(faces: readonly Face[], overlap = 0): { positions: Float32Array; indices: Uint32Array } {
  const [positions, indices] = [new Float32Array(faces.length * 12), new Uint32Array(faces.length * 6)];
  for (const [index, { min, max, normal }] of faces.entries()) {
    const out = normal[0] ? 0 : normal[1] ? 1 : 2;
    const [u, v] = normal[out] > 0 ? [(out + 1) % 3, (out + 2) % 3] : [(out + 2) % 3, (out + 1) % 3];
    for (let corner = 0; corner < 4; corner++) {
      const at = index * 12 + corner * 3;
      positions[at + out] = min[out];
      positions[at + u] = corner === 1 || corner === 2 ? (max[u] as number) + overlap : (min[u] as number) - overlap;
      positions[at + v] = corner >= 2 ? (max[v] as number) + overlap : (min[v] as number) - overlap;
    }
    const first = index * 4;
    indices.set([first, first + 1, first + 2, first, first + 2, first + 3], index * 6);
  }
  return { positions, indices };
}

function groundTop(terrain: Terrain): (cell: number) => number {
  const { cells, levels } = terrain.grid;
  return (cell) => (cell >= 0 && cells[cell] ? terrain.yOf(levels[cell] as number) : -Infinity);
}

function facesOf(terrain: Terrain, area: CellArea, { top, base, cover }: Columns): Face[] {
  const faces: Face[] = [];
  const add = (normal: Vec3, cells: CellArea, low: number, high: number): void => {
    const { column, row, endColumn, endRow } = cells;
    const [x, , z] = normal;
    const min: Vec3 = [terrain.xOf(x > 0 ? endColumn : column), low, terrain.zOf(z > 0 ? endRow : row)];
    const max: Vec3 = [terrain.xOf(x < 0 ? column : endColumn), high, terrain.zOf(z < 0 ? row : endRow)];
    faces.push({ normal, min, max, column, row, endColumn, endRow });
  };
  const { columns, rows } = terrain.grid;
  const at = (column: number, row: number) =>
    column < 0 || row < 0 || column >= columns || row >= rows ? -1 : row * columns + column;
  const tops = sample(area, (column, row) => top(at(column, row)));
  merge(area, tops, tops, UP, add);
  for (const normal of SIDES) {
    const lows = sample(area, (column, row, index) => {
      const low = Math.max(base(at(column, row)), cover(at(column + normal[0], row + normal[2])));
      return low < (tops[index] as number) ? low : -Infinity;
    });
    merge(area, lows, tops, normal, add);
  }
  return faces;
}

function sample(area: CellArea, read: (column: number, row: number, index: number) => number): Float64Array {
  const values = new Float64Array((area.endColumn - area.column) * (area.endRow - area.row));
  for (let row = area.row, index = 0; row < area.endRow; row++) {
    for (let column = area.column; column < area.endColumn; column++, index++) values[index] = read(column, row, index);
  }
  return values;
}

/** Greedily joins cells whose faces have the same low and high and lie in one plane. A low of -Infinity is no face. */
function merge(
  area: CellArea,
  lows: Float64Array,
  highs: Float64Array,
  normal: Vec3,
  add: (normal: Vec3, cells: CellArea, low: number, high: number) => void,
): void {
  const width = area.endColumn - area.column;
  const done = new Uint8Array(lows.length);
  for (let first = 0; first < lows.length; first++) {
    const [low, high] = [lows[first] as number, highs[first] as number];
    if (done[first] || low === -Infinity) continue;
    const fits = (index: number) => !done[index] && lows[index] === low && highs[index] === high;
    const left = first % width;
    let [across, down] = [1, 1];
    while (!normal[0] && left + across < width && fits(first + across)) across++;
    for (let next = first + width; !normal[2] && next < lows.length; next += width, down++) {
      let fitting = 0;
      while (fitting < across && fits(next + fitting)) fitting++;
      if (fitting < across) break;
    }
    for (let line = 0; line < down; line++) done.fill(1, first + line * width, first + line * width + across);
    const [column, row] = [area.column + left, area.row + (first - left) / width];
    add(normal, { column, row, endColumn: column + across, endRow: row + down }, low, high);
  }
}
