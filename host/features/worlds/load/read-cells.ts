import type { LevelShape, Surface } from "../../../content/ground/level-terrain.ts";
import { WORLD_LIMITS } from "../../../content/ground/world-limits.ts";
import { parseRgba } from "../../../content/manifest/color-field.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import type { IntGridLayer, LevelData, TileLayer } from "../../../formats/levels/level-data.ts";
import type { DeclaredWorld, SurfaceRule } from "../declare.ts";

const PLAIN = 0x8a8a8aff;

type CellLayer = IntGridLayer | TileLayer;

interface LevelCells extends Pick<LevelShape, "columns" | "rows" | "cellSize" | "surfaces"> {
  readonly cells: Uint8Array;
}

/** Lays the layers that a world's rules name over each other, in one grid that is as fine as the finest of them. */
export function readLevelCells(level: LevelData, world: DeclaredWorld): LevelCells | Fault {
  const { bounds } = level;
  const ruled = world.rules.flatMap((rule) => layersNamed(level, rule.layer.value).map((layer) => ({ rule, layer })));
  const pixels = cellPixels(
    ruled.map(({ layer }) => layer),
    world.pixelsPerMetre,
  );
  const [columns, rows] = [Math.ceil(bounds.width / pixels), Math.ceil(bounds.height / pixels)];
  const cellSize = pixels / world.pixelsPerMetre;
  if (cellSize < WORLD_LIMITS.cellSize.least) {
    const message = `its cells are ${cellSize} m wide, and the least is ${WORLD_LIMITS.cellSize.least} m`;
    return { code: "bad-scale", message, hint: "lower pixels_per_metre in mod.toml" };
  }
  if (columns * rows > WORLD_LIMITS.cellsPerLevel) {
    const message = `it has ${columns * rows} cells, and the limit is ${WORLD_LIMITS.cellsPerLevel}`;
    return { code: "map-too-large", message, hint: "split it into several levels" };
  }

  const surfaces: Surface[] = world.isAllGround ? [{ name: "ground", height: 0, color: rgba(level.background) }] : [];
  const cells = new Uint8Array(columns * rows).fill(surfaces.length);
  for (const { rule, layer } of ruled) {
    const known = new Map<number, number>();
    // A cell of the grid goes with the layer's cell that its middle is in. An offset of just half a cell moves
    // nothing, or it would open a row of holes along the level's border.
    const edge = (cell: number, size: number, from: number) => Math.max(0, Math.round((cell * size + from) / pixels));
    const whole = (offset: number) => Math.sign(offset) * Math.ceil(Math.abs(offset) / pixels - 0.5) * pixels;
    const [left, top] = [whole(layer.offset.x) - bounds.x, whole(layer.offset.y) - bounds.y];
    visitCells(layer, (column, row, key) => {
      if (!known.has(key)) known.set(key, indexIn(surfaces, surfaceOf(level, layer, rule, key)));
      const surface = known.get(key);
      if (!surface) return;
      const [start, end] = [column, column + 1].map((at) => Math.min(columns, edge(at, layer.cellWidth, left)));
      const last = Math.min(rows, edge(row + 1, layer.cellHeight, top));
      for (let line = edge(row, layer.cellHeight, top); line < last; line++)
        cells.fill(surface, line * columns + (start as number), line * columns + (end as number));
    });
  }
  if (surfaces.length <= WORLD_LIMITS.surfaces) return { columns, rows, cellSize, surfaces, cells };
  const message = `it has ${surfaces.length} kinds of ground and wall, and the limit is ${WORLD_LIMITS.surfaces}`;
  return { code: "map-too-large", message, hint: "use fewer values or tile classes in its layers" };
}

/** The names by which a rule can pick a layer's cells. */
export function valueNamesOf({ tilesets }: LevelData, layer: CellLayer): string[] {
  if (layer.kind === "intGrid") return layer.values.flatMap(({ name, group }) => [name ?? [], group ?? []].flat());
  return tilesets.flatMap(({ tiles }) => [...tiles.values()].flatMap(({ kind }) => kind ?? []));
}

/** The layers that a rule's name means. An IntGrid layer takes precedence over the auto-tiles that share its name. */
export function layersNamed({ layers }: LevelData, name: string): CellLayer[] {
  const named = layers.filter((layer) => layer.name === name);
  const grids = named.filter((layer) => layer.kind === "intGrid");
  return grids.length > 0 ? grids : named.filter((layer) => layer.kind === "tiles");
}

/** "#rrggbb" or "#rrggbbaa" as 0xRRGGBBAA. */
export function rgba(color: string | null | undefined, otherwise = PLAIN): number {
  return color ? parseRgba(color) : otherwise;
}

function cellPixels(layers: readonly CellLayer[], pixelsPerMetre: number): number {
  const widest = WORLD_LIMITS.cellSize.most * pixelsPerMetre;
  const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));
  const common = layers
    .flatMap(({ cellWidth, cellHeight }) => [cellWidth, cellHeight].map(Math.round))
    .reduce(divisor, 0);
  return common === 0 ? widest : common / Math.ceil(common / widest);
}

/** `key` is an IntGrid's value, or a tile's id and its tileset's index together. */
function visitCells(layer: CellLayer, visit: (column: number, row: number, key: number) => void): void {
  if (layer.kind === "intGrid") {
    for (let cell = 0; cell < layer.cells.length; cell++) {
      const value = layer.cells[cell];
      if (value) visit(cell % layer.width, Math.floor(cell / layer.width), value);
    }
    return;
  }
  const { columns, rows, tilesets, tiles } = layer;
  for (let at = 0; at < tiles.length; at++)
    visit(columns[at] as number, rows[at] as number, (tilesets[at] as number) * 2 ** 32 + (tiles[at] as number));
}

/** The surface of a cell with this `key`, or null if the rule does not pick it. */
function surfaceOf(level: LevelData, layer: CellLayer, rule: SurfaceRule, key: number): Surface | null {
  const value = layer.kind === "intGrid" ? layer.values.find((each) => each.value === key) : undefined;
  const id = layer.kind === "intGrid" ? key : key % 2 ** 32;
  const name = layer.kind === "intGrid" ? value?.name : level.tilesets[Math.floor(key / 2 ** 32)]?.tiles.get(id)?.kind;
  if (rule.values?.every(({ value: wanted }) => wanted !== id && wanted !== name && wanted !== value?.group))
    return null;
  return { name: name ?? layer.name, height: rule.height, color: rule.color ?? rgba(value?.color) };
}

/** The cell value for a surface. A new surface is added to `surfaces`. */
function indexIn(surfaces: Surface[], surface: Surface | null): number {
  if (!surface) return 0;
  if (surfaces.length > WORLD_LIMITS.surfaces) return surfaces.length;
  const { name, height, color } = surface;
  const found = surfaces.findIndex((each) => each.name === name && each.height === height && each.color === color);
  return found + 1 || surfaces.push(surface);
}
