import { countWhile } from "../binary-search.ts";
import { TILE_FLIP, type Tileset } from "../levels/level-data.ts";
import { openNamed } from "./documents.ts";
import type { Element } from "./element.ts";
import type { Grid } from "./grid.ts";
import { type ReadTileset, readTileset, type TilesetContext } from "./read-tileset.ts";

/** The top four bits of a global tile id say how the tile is turned. */
export const GID_MASK = 0x0fff_ffff;

/** The global ids from `first` up to `end` are tiles of the level's tileset number `index`. */
export interface GidRange {
  readonly first: number;
  readonly end: number;
  readonly index: number;
  /** Undefined when it could not be read, which has been reported. */
  readonly read: ReadTileset | undefined;
}

/** The tilesets of one level: its map's, then those that only its templates use. */
export class Tilesets {
  readonly list: Tileset[] = [];
  readonly #byPath = new Map<string, Pick<GidRange, "index" | "read">>();
  readonly #context: TilesetContext;

  constructor(context: TilesetContext) {
    this.#context = context;
  }

  /** Reads the tilesets that a map or a template lists. Each of those files numbers the tiles in its own way. */
  async add(entries: readonly Element[], owner: "map" | "template"): Promise<GidRange[]> {
    const starts: Omit<GidRange, "end">[] = [];
    for (const entry of entries) {
      const first = entry.neededWhole("firstgid", 1, GID_MASK) ?? 1;
      const { path: from, parsing } = entry.document;
      const written = entry.text("source");
      const path = written ? parsing.files.resolve(written, from) : undefined;
      const known = path === undefined ? undefined : this.#byPath.get(path);
      if (known && owner === "template") {
        starts.push({ ...known, first });
        continue;
      }
      this.#context.budget.spend("tilesets", 1, entry);
      const element = known ? undefined : written ? await openNamed(entry, "source", "tileset") : entry;
      const read = element ? await readTileset(element, this.#context) : known?.read;
      const index = this.list.length;
      if (read) this.list.push(owner === "map" ? { ...read.tileset, firstGid: first } : read.tileset);
      if (path !== undefined && !known) this.#byPath.set(path, { index, read });
      starts.push({ first, index, read });
    }
    starts.sort((a, b) => a.first - b.first);
    return starts.map((start, at) => ({ ...start, end: starts[at + 1]?.first ?? GID_MASK + 1 }));
  }
}

/** `id` is a global id without its flip bits. */
export function findRange(ranges: readonly GidRange[], id: number): GidRange | undefined {
  return ranges[countWhile(ranges, ({ first }) => first <= id) - 1];
}

/** A global id's flags as bits of `TILE_FLIP`. */
export function flipsOf(gid: number): number {
  return (
    (gid & 0x8000_0000 ? TILE_FLIP.horizontal : 0) |
    (gid & 0x4000_0000 ? TILE_FLIP.vertical : 0) |
    (gid & 0x2000_0000 ? TILE_FLIP.diagonal : 0) |
    (gid & 0x1000_0000 ? TILE_FLIP.hexagonal120 : 0)
  );
}

/** A collection of images can have gaps in its ids. An old file may not say how many tiles an image has. */
export function hasTile({ image, tileCount, tiles }: Tileset, tile: number): boolean {
  return image ? tile < tileCount || tileCount === 0 : tile < tileCount || tiles.has(tile);
}

/** Tiled opens a map whose tileset has lost a tile, so that is a warning; a tile of no tileset is an error. */
export function reportUnknownTile(at: Element, key: string, id: number, range: GidRange | undefined): undefined {
  const message = `the tile ${id} is ${range ? "not in its tileset" : "in no tileset"}`;
  const hint = "erase it in Tiled, or restore the tileset that it came from";
  return at.report({ severity: range ? "warning" : "error", code: "unknown-tile", message, hint }, key);
}

/** What the readers of one map's layers share. */
export interface MapContext extends TilesetContext {
  readonly grid: Grid;
  readonly tilesets: Tilesets;
  /** How the map itself numbers tiles. */
  readonly ranges: readonly GidRange[];
}
