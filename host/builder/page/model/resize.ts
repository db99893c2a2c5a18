import { GROUND_LEVEL, HOLE, type Terrain, type TerrainGrid } from "../../../content/ground/terrain.ts";
import type { MapProblem } from "../../protocol.ts";
import type { Draft } from "./draft.ts";
import {
  entriesOf,
  entryOf,
  GROUPS,
  type Item,
  type MapValue,
  numbersIn,
  type Point,
  pointOf,
  titleOf,
  withEntries,
} from "./items.ts";
import { LAYER_KEYS, LAYERS } from "./terrain-rows.ts";

type Size = Pick<TerrainGrid, "columns" | "rows">;

/** A rectangle of cells, counted from the first cell of some grid. It may reach beyond that grid. */
export interface CellRect extends Size {
  readonly left: number;
  readonly top: number;
}

/** The map with this many cells, cut or grown evenly about its middle. All that stands on it stays on its own cell. */
export function resized({ map, terrain, legend }: Draft, columns: number, rows: number): MapValue {
  const old = terrain?.grid;
  if (!old || (old.columns === columns && old.rows === rows)) return map;
  const frame = { left: centredStart(old.columns, columns), top: centredStart(old.rows, rows), columns, rows };
  return withItemsShifted(withFrame(map, legend, frame), shiftOf(old, frame, old.cellSize));
}

/** Odd cells go to alternate sides, so that many small steps end where one large step does. */
export function centredStart(from: number, to: number): number {
  return Math.floor(from / 2) - Math.floor(to / 2);
}

/** How far the ground moves when it is cut or grown to a frame, since a map is always centred on the origin. */
export function shiftOf(old: Size, { left, top, columns, rows }: CellRect, cellSize: number): Point {
  return [((old.columns - columns) / 2 - left) * cellSize, ((old.rows - rows) / 2 - top) * cellSize];
}

/** Cuts or grows the rows as they are written. New cells are dry ground of the first block. */
export function withFrame(map: MapValue, legend: ReadonlyMap<string, number>, frame: CellRect): MapValue {
  const characterOf = (value: number) => [...legend].find((entry) => entry[1] === value)?.[0];
  const blank = { cells: characterOf(1) ?? characterOf(HOLE), levels: String(GROUND_LEVEL), water: "." };
  const layers = LAYERS.flatMap((layer) => {
    const written = map[LAYER_KEYS[layer]];
    if (!Array.isArray(written)) return [];
    const rows = Array.from({ length: frame.rows }, (_, row) => {
      const old: string | number[] = written[frame.top + row] ?? "";
      const [cells, fill] = [[...old], typeof old === "string" ? blank[layer] : Number(blank[layer]) || 0];
      const next = Array.from({ length: frame.columns }, (_, column) => cells[frame.left + column] ?? fill);
      return typeof old === "string" ? next.join("") : next;
    });
    return [[LAYER_KEYS[layer], rows]];
  });
  return { ...map, ...Object.fromEntries(layers) };
}

export function withItemsShifted(map: MapValue, [across, down]: Point): MapValue {
  if (across === 0 && down === 0) return map;
  // Rounded, so that a shift there and back gives the number that was written.
  const add = (value: number, more: number) => (more === 0 ? value : Number((value + more).toFixed(9)) + 0);
  const moved = (written: unknown) => {
    const position = numbersIn(written);
    if (!position) return written;
    const [x, z] = pointOf(position);
    return [add(x, across), ...position.slice(1, -1), add(z, down)];
  };
  const shifted = (written: unknown) => {
    const entry = entryOf(written);
    if (entry !== written) return moved(written);
    const keys = ["position", "end"].filter((key) => key in entry);
    return { ...entry, ...Object.fromEntries(keys.map((key) => [key, moved(entry[key])])) };
  };
  return GROUPS.reduce((next, group) => {
    const entries = entriesOf(map, group).map(([key, written]) => [key, shifted(written)] as const);
    return entries.length > 0 ? withEntries(next, group, entries) : next;
  }, map);
}

/** Warns of items at a fixed height beyond the map's edge. That is allowed, but is often left by a resize. */
export function findOutside(items: Iterable<Item>, terrain: Terrain | null): MapProblem[] {
  return [...items].flatMap(({ id, group, key, position, end }): MapProblem[] => {
    if (![position, end].some((at) => at?.length === 3 && terrain?.cellAt(...pointOf(at)) === -1)) return [];
    const message = `the ${titleOf(group, key)} is held at a height beyond the map's edge`;
    const hint = "unless that is meant, move it, delete it, or make the map larger";
    return [{ severity: "warning", message, hint, item: id, at: null }];
  });
}
