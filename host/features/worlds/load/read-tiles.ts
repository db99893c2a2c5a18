import type { ImageFrame, LevelTiles, TileStyle } from "../../../content/ground/baked-level.ts";
import { WORLD_LIMITS } from "../../../content/ground/world-limits.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import type {
  ImageLayer,
  LevelData,
  MapImage,
  MapLayer,
  MapObject,
  ObjectLayer,
  TileLayer,
} from "../../../formats/levels/level-data.ts";
import type { MapBounds } from "../../../formats/levels/world-data.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { hasTile } from "../../../formats/tiled/tilesets.ts";
import { rgba } from "./read-cells.ts";
import { drawnBox, levelPointOf, sourceOf } from "./tile-geometry.ts";

const WHITE = 0xffffffff;

interface TileOptions {
  readonly pixelsPerMetre: number;
  /** Whether tiles end at the level's border, as they do in LDtk. */
  readonly clipped: boolean;
  /** An image's hash, or undefined if it cannot be sent to peers. */
  hashOf(image: MapImage): string | undefined;
  /** Whether the object becomes an entity, a spawn point or a marker, so that its tile is not drawn. */
  isIcon(object: MapObject): boolean;
}

/** What a level's visible layers draw: their tiles, tile objects and images. */
export function readTiles(level: LevelData, options: TileOptions): LevelTiles | Fault {
  const layers = level.layers.filter(({ visible }) => visible);
  const count = layers.reduce((sum, layer) => sum + (layer.kind === "tiles" ? layer.tiles.length : 0), 0);
  if (count > WORLD_LIMITS.tilesPerLevel) {
    const message = `it has ${count} tiles, and the limit is ${WORLD_LIMITS.tilesPerLevel}`;
    return { code: "map-too-large", message, hint: "split it into several levels" };
  }
  const reader = new TileReader(level, options);
  for (const layer of layers) reader.add(layer);
  return reader.tiles;
}

class TileReader {
  readonly tiles;
  readonly #level: LevelData;
  readonly #options: TileOptions;
  /** By tileset and tile: an index into `pictures`, or null for a tile that cannot be drawn. */
  readonly #pictures = new Map<string, number | null>();
  /** Indices into `stamps`, by the stamp's JSON. */
  readonly #stamps = new Map<string, number>();

  constructor(level: LevelData, options: TileOptions) {
    this.#level = level;
    this.#options = options;
    this.tiles = {
      pixelsPerMetre: options.pixelsPerMetre,
      pictures: [] as ImageFrame[][],
      stamps: [] as TileStyle[],
      layers: [] as { name: string; end: number }[],
      xs: [] as number[],
      ys: [] as number[],
      stamped: [] as number[],
    };
  }

  add(layer: MapLayer): void {
    if (layer.kind === "intGrid") return;
    if (layer.kind === "tiles") this.#addTiles(layer);
    else if (layer.kind === "objects") this.#addObjects(layer);
    else this.#addImage(layer);
    this.tiles.layers.push({ name: layer.name, end: this.tiles.xs.length });
  }

  #addTiles(layer: TileLayer): void {
    const { cellWidth, cellHeight, offset } = layer;
    // A cache of stamps by tileset, then by tile, flips and alpha. `x` and `y` are from the cell's bottom-left corner.
    const known = new Map<number, Map<number, { stamp: number; x: number; y: number } | null>>();
    const read = (set: number, tile: number, flips: number, tint: number) => {
      const [tileset, picture] = [this.#level.tilesets[set], this.#pictureOf(set, tile)];
      if (!tileset || picture === null) return null;
      const box = tileset.renderSize ? { width: cellWidth, height: cellHeight } : sourceOf(tileset, tile);
      const { x, y, width, height } = drawnBox(tileset, tile, flips, box);
      const stamp = this.#stampOf({ picture, size: [width, height], flips, tint, clipped: this.#options.clipped });
      return { stamp, x, y: y - box.height };
    };
    const color = rgba(layer.tint, WHITE);
    for (let at = 0; at < layer.tiles.length; at++) {
      const [set, tile, flips] = [layer.tilesets[at], layer.tiles[at], layer.flips[at]] as [number, number, number];
      const tint = faded(color, layer.opacity * (layer.opacities?.[at] ?? 1));
      const key = (tile * 16 + flips) * 256 + (tint & 0xff);
      const ofSet = known.get(set) ?? new Map();
      if (!ofSet.has(key)) known.set(set, ofSet.set(key, read(set, tile, flips, tint)));
      const drawn = known.get(set)?.get(key);
      if (!drawn) continue;
      const x = (layer.columns[at] as number) * cellWidth + (layer.shifts?.[at * 2] ?? 0);
      const y = ((layer.rows[at] as number) + 1) * cellHeight + (layer.shifts?.[at * 2 + 1] ?? 0);
      this.#put(drawn.stamp, x + drawn.x + offset.x, y + drawn.y + offset.y);
    }
  }

  #addObjects(layer: ObjectLayer): void {
    const pivotY = ({ y, pivot, height }: MapObject) => y + pivot.y * height;
    const objects = layer.objects.filter((object) => object.kind === "tile");
    if (layer.drawOrder !== "index") objects.sort((a, b) => pivotY(a) - pivotY(b));
    for (const object of objects) {
      const tileset = this.#level.tilesets[object.tileset];
      if (!tileset || !object.visible || this.#options.isIcon(object)) continue;
      const { tile, flips, rotation } = object;
      const picture = this.#pictureOf(object.tileset, tile);
      const { x, y, width, height } = drawnBox(tileset, tile, flips, object);
      if (picture === null || !(width > 0 && height > 0)) continue;
      const tint = faded(rgba(layer.tint, WHITE), layer.opacity * (object.opacity ?? 1));
      const stamp = this.#stampOf({ picture, size: [width, height], flips, tint, clipped: false, rotation });
      this.#put(stamp, ...levelPointOf(object, x, y));
    }
  }

  #addImage({ image, region, scale = { x: 1, y: 1 }, offset, repeatX, repeatY, tint, opacity }: ImageLayer): void {
    if (!image) return;
    const source = region ?? { x: 0, y: 0, width: image.width, height: image.height };
    const [width, height] = [source.width * scale.x, source.height * scale.y];
    const frame = width > 0 && height > 0 && this.#frameOf(image, source, 0);
    if (!frame) return;
    const cover = (start: number, size: number, from: number, length: number): [start: number, copies: number] => {
      const first = start + Math.floor((from - start) / size) * size;
      return [first, Math.ceil((from + length - first) / size)];
    };
    const { bounds } = this.#level;
    const [x, across] = repeatX ? cover(offset.x, width, bounds.x, bounds.width) : [offset.x, 1];
    const [y, down] = repeatY ? cover(offset.y, height, bounds.y, bounds.height) : [offset.y, 1];
    const stamp = this.#stampOf({
      picture: this.tiles.pictures.push([frame]) - 1,
      size: [width * across, height * down],
      flips: 0,
      tint: faded(rgba(tint, WHITE), opacity),
      // A backdrop is often larger than its level, and would cover the next one.
      clipped: true,
      copies: [across, down],
    });
    this.#put(stamp, x, y);
  }

  #put(stamp: number, x: number, y: number): void {
    this.tiles.xs.push(x - this.#level.bounds.x);
    this.tiles.ys.push(y - this.#level.bounds.y);
    this.tiles.stamped.push(stamp);
  }

  #stampOf(stamp: TileStyle): number {
    return getOrCreate(this.#stamps, JSON.stringify(stamp), () => this.tiles.stamps.push(stamp) - 1);
  }

  #pictureOf(set: number, tile: number): number | null {
    const tileset = this.#level.tilesets[set];
    if (!tileset) return null;
    return getOrCreate(this.#pictures, `${set} ${tile}`, () => {
      const animation = tileset.tiles.get(tile)?.animation ?? [{ tile, milliseconds: 0 }];
      // Tiled stops for good at a frame that has no duration.
      const last = animation.find(({ milliseconds }) => milliseconds === 0);
      const frames = (last ? [last] : animation).flatMap(({ tile: shown, milliseconds }) => {
        const source = sourceOf(tileset, shown);
        return (hasTile(tileset, shown) && source.image && this.#frameOf(source.image, source, milliseconds)) || [];
      });
      return frames.length > 0 ? this.tiles.pictures.push(frames) - 1 : null;
    });
  }

  #frameOf(file: MapImage, { x, y, width, height }: MapBounds, milliseconds: number): ImageFrame | undefined {
    const image = file.missing || !(width > 0 && height > 0) ? undefined : this.#options.hashOf(file);
    if (!image) return undefined;
    const transparent = file.transparent && { transparent: rgba(file.transparent) >>> 8 };
    return { image, ...transparent, source: [x, y, width, height], milliseconds };
  }
}

function faded(color: number, opacity: number): number {
  return color - (color & 0xff) + Math.round((color & 0xff) * Math.max(0, Math.min(1, opacity)));
}
