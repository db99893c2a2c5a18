import type { Polygon } from "../mesh/polygon.ts";

/** A binary heap of polygons, with the lowest key first. A polygon may be in it several times. */
export class OpenList {
  readonly #polygons: Polygon[] = [];
  readonly #keys: number[] = [];

  push(polygon: Polygon, key: number): void {
    let at = this.#keys.length;
    for (let parent = (at - 1) >> 1; at > 0 && (this.#keys[parent] as number) > key; parent = (at - 1) >> 1) {
      this.#put(at, this.#polygons[parent] as Polygon, this.#keys[parent] as number);
      at = parent;
    }
    this.#put(at, polygon, key);
  }

  pop(): Polygon | undefined {
    const keys = this.#keys;
    const first = this.#polygons[0];
    const polygon = this.#polygons.pop() as Polygon;
    const key = keys.pop() as number;
    if (keys.length === 0) return first;
    let at = 0;
    for (let child = 1; child < keys.length; child = 2 * at + 1) {
      if (child + 1 < keys.length && (keys[child + 1] as number) < (keys[child] as number)) child++;
      if ((keys[child] as number) >= key) break;
      this.#put(at, this.#polygons[child] as Polygon, keys[child] as number);
      at = child;
    }
    this.#put(at, polygon, key);
    return first;
  }

  #put(at: number, polygon: Polygon, key: number): void {
    this.#polygons[at] = polygon;
    this.#keys[at] = key;
  }
}
