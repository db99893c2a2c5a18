import { Terrain } from "../../../content/terrain.ts";
import type { CellArea } from "../../../content/terrain-faces.ts";
import { JsonDocument, JsonNode } from "../../../formats/json-node.ts";
import type { BlockSet } from "../../../maps/map-file.ts";
import { readTerrain } from "../../../maps/read-terrain.ts";

/** A map's JSON. It is never changed: each edit makes another, which shares all that the edit left alone. */
export type MapValue = Readonly<Record<string, unknown>>;

export interface DraftListener {
  changed(): void;
  /** Cells of the same terrain have changed. */
  painted(area: CellArea): void;
}

const TERRAIN_KEYS = ["blockSet", "legend", "cells", "heights", "water", "cellSize", "levelHeight"];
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
  #committed: MapValue;
  readonly #past: MapValue[] = [];
  readonly #future: MapValue[] = [];

  constructor(map: MapValue, blockSets: readonly BlockSet[]) {
    this.blockSets = blockSets;
    this.#committed = map;
    this.set(map);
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
    this.set(map);
    if (map === this.#committed) return;
    this.#past.push(this.#committed);
    this.#committed = map;
    this.#future.length = 0;
    const fit = Math.floor(HISTORY.props / Object.keys(map.props ?? {}).length);
    this.#past.splice(0, this.#past.length - Math.min(HISTORY.most, Math.max(HISTORY.least, fit)));
    this.listener.changed();
  }

  /** Drops the step that is under way. */
  cancel(): void {
    this.set(this.#committed);
  }

  undo(): void {
    this.#travel(this.#past, this.#future);
  }

  redo(): void {
    this.#travel(this.#future, this.#past);
  }

  #travel(from: MapValue[], to: MapValue[]): void {
    this.commit();
    const map = from.pop();
    if (!map) return;
    to.push(this.#committed);
    this.#committed = map;
    this.set(map);
  }

  /** A terrain of the same measures is changed in place, so that the views draw only what differs. */
  #readTerrain(): void {
    const node = new JsonNode(new JsonDocument("", ""), [], this.map);
    const { terrain: next, legend } = readTerrain(node, this.blockSets);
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
    for (const layer of ["cells", "levels", "water"] as const) {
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
