import type { ImageFrame, LevelTiles, TileStyle } from "../../../content/ground/baked-level.ts";
import type { WorldRect } from "../../../content/ground/world-layout.ts";
import { TILE_FLIP } from "../../../formats/levels/level-data.ts";

export type GroundPoint = readonly [x: number, z: number];

/** One of a level's tiles on the ground plane, in metres. */
export class PlacedTile {
  readonly stamp: TileStyle;
  readonly frames: readonly ImageFrame[];
  /** Anticlockwise from above, from its top-left corner. */
  readonly corners: readonly [GroundPoint, GroundPoint, GroundPoint, GroundPoint];
  readonly area: WorldRect;

  /** The level's low corner is at `[fromX, fromZ]`. */
  constructor(
    { xs, ys, stamped, stamps, pictures, pixelsPerMetre }: LevelTiles,
    tile: number,
    [fromX, fromZ]: GroundPoint,
  ) {
    this.stamp = stamps[stamped[tile] as number] as TileStyle;
    const { picture, size, rotation = 0 } = this.stamp;
    this.frames = pictures[picture] ?? [];
    const [cos, sin] = [Math.cos((rotation * Math.PI) / 180), Math.sin((rotation * Math.PI) / 180)];
    const at = (across: number, down: number): GroundPoint => [
      fromX + ((xs[tile] as number) + across * cos - down * sin) / pixelsPerMetre,
      fromZ + ((ys[tile] as number) + across * sin + down * cos) / pixelsPerMetre,
    ];
    const [a, b, c, d] = [at(0, 0), at(0, size[1]), at(size[0], size[1]), at(size[0], 0)];
    this.corners = [a, b, c, d];
    this.area = [
      Math.min(a[0], b[0], c[0], d[0]),
      Math.min(a[1], b[1], c[1], d[1]),
      Math.max(a[0], b[0], c[0], d[0]),
      Math.max(a[1], b[1], c[1], d[1]),
    ];
  }

  /** The part of it that lies within an area, as a convex polygon. */
  within(area: WorldRect): readonly GroundPoint[] {
    let polygon: readonly GroundPoint[] = this.corners;
    for (const [side, limit] of area.entries()) {
      const [axis, sign] = [side % 2, side < 2 ? 1 : -1];
      if (((this.area[side] as number) - limit) * sign >= 0) continue;
      const depth = (point: GroundPoint) => ((point[axis] as number) - limit) * sign;
      polygon = polygon.flatMap((point, index, all): GroundPoint[] => {
        const next = all[(index + 1) % all.length] as GroundPoint;
        const kept = depth(point) >= 0 ? [point] : [];
        if (depth(point) * depth(next) >= 0) return kept;
        const share = depth(point) / (depth(point) - depth(next));
        return [...kept, [point[0] + (next[0] - point[0]) * share, point[1] + (next[1] - point[1]) * share]];
      });
    }
    return polygon;
  }

  /** The texture coordinates at a point: from 0 to 1, and beyond where the picture repeats. */
  uvAt([x, z]: GroundPoint): GroundPoint {
    const [origin, below, , right] = this.corners;
    const towards = (corner: GroundPoint) => {
      const [dx, dz] = [corner[0] - origin[0], corner[1] - origin[1]];
      return ((x - origin[0]) * dx + (z - origin[1]) * dz) / (dx * dx + dz * dz);
    };
    const { flips, copies = [1, 1] } = this.stamp;
    const u = flips & TILE_FLIP.horizontal ? 1 - towards(right) : towards(right);
    const v = flips & TILE_FLIP.vertical ? 1 - towards(below) : towards(below);
    return flips & TILE_FLIP.diagonal ? [v, u] : [u * copies[0], v * copies[1]];
  }
}
