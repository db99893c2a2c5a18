import type { BlockSet } from "../../../features/maps/file/map-file.ts";
import { TERRAIN_KEYS } from "../../../features/maps/file/read-terrain.ts";
import type { MapValue } from "../model/items.ts";
import { entriesOf, entryOf, GROUPS, numbersIn, type Point, pointOf, titleOf, withEntries } from "../model/items.ts";
import { centredStart, shiftOf, withItemsShifted } from "../model/resize.ts";
import { GroundVersion } from "./ground-version.ts";
import { mergeCells } from "./merge-cells.ts";
import { mergeFrames, type OccupiedCell } from "./merge-frames.ts";
import { mergeItems } from "./merge-items.ts";
import { type Conflict, isSame, mapVersions, mergeKeys, type Versions } from "./merge-values.ts";

/** The keys of the ground, which are merged as a whole. */
const GROUND_KEYS = [...TERRAIN_KEYS.filter((key) => key !== "cellSize" && key !== "levelHeight"), "scene"];

export interface Merge {
  readonly map: MapValue;
  readonly conflicts: readonly Conflict[];
  /** The merged map's offset from the file's map. See `Base.centreOffset`. */
  readonly centreOffset: Point;
}

/** A three-way merge of a map, by meaning. docs/map-builder.md gives the rules. `centreOffset` is the base's. */
export function mergeMaps(
  maps: Versions<MapValue>,
  blockSets: readonly BlockSet[],
  centreOffset: Point = [0, 0],
): Merge {
  const conflicts: Conflict[] = [];
  if (isSame(maps[0], maps[1])) return { map: maps[2], conflicts, centreOffset: [0, 0] };
  const isSetting = (key: string) => ![...GROUND_KEYS, ...GROUPS].includes(key);
  const settings = mergeKeys(
    mapVersions(maps, (map) => pick(map, isSetting)),
    "the map",
    conflicts,
  );
  const [base, mine, theirs] = mapVersions(maps, (map) => GroundVersion.read(map, blockSets));
  if (!base || !mine || !theirs) {
    const map = { ...settings, ...mergeWholeGround(maps, conflicts), ...mergeGroups(maps, conflicts) };
    return { map, conflicts, centreOffset: [0, 0] };
  }
  mine.align(base, centreOffset);
  if (theirs.alignByFit(base)) {
    const outcome = "The file added or cut cells at one side, which moves the ground. Your changes moved with it.";
    conflicts.push({ subject: "the map's middle", outcome });
  }
  return mergeOnCells([base, mine, theirs], settings, blockSets, conflicts);
}

/** Resizing may move the ground, so items are merged as they stand on the base's cells, and then follow those. */
function mergeOnCells(
  grounds: Versions<GroundVersion>,
  settings: MapValue,
  blockSets: readonly BlockSet[],
  conflicts: Conflict[],
): Merge {
  const [base, mine, theirs] = grounds;
  const { cellSize } = ((settings.cellSize === mine.map.cellSize && mine) || theirs).grid;
  const maps = mapVersions(grounds, ({ map, frame, grid }) => {
    const [across, down] = shiftOf(base.grid, frame, grid.cellSize);
    return withItemsShifted(map, [-across, -down]);
  });
  const items = mergeGroups(maps, conflicts);
  const occupied = findOccupiedCells(items, maps, grounds, cellSize);
  const frame = mergeFrames(grounds, occupied, conflicts);
  const ground = mergeCells({ grounds, frame, occupied, blockSets, cellSize }, conflicts);
  const placed = withItemsShifted(items, shiftOf(base.grid, frame, cellSize));
  const centreOffset: Point = [
    frame.left - theirs.frame.left - centredStart(theirs.frame.columns, frame.columns),
    frame.top - theirs.frame.top - centredStart(theirs.frame.rows, frame.rows),
  ];
  return { map: { ...settings, ...pick(ground, isGroundKey), ...placed }, conflicts, centreOffset };
}

function mergeGroups(maps: Versions<MapValue>, conflicts: Conflict[]): MapValue {
  return GROUPS.reduce<MapValue>((map, group) => {
    const entries = mergeItems(maps, group, conflicts);
    return entries.length > 0 || group in maps[2] ? withEntries(map, group, entries) : map;
  }, {});
}

/** For a glTF map, or cells that cannot be read. */
function mergeWholeGround(maps: Versions<MapValue>, conflicts: Conflict[]): MapValue {
  const [base, mine, theirs] = mapVersions(maps, (map) => pick(map, isGroundKey));
  if (isSame(mine, base) || isSame(mine, theirs)) return theirs;
  const outcome =
    "The file's cells cannot be read, so all of yours stand. To keep both, undo the merge, mend the file, and save again.";
  if (!isSame(theirs, base)) conflicts.push({ subject: "the ground", outcome });
  return mine;
}

/** The cells under the merged items, where each side that has the item there gave it ground. */
function findOccupiedCells(
  items: MapValue,
  [, myMap, theirMap]: Versions<MapValue>,
  [base, mine, theirs]: Versions<GroundVersion>,
  cellSize: number,
): OccupiedCell[] {
  const known = [myMap, theirMap].map((map) => new Set(positionsIn(map).map(({ position }) => String(position))));
  return positionsIn(items).flatMap(({ position, title }) => {
    const sides = [mine, theirs].filter((_, index) => known[index]?.has(String(position)));
    const [x, z] = pointOf(position);
    const [across, down] = [x / cellSize + base.grid.columns / 2, z / cellSize + base.grid.rows / 2];
    const occupied = sides.map((side) => {
      // The far edge belongs to the last cell.
      const { left, top, columns, rows } = side.frame;
      const column = across === left + columns ? across - 1 : Math.floor(across);
      return { column, row: down === top + rows ? down - 1 : Math.floor(down), side, title };
    });
    return occupied.every(({ side, column, row }) => side.at("cells", column, row)) ? occupied : [];
  });
}

function positionsIn(map: MapValue): { position: readonly number[]; title: string }[] {
  return GROUPS.flatMap((group) =>
    entriesOf(map, group).flatMap(([key, written]) =>
      ["position", "end"].flatMap((part) => {
        const position = numbersIn(entryOf(written)[part]);
        return position ? [{ position, title: titleOf(group, key) }] : [];
      }),
    ),
  );
}

function isGroundKey(key: string): boolean {
  return GROUND_KEYS.includes(key);
}

function pick(map: MapValue, isWanted: (key: string) => boolean): MapValue {
  return Object.fromEntries(Object.entries(map).filter(([key]) => isWanted(key)));
}
