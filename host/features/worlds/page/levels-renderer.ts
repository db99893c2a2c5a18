import { Group, MeshLambertMaterial } from "three";
import type { BakedLevel, ImageFrame } from "../../../content/ground/baked-level.ts";
import { distanceTo } from "../../../content/ground/world-layout.ts";
import { chunksOf, type LevelChunk, type LevelMaterials } from "./level-chunks.ts";
import { LevelPicture } from "./level-picture.ts";
import { sheetOf, TileSheet } from "./tile-sheet.ts";

/** A frame may spend this long on meshing, or a third of the time since the last one where frames are slow anyway. */
const BUILD_MS = { least: 4, most: 400 } as const;
/** A chunk's meshes are freed this many metres beyond the range. */
const KEEP_METRES = 64;

interface SharedSheet {
  readonly sheet: TileSheet;
  /** The ids of the levels that draw from it. */
  readonly users: Set<string>;
}

/** Draws the loaded levels of a world. An image is freed with the last level that uses it. */
export class LevelsRenderer {
  readonly group = new Group();
  /** Chunks that are in range and not meshed yet, and images that are still being decoded. */
  waiting = 0;
  readonly #imageOf: (hash: string) => Blob;
  readonly #levels = new Map<string, { readonly picture: LevelPicture; readonly chunks: readonly LevelChunk[] }>();
  readonly #sheets = new Map<string, SharedSheet>();
  readonly #animated = new Set<LevelChunk>();
  readonly #materials: LevelMaterials = {
    // Offset in depth, so that tiles, and a floor that a mod lays flush with the ground, are drawn over it.
    plain: new MeshLambertMaterial({
      vertexColors: true,
      polygonOffset: true,
      polygonOffsetFactor: 2,
      polygonOffsetUnits: 4,
    }),
    tiles: (name) => this.#sheets.get(name)?.sheet.material,
  };
  #decoding = 0;
  #changed = false;
  #updatedAt = 0;

  /** `imageOf` may throw. */
  constructor(imageOf: (hash: string) => Blob) {
    this.#imageOf = imageOf;
  }

  /** Null takes the level away. */
  set(id: string, level: BakedLevel | null): void {
    const before = this.#levels.get(id);
    for (const chunk of before?.chunks ?? []) chunk.dispose();
    this.#levels.delete(id);
    const picture = level && new LevelPicture(level);
    const changes = [before?.picture ?? [], picture ?? []].flat();
    for (const { chunks } of this.#levels.values()) {
      for (const chunk of chunks) chunk.isCurrent &&= !changes.some((change) => chunk.isReachedBy(change));
    }
    if (picture) this.#levels.set(id, { picture, chunks: chunksOf(picture) });

    const used = new Map(level?.header.tiles?.pictures.flat().map((frame) => [sheetOf(frame), frame]));
    for (const [name, frame] of used) (this.#sheets.get(name) ?? this.#openSheet(frame)).users.add(id);
    for (const [name, { sheet, users }] of this.#sheets) {
      if (used.has(name) || !users.delete(id) || users.size > 0) continue;
      this.#sheets.delete(name);
      sheet.close();
    }
    this.#changed = true;
  }

  /** Call in each frame, with the viewer's place and how far they see. Returns whether the picture has changed. */
  update(x: number, z: number, range: number): boolean {
    const wanted: { chunk: LevelChunk; distance: number }[] = [];
    for (const { chunks } of this.#levels.values()) {
      for (const chunk of chunks) {
        const distance = distanceTo(chunk.area, x, z);
        if (!chunk.isCurrent && distance <= range) wanted.push({ chunk, distance });
        else if (chunk.group && distance > range + KEEP_METRES) chunk.dispose();
      }
    }
    const now = performance.now();
    const deadline = now + Math.min(BUILD_MS.most, Math.max(BUILD_MS.least, (now - this.#updatedAt) / 3));
    this.waiting = wanted.length + this.#decoding;
    for (const { chunk } of wanted.sort((a, b) => a.distance - b.distance)) {
      this.#build(chunk);
      this.waiting--;
      if (performance.now() > deadline) break;
    }
    this.#updatedAt = performance.now();
    let changed = this.#changed || wanted.length > 0;
    this.#changed = false;
    for (const chunk of this.#animated) {
      if (chunk.animated.length === 0) this.#animated.delete(chunk);
      for (const mesh of chunk.animated) changed = mesh.animate(now) || changed;
    }
    return changed;
  }

  #build(chunk: LevelChunk): void {
    // Sorted by id, so that two neighbours' tiles overlap the same way whichever was loaded first.
    const loaded = [...this.#levels].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { picture }]) => picture);
    this.group.add(chunk.build(this.#materials, loaded));
    if (chunk.animated.length > 0) this.#animated.add(chunk);
  }

  #openSheet(frame: ImageFrame): SharedSheet {
    const shared = { sheet: new TileSheet(), users: new Set<string>() };
    this.#sheets.set(sheetOf(frame), shared);
    void this.#paint(shared.sheet, frame);
    return shared;
  }

  async #paint(sheet: TileSheet, { image, transparent }: ImageFrame): Promise<void> {
    this.#decoding++;
    try {
      await sheet.paint(this.#imageOf(image), transparent);
    } catch (error) {
      // The surfaces' own colours stand in for an image that cannot be decoded.
      console.warn(`A tileset cannot be drawn: ${error}`);
    }
    this.#decoding--;
    this.#changed = true;
  }
}
