import { HOLE, Terrain } from "../../../content/ground/terrain.ts";
import type { CellArea } from "../../../content/ground/terrain-faces.ts";
import { editMapText } from "../../../features/maps/file/edit-map-text.ts";
import type { BlockSet, MapVersion } from "../../../features/maps/file/map-file.ts";
import { MAP_LIMITS } from "../../../features/maps/file/map-limits.ts";
import { TERRAIN_KEYS } from "../../../features/maps/file/read-terrain.ts";
import type { MapValue, Point } from "./items.ts";
import { LAYERS, readGrid, shortestName, withLegendEntry } from "./terrain-rows.ts";

interface DraftListener {
  changed(): void;
  /** Cells of the same terrain have changed. */
  painted(area: CellArea): void;
}

/**
 * The version of the file that a run of undo steps is based on, and so the only one that they may overwrite. A save
 * updates it for all of them. Taking a change from disk begins another run, which Undo leaves again.
 */
export interface Base {
  map: MapValue;
  revision: string | null;
  /** The steps' middle minus this map's, in cells. Only a merge resizes a map other than about its middle. */
  centreOffset: Point;
  /** The run and the map that were merged to begin this one, until that merge is saved. */
  mergedFrom?: { readonly base: Base; readonly map: MapValue } | undefined;
}

/** Records a save. The steps from before a saved merge are marked too, or after an Undo they would be merged twice. */
export function markSaved(base: Base, map: MapValue, revision: string | null): void {
  const { mergedFrom } = base;
  Object.assign(base, { map, revision, centreOffset: [0, 0], mergedFrom: undefined });
  // Those steps keep their old revision, since they lack what was taken in from disk.
  if (mergedFrom) markSaved(mergedFrom.base, mergedFrom.map, mergedFrom.base.revision);
}

interface Step {
  readonly map: MapValue;
  readonly base: Base;
  /** An earlier text of the map, whose order and layout this step's text keeps. */
  readonly layout: string;
}

/** A step may hold a list of every prop, so a map with very many keeps fewer steps. */
const HISTORY = { most: 500, least: 20, props: 2_000_000 } as const;

/** The map being edited, with its history. All that is set between two commits is one step. */
export class Draft {
  map: MapValue = {};
  /** Null for a glTF map, and when the cells cannot be read. */
  terrain: Terrain | null = null;
  /** Each character's value in the grid's `cells`. */
  legend: ReadonlyMap<string, number> = new Map();
  readonly blockSets: readonly BlockSet[];
  listener: DraftListener = { changed() {}, painted() {} };
  #step: Step;
  readonly #past: Step[] = [];
  readonly #future: Step[] = [];
  #written: { readonly map: MapValue; readonly layout: string; readonly text: string } | undefined;

  constructor({ text, revision }: MapVersion, blockSets: readonly BlockSet[]) {
    const map: MapValue = JSON.parse(text);
    this.blockSets = blockSets;
    this.#step = { map, base: { map, revision, centreOffset: [0, 0] }, layout: text };
    this.set(map);
  }

  get base(): Base {
    return this.#step.base;
  }

  /** The map as Save would write it. */
  get text(): string {
    const [{ map }, { layout }] = [this, this.#step];
    if (this.#written?.map !== map || this.#written.layout !== layout) {
      this.#written = { map, layout, text: editMapText(layout, map) };
    }
    return this.#written.text;
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** With `isPainted`, the grid already says what `map` does. */
  set(map: MapValue, isPainted = false): void {
    if (map === this.map) return;
    const isStale = !isPainted && TERRAIN_KEYS.some((key) => map[key] !== this.map[key]);
    this.map = map;
    if (isStale) this.#readTerrain();
    this.listener.changed();
  }

  commit(map: MapValue = this.map): void {
    if (map === this.#step.map) this.set(map);
    else this.#push({ ...this.#step, map });
  }

  /** Commits a change and applies it to the text now, since a rename or a gap in a list is ambiguous later. */
  commitInPlace(map: MapValue): void {
    this.#push({ map, base: this.base, layout: editMapText(this.text, map) });
  }

  /** A step to a map that descends from another version of the file, whose text is `layout`. */
  rebase(map: MapValue, base: Base, layout: string): void {
    this.commit();
    this.#push({ map, base, layout });
  }

  /** Later steps keep the order and layout of the present text. */
  keepLayout(): void {
    this.commit();
    this.#step = { ...this.#step, layout: this.text };
  }

  /** Drops the step that is under way. */
  cancel(): void {
    this.set(this.#step.map);
  }

  undo(): void {
    this.#travel(this.#past, this.#future);
  }

  redo(): void {
    this.#travel(this.#future, this.#past);
  }

  #push(step: Step): void {
    this.#future.length = 0;
    this.#enter(step, this.#past);
    const fit = Math.floor(HISTORY.props / Object.keys(step.map.props ?? {}).length);
    this.#past.splice(0, this.#past.length - Math.min(HISTORY.most, Math.max(HISTORY.least, fit)));
  }

  #travel(from: Step[], to: Step[]): void {
    this.commit();
    const step = from.pop();
    if (step) this.#enter(step, to);
  }

  #enter(step: Step, left: Step[]): void {
    left.push(this.#step);
    this.#step = step;
    this.set(step.map);
    this.listener.changed();
  }

  /** A terrain of the same size is changed in place, so that the renderers redraw only what differs. */
  #readTerrain(): void {
    const { terrain: next, legend } = readGrid(this.map, this.blockSets);
    const old = this.terrain?.grid;
    this.legend = legend;
    const isAlike =
      old &&
      next &&
      (["columns", "rows", "cellSize", "levelHeight"] as const).every((key) => old[key] === next[key]) &&
      old.blocks.every(({ name }, index) => name === (next.blocks[index]?.name ?? name));
    if (!isAlike) {
      this.terrain = next && new Terrain(next);
      return;
    }
    const area = { column: old.columns, row: old.rows, endColumn: 0, endRow: 0 };
    for (const layer of LAYERS) {
      const [before, after] = [old[layer], next[layer]];
      for (let cell = 0; cell < after.length; cell++) {
        if (before[cell] !== after[cell]) include(area, cell % old.columns, Math.floor(cell / old.columns));
      }
    }
    Object.assign(old, next);
    if (area.endRow > 0) this.listener.painted(area);
  }
}

/** Grows an area to hold a cell. */
export function include(area: Record<keyof CellArea, number>, column: number, row: number): void {
  area.column = Math.min(area.column, column);
  area.row = Math.min(area.row, row);
  area.endColumn = Math.max(area.endColumn, column + 1);
  area.endRow = Math.max(area.endRow, row + 1);
}

/**
 * The value in the grid's `cells` of a block such as `greybox:grass`, or of a hole for null. The draft's legend gains it
 * if need be. Undefined when the legend is full.
 */
export function ensureBlock(draft: Draft, block: string | null): number | undefined {
  const find = () => {
    if (block === null) return [...draft.legend.values()].includes(HOLE) ? HOLE : undefined;
    return (draft.terrain?.grid.blocks.findIndex(({ name }) => name === block) ?? -1) + 1 || undefined;
  };
  if (find() !== undefined || (draft.terrain?.grid.blocks.length ?? 0) >= MAP_LIMITS.blocks) return find();
  const name = block && shortestName(draft.map, block);
  draft.set(withLegendEntry(draft.map, draft.legend, name).map);
  return find();
}
