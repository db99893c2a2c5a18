import { flattenScene } from "../../formats/gltf/flatten-scene.ts";
import type { Scene, TriangleMesh } from "../../formats/gltf/scene.ts";
import type { Bounds } from "../../formats/vectors.ts";
import { AreaGrid, sideToFit } from "./area-grid.ts";
import type { Ground } from "./terrain.ts";
import type { WorldRect } from "./world-layout.ts";

/** In metres. */
const SMALLEST_SQUARE = 0.5;
const EPSILON = 1e-6;

/** The top of a glTF map as seen from above: a roof, where there is one. It has no water and no blocks. */
export class SceneGround implements Ground {
  readonly mesh: TriangleMesh;
  readonly bounds: Bounds | null;
  /** Each triangle, as the place of its first corner in `mesh.indices`. */
  readonly #grid = new AreaGrid<number>();

  constructor(scene: Scene) {
    this.mesh = flattenScene(scene);
    this.bounds = scene.drawnBounds;
  }

  /** Builds the grid now, so that the first `heightAt` does not have to. */
  prepare(): this {
    if (this.#grid.isEmpty) for (let first = 0; first < this.mesh.indices.length; first += 3) this.#insert(first);
    return this;
  }

  heightAt(x: number, z: number): number | null {
    this.prepare();
    let top = -Infinity;
    for (const triangles of this.#grid.listsIn([x, z, x, z])) {
      for (const first of triangles) top = Math.max(top, this.#heightOf(first, x, z));
    }
    return top === -Infinity ? null : Math.round(top * 1e5) / 1e5 + 0;
  }

  /** The triangles that may reach into an area, each as the place of its first corner in `mesh.indices`. */
  trianglesIn(area: WorldRect): Set<number> {
    return new Set(this.prepare().#grid.listsIn(area).flat());
  }

  waterAt(): null {
    return null;
  }

  blockAt(): null {
    return null;
  }

  #insert(first: number): void {
    const [xs, zs] = [this.#along(first, 0), this.#along(first, 2)];
    const area = [Math.min(...xs), Math.min(...zs), Math.max(...xs), Math.max(...zs)] as const;
    this.#grid.insert(first, area, sideToFit(area, SMALLEST_SQUARE));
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
