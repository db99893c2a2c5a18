import { HOLE } from "../../../content/ground/terrain.ts";
import type { BlockSet } from "../../../features/maps/file/map-file.ts";
import { MAP_LIMITS } from "../../../features/maps/file/map-limits.ts";
import { counted } from "../../../formats/wording.ts";
import type { MapValue } from "../model/items.ts";
import { type CellRect, withFrame } from "../model/resize.ts";
import { type GridLayer, LAYER_KEYS, LAYERS, shortestName, withLegendEntry, withRows } from "../model/terrain-rows.ts";
import { type CellValue, GroundVersion } from "./ground-version.ts";
import type { OccupiedCell } from "./merge-frames.ts";
import type { Conflict, Versions } from "./merge-values.ts";

const SUBJECTS = { cells: "blocks", levels: "heights", water: "water" } as const;

interface CellMerge {
  readonly grounds: Versions<GroundVersion>;
  readonly frame: CellRect;
  readonly occupied: readonly OccupiedCell[];
  readonly blockSets: readonly BlockSet[];
  readonly cellSize: number;
}

/** The file's map in the frame, with the page's changes painted into it, so that its legend and spelling stay. */
export function mergeCells(
  { grounds, frame, occupied, blockSets, cellSize }: CellMerge,
  conflicts: Conflict[],
): MapValue {
  const [base, mine, theirs] = grounds;
  const inTheirs = { ...frame, left: frame.left - theirs.frame.left, top: frame.top - theirs.frame.top };
  const result = GroundVersion.read(withFrame(theirs.map, theirs.legend, inTheirs), blockSets) as GroundVersion;
  result.frame = frame;
  const painter = new Painter(result);
  for (const layer of LAYERS) {
    // One number for all, such as a sea's level, holds for new cells too.
    const isUniform = typeof theirs.map[LAYER_KEYS[layer]] === "number";
    const conflicting: [x: number, z: number][] = [];
    for (let row = 0; row < frame.rows; row++) {
      for (let column = 0; column < frame.columns; column++) {
        const [across, down] = [frame.left + column, frame.top + row];
        const [ours, other] = [mine.at(layer, across, down), theirs.at(layer, across, down)];
        if (ours === undefined || ours === other) continue;
        const before = base.before(mine, layer, across, down);
        if (ours === before && (other !== undefined || isUniform)) continue;
        painter.paint(layer, across, down, ours);
        if (other === undefined || other === before) continue;
        conflicting.push([(column + 0.5 - frame.columns / 2) * cellSize, (row + 0.5 - frame.rows / 2) * cellSize]);
      }
    }
    if (conflicting.length > 0) conflicts.push(describe(layer, conflicting));
  }
  for (const { column, row, side, title } of occupied) {
    if (result.at("cells", column, row) !== null) continue;
    painter.paint("cells", column, row, side.at("cells", column, row) ?? null);
    const who = side === mine ? "You put it where the file" : "The file put it where you";
    conflicts.push({ subject: title, outcome: `${who} made a hole. The cell under it is kept.` });
  }
  for (const block of painter.unlisted) {
    const outcome = `The legend is full, so where you painted ${block} the file's blocks stand.`;
    conflicts.push({ subject: "the legend", outcome });
  }
  return painter.finish();
}

/** Paints into a version's grid, and gives its legend the blocks that it lacks. */
class Painter {
  /** The blocks that the legend had no room for. */
  readonly unlisted = new Set<string>();
  readonly #ground: GroundVersion;
  readonly #legend: Map<string, number>;
  readonly #values: Map<CellValue, number>;
  readonly #rows = { cells: new Set<number>(), levels: new Set<number>(), water: new Set<number>() };
  #map: MapValue;
  #blocks: number;

  constructor(ground: GroundVersion) {
    this.#ground = ground;
    this.#map = ground.map;
    this.#blocks = ground.grid.blocks.length;
    this.#legend = new Map(ground.legend);
    this.#values = new Map([...ground.legend.values()].reverse().map((value) => [ground.blocks[value] ?? null, value]));
  }

  paint(layer: GridLayer, column: number, row: number, meant: CellValue): void {
    const { grid, frame } = this.#ground;
    const value = typeof meant === "number" ? meant : (this.#values.get(meant) ?? this.#add(meant));
    const cell = (row - frame.top) * frame.columns + column - frame.left;
    if (value === undefined || grid[layer][cell] === value) return;
    grid[layer][cell] = value;
    this.#rows[layer].add(row - frame.top);
  }

  finish(): MapValue {
    const { grid } = this.#ground;
    const painted = LAYERS.filter((layer) => this.#rows[layer].size > 0);
    return painted.reduce((map, layer) => withRows(map, grid, this.#legend, layer, this.#rows[layer]), this.#map);
  }

  #add(block: string | null): number | undefined {
    if (block !== null && this.#blocks === MAP_LIMITS.blocks) return void this.unlisted.add(block);
    const { map, character } = withLegendEntry(this.#map, this.#legend, block && shortestName(this.#map, block));
    const value = block === null ? HOLE : ++this.#blocks;
    this.#map = map;
    this.#legend.set(character, value);
    this.#values.set(block, value);
    return value;
  }
}

function describe(layer: GridLayer, cells: readonly (readonly [x: number, z: number])[]): Conflict {
  const range = (axis: 0 | 1) => {
    const ends = [Math.min, Math.max].map((pick) => cells.map((cell) => cell[axis]).reduce((a, b) => pick(a, b)));
    return [...new Set(ends.map((end) => Number(end.toFixed(2))))].join(" to ");
  };
  const count = counted(cells.length, "cell");
  return { subject: `the ${SUBJECTS[layer]} of ${count}`, outcome: `Yours stands, at x ${range(0)}, z ${range(1)}.` };
}
