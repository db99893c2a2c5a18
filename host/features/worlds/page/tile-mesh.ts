import { BufferAttribute, BufferGeometry, Color, type Material, Mesh } from "three";
import type { ImageFrame } from "../../../content/ground/baked-level.ts";
import type { PlacedTile } from "./placed-tile.ts";
import type { TileProjector } from "./tile-projector.ts";
import { sheetOf } from "./tile-sheet.ts";

const NOTHING = [0, 0, 0, 0] as const;

interface Animation {
  /** The first vertex of each tile that plays it, and the one after its last. */
  readonly ranges: [start: number, end: number][];
  /** When its present frame ends. */
  until: number;
}

/** Tiles of one sheet, in drawing order. A tile is hidden here while its animation's frame is in another sheet. */
export class TileMesh extends Mesh {
  readonly #sheet: string;
  readonly #animations = new Map<readonly ImageFrame[], Animation>();

  constructor(sheet: string, tiles: readonly PlacedTile[], project: TileProjector, material: Material) {
    super(new BufferGeometry(), material);
    this.#sheet = sheet;
    const projected = tiles.map((tile) => ({ tile, fragments: project(tile) }));
    let vertices = 0;
    for (const { fragments } of projected) for (const { points } of fragments) vertices += points.length;
    const attribute = (name: string, size: number) => {
      const values = new BufferAttribute(new Float32Array(vertices * size), size);
      this.geometry.setAttribute(name, values);
      return values;
    };
    const [positions, normals] = [attribute("position", 3), attribute("normal", 3)];
    const [places, sources, colors] = [attribute("place", 4), attribute("source", 4), attribute("color", 4)];
    const indices: number[] = [];
    const color = new Color();
    let at = 0;
    for (const { tile, fragments } of projected) {
      const { frames, stamp } = tile;
      const { r, g, b } = color.setHex(stamp.tint >>> 8);
      const [across, down] = stamp.copies ?? [1, 1];
      const [left, top, width, height] = this.#sourceOf(frames[0]);
      const start = at;
      for (const { points, normal, place } of fragments) {
        for (let corner = 2; corner < points.length; corner++) indices.push(at, at + corner - 1, at + corner);
        for (const point of points) {
          const position = place(point);
          const uv = tile.uvAt(point);
          positions.setXYZ(at, position[0], position[1], position[2]);
          normals.setXYZ(at, normal[0], normal[1], normal[2]);
          places.setXYZW(at, uv[0], uv[1], across, down);
          sources.setXYZW(at, left, top, width, height);
          colors.setXYZW(at++, r, g, b, (stamp.tint & 0xff) / 255);
        }
      }
      if (frames.length < 2 || at === start) continue;
      if (!this.#animations.has(frames)) this.#animations.set(frames, { ranges: [], until: -Infinity });
      this.#animations.get(frames)?.ranges.push([start, at]);
    }
    this.geometry.setIndex(indices);
  }

  get isAnimated(): boolean {
    return this.#animations.size > 0;
  }

  /** Shows the frames of this moment, so that all meshes keep in step. Returns whether any has changed. */
  animate(milliseconds: number): boolean {
    const sources = this.geometry.getAttribute("source") as BufferAttribute;
    const { version } = sources;
    for (const [frames, animation] of this.#animations) {
      if (milliseconds < animation.until) continue;
      const period = frames.reduce((sum, frame) => sum + frame.milliseconds, 0);
      animation.until = Math.floor(milliseconds / period) * period;
      const shown = frames.find((frame) => {
        animation.until += frame.milliseconds;
        return animation.until > milliseconds;
      });
      const source = this.#sourceOf(shown);
      for (const [start, end] of animation.ranges) for (let at = start; at < end; at++) sources.setXYZW(at, ...source);
      sources.needsUpdate = true;
    }
    return sources.version !== version;
  }

  #sourceOf(frame: ImageFrame | undefined): ImageFrame["source"] {
    return frame && sheetOf(frame) === this.#sheet ? frame.source : NOTHING;
  }
}
