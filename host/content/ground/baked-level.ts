import { deflateSync, inflateSync } from "fflate";
import { type LevelShape, LevelTerrain } from "./level-terrain.ts";
import { WORLD_LIMITS } from "./world-limits.ts";

const FORMAT_VERSION = 1;
const HEAD_BYTES = 5;
const CELLS_PER_STRIP = 32_768;
const OBJECTS_PER_BATCH = 32;
const SUBPIXELS = 256;
/** The loader never writes a larger section, so a larger one is refused. */
const MOST_SECTION_BYTES = 64 * 2 ** 20;

export interface BakedObject {
  /** Within its level. */
  readonly id: string;
  /** In full, with a map object's variant. */
  readonly archetype: string;
  /** In the world. */
  readonly transform: readonly number[];
  /** Its fields, as JSON; null if it has none. */
  readonly data: string | null;
}

/** A part of an image. */
export interface ImageFrame {
  /** The image's hash. */
  readonly image: string;
  /** 0xRRGGBB: the colour of the image that is drawn as transparent. */
  readonly transparent?: number;
  /** In the image's pixels. */
  readonly source: readonly [x: number, y: number, width: number, height: number];
  /** How long the frame is shown, if it is part of an animation. */
  readonly milliseconds: number;
}

/** One way in which a level draws a tile, a tile object or an image layer. */
export interface TileStyle {
  /** An index into `pictures`. */
  readonly picture: number;
  /** In the level's pixels, after flipping. */
  readonly size: readonly [width: number, height: number];
  /** Bits of `TILE_FLIP`. */
  readonly flips: number;
  /** 0xRRGGBBAA. The picture's colours are multiplied by it. */
  readonly tint: number;
  /** Whether the picture is cut off at the level's border. Otherwise it is drawn over the next level too. */
  readonly clipped: boolean;
  /** Degrees clockwise, around its top-left corner. */
  readonly rotation?: number;
  /** For an image layer: how often the picture repeats along each axis. */
  readonly copies?: readonly [across: number, down: number];
}

/**
 * A level's tiles in drawing order. `xs` and `ys` hold each tile's top-left corner, in pixels from the low corner of
 * the level's area, and `stamped` holds its index into `stamps`.
 */
export interface LevelTiles {
  readonly pixelsPerMetre: number;
  /** Each is one frame, or the frames of an animation. */
  readonly pictures: readonly (readonly ImageFrame[])[];
  readonly stamps: readonly TileStyle[];
  /** Each layer has the tiles from the previous layer's `end` to its own. */
  readonly layers: readonly { readonly name: string; readonly end: number }[];
  readonly xs: ArrayLike<number>;
  readonly ys: ArrayLike<number>;
  readonly stamped: ArrayLike<number>;
}

interface LevelHeader extends LevelShape {
  readonly id: string;
  readonly name: string;
  readonly objects: number;
  readonly tiles: Omit<LevelTiles, "xs" | "ys" | "stamped"> | null;
  /** Each section's deflated and inflated length. */
  readonly sections: readonly (readonly [number, number])[];
}

interface LevelSection {
  readonly deflated: Uint8Array;
  readonly length: number;
}

/** A level's ground, ready to be baked with its objects or its tiles. */
export interface PackedGround extends LevelShape {
  readonly id: string;
  readonly name: string;
  readonly strips: readonly LevelSection[];
}

export function packCells(cells: Uint8Array): LevelSection[] {
  return inGroups(cells.length, CELLS_PER_STRIP).map(([start, end]) => pack(cells.subarray(start, end)));
}

export function bakeForSimulation(ground: PackedGround, objects: readonly BakedObject[]): Uint8Array {
  const batches = inGroups(objects.length, OBJECTS_PER_BATCH).map(([start, end]) =>
    pack(encodeJson(objects.slice(start, end))),
  );
  return bake(ground, { objects: objects.length, tiles: null }, batches);
}

export function bakeForPeers(ground: PackedGround, { xs, ys, stamped, ...tiles }: LevelTiles): Uint8Array {
  const count = xs.length;
  const columns = new Float64Array(count * 3);
  // Steps from one tile to the next repeat, and so deflate to almost nothing. Once rounded, they add up exactly.
  const rounded = (pixels = 0) => Math.round(pixels * SUBPIXELS) / SUBPIXELS;
  for (let tile = 0; tile < count; tile++) {
    columns[tile] = rounded(xs[tile]) - rounded(xs[tile - 1]);
    columns[count + tile] = rounded(ys[tile]) - rounded(ys[tile - 1]);
  }
  columns.set(stamped, count * 2);
  return bake(ground, { objects: 0, tiles }, [pack(new Uint8Array(columns.buffer))]);
}

/** Reads a baked level, a section at a time. */
export class BakedLevel {
  readonly bytes: Uint8Array;
  readonly header: LevelHeader;
  /** The terrain's cells are complete only once `isUnpacked`. */
  readonly terrain: LevelTerrain;
  readonly #starts: number[] = [];
  readonly #strips: number;
  #unpacked = 0;
  #batch: { readonly index: number; readonly objects: readonly BakedObject[] } | undefined;

  constructor(bytes: Uint8Array) {
    if (bytes[0] !== FORMAT_VERSION) throw new RangeError("a level is baked in a later format; update Modyard");
    let at = HEAD_BYTES + new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(1, true);
    const header = decodeJson<LevelHeader>(bytes.subarray(HEAD_BYTES, at));
    const cells = header.columns * header.rows;
    if (!(cells <= WORLD_LIMITS.cellsPerLevel && header.sections.every(([, whole]) => whole <= MOST_SECTION_BYTES)))
      throw new RangeError("a level is larger than any that a host bakes");
    for (const [length] of header.sections) {
      this.#starts.push(at);
      at += length;
    }
    this.bytes = bytes;
    this.header = header;
    this.terrain = new LevelTerrain(header, new Uint8Array(cells));
    this.#strips = Math.ceil(cells / CELLS_PER_STRIP);
  }

  get isUnpacked(): boolean {
    return this.#unpacked === this.#strips;
  }

  /** Unpacks the next strip of cells, and returns the number of cells in it. */
  unpackStrip(): number {
    const strip = this.#section(this.#unpacked);
    this.terrain.grid.cells.set(strip, this.#unpacked++ * CELLS_PER_STRIP);
    return strip.length;
  }

  unpack(): this {
    while (!this.isUnpacked) this.unpackStrip();
    return this;
  }

  /** One object by its index. Neighbouring indices are fast, because the last batch is cached. */
  object(position: number): BakedObject {
    const index = Math.floor(position / OBJECTS_PER_BATCH);
    if (this.#batch?.index !== index) this.#batch = { index, objects: decodeJson(this.#section(this.#strips + index)) };
    return this.#batch.objects[position % OBJECTS_PER_BATCH] as BakedObject;
  }

  readTiles(): LevelTiles {
    if (!this.header.tiles) throw new RangeError("a level that was baked for the simulation has no tiles");
    const columns = new Float64Array(this.#section(this.#strips).buffer);
    const count = columns.length / 3;
    const [xs, ys] = [columns.subarray(0, count), columns.subarray(count, count * 2)];
    for (let tile = 1; tile < count; tile++) {
      xs[tile] = (xs[tile] as number) + (xs[tile - 1] as number);
      ys[tile] = (ys[tile] as number) + (ys[tile - 1] as number);
    }
    return { ...this.header.tiles, xs, ys, stamped: columns.subarray(count * 2) };
  }

  #section(index: number): Uint8Array {
    const [length = 0, whole = 0] = this.header.sections[index] ?? [];
    const start = this.#starts[index] ?? 0;
    const out = new Uint8Array(whole);
    if (whole > 0) inflateSync(this.bytes.subarray(start, start + length), { out });
    return out;
  }
}

function bake(
  { strips, ...shape }: PackedGround,
  contents: Pick<LevelHeader, "objects" | "tiles">,
  rest: readonly LevelSection[],
): Uint8Array {
  const all = [...strips, ...rest];
  const sections = all.map(({ deflated, length }) => [deflated.length, length] as const);
  const header = encodeJson({ ...shape, ...contents, sections } satisfies LevelHeader);
  const parts = [header, ...all.map(({ deflated }) => deflated)];
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, HEAD_BYTES));
  bytes[0] = FORMAT_VERSION;
  new DataView(bytes.buffer).setUint32(1, header.length, true);
  let at = HEAD_BYTES;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

function pack(bytes: Uint8Array): LevelSection {
  return { deflated: deflateSync(bytes, { level: 3 }), length: bytes.length };
}

function inGroups(count: number, size: number): [start: number, end: number][] {
  return Array.from({ length: Math.ceil(count / size) }, (_, group) => [group * size, (group + 1) * size]);
}

function encodeJson(value: unknown): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(value));
}

function decodeJson<T>(bytes: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}
