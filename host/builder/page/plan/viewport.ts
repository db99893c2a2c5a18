import type { Point } from "../model/items.ts";

/** In pixels a metre. */
const ZOOM = { least: 0.02, most: 240 } as const;

/** Which part of the map the plan shows: +x is to the right, and +z is down. */
export class Viewport {
  middle: Point = [0, 0];
  /** Pixels a metre. */
  scale = 16;
  width = 1;
  height = 1;

  toScreen([x, z]: Point): Point {
    return [(x - this.middle[0]) * this.scale + this.width / 2, (z - this.middle[1]) * this.scale + this.height / 2];
  }

  toWorld([x, y]: Point): Point {
    return [(x - this.width / 2) / this.scale + this.middle[0], (y - this.height / 2) / this.scale + this.middle[1]];
  }

  shows(at: Point, margin = 0): boolean {
    const [x, y] = this.toScreen(at);
    return x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin;
  }

  fit({ min, max }: { min: Point; max: Point }): void {
    this.middle = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2];
    this.#setScale(0.9 * Math.min(this.width / (max[0] - min[0]), this.height / (max[1] - min[1])));
  }

  /** Moves the map so that a place of it lies under a pixel. */
  hold(place: Point, pixel: Point): void {
    const [x, z] = this.toWorld(pixel);
    this.middle = [this.middle[0] + place[0] - x, this.middle[1] + place[1] - z];
  }

  zoom(factor: number, pixel: Point = [this.width / 2, this.height / 2]): void {
    const place = this.toWorld(pixel);
    this.#setScale(this.scale * factor);
    this.hold(place, pixel);
  }

  #setScale(scale: number): void {
    this.scale = Math.max(ZOOM.least, Math.min(ZOOM.most, scale));
  }
}
