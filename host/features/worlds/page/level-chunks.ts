import { BufferAttribute, BufferGeometry, Color, Group, type Material, Mesh } from "three";
import type { ImageFrame } from "../../../content/ground/baked-level.ts";
import { exposedFaces } from "../../../content/ground/exposed-faces.ts";
import { LevelTerrain } from "../../../content/ground/level-terrain.ts";
import { type CellArea, chunkArea, type Face, meshFaces } from "../../../content/ground/terrain-faces.ts";
import { touches, type WorldRect } from "../../../content/ground/world-layout.ts";
import { CHUNK_CELLS, type LevelPicture } from "./level-picture.ts";
import type { PlacedTile } from "./placed-tile.ts";
import { TileMesh } from "./tile-mesh.ts";
import { gridKey, intersection, squaresUnder, tileProjector } from "./tile-projector.ts";
import { sheetOf } from "./tile-sheet.ts";

/** Faces overlap by this many metres, or the sky would show where a long face meets two short ones. */
const OVERLAP = 0.001;
/** Tile overlaps are found with a grid over the chunk, of at most this many squares a side. */
const MOST_SQUARES = 256;

export interface LevelMaterials {
  readonly plain: Material;
  /** By `sheetOf`. Undefined if the page does not have the image. */
  tiles(sheet: string): Material | undefined;
}

/** A square of a level, which is meshed only while it is in sight. */
export class LevelChunk {
  readonly area: WorldRect;
  /** Null until it is built. */
  group: Group | null = null;
  /** False until the chunk is built, and again when an overlapping level is loaded or unloaded. */
  isCurrent = false;
  animated: readonly TileMesh[] = [];
  readonly #picture: LevelPicture;
  readonly #cells: CellArea;

  constructor(picture: LevelPicture, cells: CellArea) {
    this.#picture = picture;
    this.#cells = cells;
    this.area = picture.terrain.areaOf(cells);
  }

  /** Whether another level can change how it looks. */
  isReachedBy({ reach }: LevelPicture): boolean {
    return touches(this.area, reach);
  }

  /** `loaded` are all the levels that the page has. */
  build(materials: LevelMaterials, loaded: readonly LevelPicture[]): Group {
    this.dispose();
    const { terrain } = this.#picture;
    const [x, z] = terrain.shape.area;
    const others = loaded.filter((other) => other !== this.#picture && this.isReachedBy(other));
    const beside = others.map((other) => other.terrain);
    const faces = localFaces(terrain, this.#cells, beside);
    const group = new Group();
    group.position.set(x, 0, z);
    const ground = new Mesh(plainGeometry(terrain, faces), materials.plain);
    group.add(Object.assign(ground, { castShadow: true, receiveShadow: true }));

    const local: WorldRect = [this.area[0] - x, this.area[1] - z, this.area[2] - x, this.area[3] - z];
    const projector = tileProjector(faces, local, terrain.shape.cellSize);
    const runs = runsOf(this.#picture.tilesOn(this.#cells, this.area, others), local);
    const meshes = runs.flatMap(({ sheet, tiles }, order) => {
      const material = materials.tiles(sheet);
      if (!material) return [];
      const mesh = new TileMesh(sheet, tiles, projector, material);
      return Object.assign(mesh, { receiveShadow: true, renderOrder: 1 + order / runs.length / 2 });
    });
    for (const mesh of meshes) group.add(mesh);
    this.animated = meshes.filter(({ isAnimated }) => isAnimated);
    this.group = group;
    this.isCurrent = true;
    return group;
  }

  dispose(): void {
    this.group?.removeFromParent();
    for (const mesh of this.group?.children ?? []) (mesh as Mesh).geometry.dispose();
    this.group = null;
    this.isCurrent = false;
    this.animated = [];
  }
}

export function chunksOf(picture: LevelPicture): LevelChunk[] {
  const { columns, rows } = picture.terrain.shape;
  const [across, down] = [Math.ceil(columns / CHUNK_CELLS), Math.ceil(rows / CHUNK_CELLS)];
  return Array.from(
    { length: across * down },
    (_, at) => new LevelChunk(picture, chunkArea(picture.terrain, CHUNK_CELLS, at % across, Math.floor(at / across))),
  );
}

/**
 * Groups tiles into runs, each a mesh of one sheet, drawn in order. A layer that mixes sheets would need a mesh per
 * tile, so a tile joins the first run of its sheet that comes after all the tiles that it covers.
 */
function runsOf(tiles: readonly PlacedTile[], chunk: WorldRect): { sheet: string; tiles: PlacedTile[] }[] {
  const runs: ReturnType<typeof runsOf> = [];
  const smallest = tiles.reduce((least, { area }) => Math.min(least, area[2] - area[0], area[3] - area[1]), Infinity);
  const side = Math.max(smallest, Math.max(chunk[2] - chunk[0], chunk[3] - chunk[1]) / MOST_SQUARES);
  const lastRunAt = new Map<number, number>();
  const sheets = new Map<readonly ImageFrame[], Set<string>>();
  for (const tile of tiles) {
    const [column, row, endColumn, endRow] = squaresUnder(intersection(tile.area, chunk), side);
    const squares: number[] = [];
    for (let down = row; down < endRow; down++)
      for (let across = column; across < endColumn; across++) squares.push(gridKey(across, down));
    const lowest = squares.reduce((most, square) => Math.max(most, lastRunAt.get(square) ?? 0), 0);
    let last = lowest;
    if (!sheets.has(tile.frames)) sheets.set(tile.frames, new Set(tile.frames.map(sheetOf)));
    for (const sheet of sheets.get(tile.frames) ?? []) {
      let index = lowest;
      while (index < runs.length && runs[index]?.sheet !== sheet) index++;
      if (!runs[index]?.tiles.push(tile)) runs.push({ sheet, tiles: [tile] });
      last = Math.max(last, index);
    }
    for (const square of squares) lastRunAt.set(square, last);
  }
  return runs;
}

/** The chunk's faces, relative to the level's minimum corner. Each face has a single surface. */
function localFaces({ shape, grid }: LevelTerrain, cells: CellArea, others: readonly LevelTerrain[]): Face[] {
  const [x, z] = shape.area;
  const moved = (area: WorldRect): WorldRect => [area[0] - x, area[1] - z, area[2] - x, area[3] - z];
  // Faces are merged by height, so each surface gets an invisibly different height.
  const surfaces = shape.surfaces.map((surface, index) => ({ ...surface, height: surface.height - index * 1e-9 }));
  const beside = others.map(
    (other) => new LevelTerrain({ ...other.shape, area: moved(other.shape.area) }, other.grid.cells),
  );
  return exposedFaces(new LevelTerrain({ ...shape, surfaces, area: moved(shape.area) }, grid.cells), cells, beside);
}

/** The cells in their surfaces' colours, which show where no tile covers them. */
function plainGeometry({ shape, grid }: LevelTerrain, faces: readonly Face[]): BufferGeometry {
  const { positions, indices } = meshFaces(faces, OVERLAP);
  const [normals, colors] = [new Float32Array(positions.length), new Float32Array(positions.length)];
  const color = new Color();
  for (const [index, { normal, column, row }] of faces.entries()) {
    color.setHex((shape.surfaces[(grid.cells[row * shape.columns + column] as number) - 1]?.color ?? 0) >>> 8);
    for (let corner = index * 4; corner < index * 4 + 4; corner++) {
      normals.set(normal, corner * 3);
      color.toArray(colors, corner * 3);
    }
  }
  return new BufferGeometry()
    .setIndex(new BufferAttribute(indices, 1))
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("normal", new BufferAttribute(normals, 3))
    .setAttribute("color", new BufferAttribute(colors, 3));
}
