import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapProperty } from "../levels/world-data.ts";
import type { Element } from "./element.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";

const MOST = {
  layers: LEVEL_LIMITS.layersPerLevel,
  tilesets: LEVEL_LIMITS.tilesetsPerLevel,
  cells: LEVEL_LIMITS.cellsPerLevel,
  objects: LEVEL_LIMITS.objectsPerLevel,
  chunks: TILED_LIMITS.chunksPerLevel,
  values: TILED_LIMITS.valuesPerLevel,
} as const;

/** Thrown to stop reading a map. The reason has already been reported. */
export class MapRefused extends Error {}

/** What one map has used of its limits. A small file can ask for much, by compression or by inheritance. */
export class MapBudget {
  readonly #used = { layers: 0, tilesets: 0, cells: 0, objects: 0, chunks: 0, values: 0 };

  spend(what: keyof typeof MOST, count: number, at: Element): void {
    this.#used[what] += count;
    if (this.#used[what] <= MOST[what]) return;
    const things = what === "values" ? "properties, points and other values, inherited ones included" : what;
    const message = `the map has more than ${MOST[what].toLocaleString("en-US")} ${things}`;
    at.report({ code: "level-too-large", message, hint: "split the map into several, in a .world file" });
    throw new MapRefused();
  }

  /** Counts a value, and all that is in it, against the limit. */
  spendOn(value: MapProperty, at: Element): void {
    this.spend("values", 1 + (typeof value === "string" ? value.length / TILED_LIMITS.charactersPerValue : 0), at);
    if (typeof value !== "object" || value === null) return;
    for (const [name, member] of Object.entries(value)) {
      this.spend("values", Math.floor(name.length / TILED_LIMITS.charactersPerValue), at);
      this.spendOn(member, at);
    }
  }
}

export function checkNesting(depth: number, what: "groups" | "properties", at: Element): void {
  if (depth <= LEVEL_LIMITS.nesting) return;
  const message = `${what} are nested more than ${LEVEL_LIMITS.nesting} deep`;
  const hint = what === "groups" ? "ungroup some layers" : "flatten them, and let no class have itself as a member";
  at.report({ code: "level-too-large", message, hint });
  throw new MapRefused();
}

/** What `read` gives, or undefined if it was refused. */
export async function unlessRefused<T>(read: () => Promise<T | undefined>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof MapRefused) return undefined;
    throw error;
  }
}
