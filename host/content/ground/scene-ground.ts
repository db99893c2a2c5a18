import { flattenScene } from "../../formats/gltf/flatten-scene.ts";
import type { Scene, TriangleMesh } from "../../formats/gltf/scene.ts";
import { addTo, getOrCreate } from "../../formats/multimap.ts";
import type { Bounds } from "../../formats/vectors.ts";
import type { Ground } from "./terrain.ts";
import { squareHash } from "./world-layout.ts";

/** In metres. Square sizes double from this one, and a triangle goes into the finest grid that fits it. */
const SMALLEST_SQUARE = 0.5;
const EPSILON = 1e-6;

/** The top of a glTF map as seen from above: a roof, where there is one. It has no water and no blocks. */
export class SceneGround implements Ground {
  readonly mesh: TriangleMesh;
  readonly bounds: Bounds | null;
  /** For each size of square, the triangles of about that size that reach into each square. */
  readonly #grids = new Map<number, Map<number, number[]>>();

  constructor(scene: Scene) {
    this.mesh = flattenScene(scene);
    this.bounds = scene.drawnBounds;
  }

  /** Builds the grids now, so that the first `heightAt` does not have to. */
  prepare(): this {
    if (this.#grids.size === 0) for (let first = 0; first < this.mesh.indices.length; first += 3) this.#list(first);
    return this;
  }

  heightAt(x: number, z: number): number | null {
    this.prepare();
    let top = -Infinity;
    for (const [side, squares] of this.#grids) {
      for (const first of squares.get(squareHash(Math.floor(x / side), Math.floor(z / side))) ?? []) {
        top = Math.max(top, this.#heightOf(first, x, z));
      }
    }
    return top === -Infinity ? null : Math.round(top * 1e5) / 1e5 + 0;
  }

  waterAt(): null {
    return null;
  }

  blockAt(): null {
    return null;
  }

  #list(first: number): void {
    const [xs, zs] = [this.#along(first, 0), this.#along(first, 2)];
    const [left, right, near, far] = [Math.min(...xs), Math.max(...xs), Math.min(...zs), Math.max(...zs)];
    const side = 2 ** Math.ceil(Math.log2(Math.max(SMALLEST_SQUARE, right - left, far - near)));
    const squares = getOrCreate(this.#grids, side, () => new Map());
    for (const column of new Set([Math.floor(left / side), Math.floor(right / side)])) {
      for (const row of new Set([Math.floor(near / side), Math.floor(far / side)])) {
        addTo(squares, squareHash(column, row), first);
      }
    }
  }

  /** A triangle's height at a point, or -Infinity if the point is not over it. */
  #heightOf(first: number, x: number, z: number): number {
    const [[ax, bx, cx], [az, bz, cz]] = [this.#along(first, 0), this.#along(first, 2)];
    const area = (bx - ax) * (cz - az) - (cx - ax) * (bz - az);
    const b = ((x - ax) * (cz - az) - (cx - ax) * (z - az)) / area;
    const c = ((bx - ax) * (z - az) - (x - ax) * (bz - az)) / area;
    if (!(b >= -EPSILON && c >= -EPSILON && b + c <= 1 + EPSILON)) return -Infinity;
    const [ay, by, cy] = this.#along(first, 1);
    return ay + b * (by - ay) + c * (cy - ay);
  }

  #along(first: number, axis: number): [number, number, number] {
    const { positions, indices } = this.mesh;
    const read = (corner: number) => positions[(indices[first + corner] as number) * 3 + axis] as number;
    return [read(0), read(1), read(2)];
  }
}
