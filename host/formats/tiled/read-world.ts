import { stemOf } from "../levels/level-files.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { ParseContext } from "../levels/parse-context.ts";
import type { MapLevel } from "../levels/world-data.ts";
import { expectKind, parseDocument, reporterFor } from "./documents.ts";
import type { Element } from "./element.ts";
import { findNeighbours } from "./find-neighbours.ts";
import { outlineMap } from "./read-map.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";
import { listWorldEntries, type WorldEntry } from "./world-entries.ts";

/** Where the maps of a world are, and the way to open each. */
export interface Layout {
  readonly levels: readonly MapLevel[];
  open(level: MapLevel, parsing: ParseContext): Promise<Element | undefined>;
}

/** A .world file. It opens only the maps whose size the file does not give. */
export async function readTiledWorld(world: Element): Promise<Layout | undefined> {
  const { path, parsing: opening } = world.document;
  const entries = await listWorldEntries(world);
  if (opening.hasErrors) return undefined;
  if (entries.length === 0) return world.refuse("maps", "a list of at least one map", "add a map to it in Tiled");
  const tooMany = (most: number, what: string, hint: string) => {
    const message = `the world has more than ${most.toLocaleString("en-US")} ${what}`;
    return world.report({ code: "level-too-large", message, hint });
  };
  const { levelsPerProject } = LEVEL_LIMITS;
  if (entries.length > levelsPerProject) return tooMany(levelsPerProject, "maps", "split it into several worlds");

  const open = async ({ id, element, key }: WorldEntry, parsing: ParseContext) => {
    const blame = reporterFor("map", id, (fault) => parsing.report(element.diagnose(fault, key)));
    const source = await parsing.text(parsing.files.resolve(id, path), blame);
    return source && expectKind(parseDocument(source, parsing), "map");
  };
  const placed: Pick<MapLevel, "id" | "bounds" | "origin">[] = [];
  for (const entry of entries) {
    const { id, x, y, width, height } = entry;
    if (width > 0 && height > 0) {
      placed.push({ id, bounds: { x, y, width, height } });
      continue;
    }
    const map = await open(entry, opening);
    if (!map) return undefined;
    const { bounds } = outlineMap(map, new Map());
    const isShifted = bounds.x !== 0 || bounds.y !== 0;
    placed.push({
      id,
      bounds: { ...bounds, x: x + bounds.x, y: y + bounds.y },
      ...(isShifted && { origin: { x, y } }),
    });
  }

  const neighbours = findNeighbours(placed);
  if (!neighbours) return tooMany(TILED_LIMITS.touchingPairs, "pairs of maps that touch", "move the maps apart");
  return {
    levels: placed.map((level, index) => ({
      ...level,
      name: stemOf(level.id),
      index,
      external: true,
      neighbours: neighbours[index] ?? [],
      properties: {},
    })),
    async open({ index }, parsing) {
      const entry = entries[index];
      return entry && open(entry, parsing);
    },
  };
}
