import type { Bounds } from "../../formats/vectors.ts";
import { LevelIndex } from "./level-index.ts";
import type { LevelTerrain } from "./level-terrain.ts";
import type { Ground } from "./terrain.ts";
import type { LevelOutline, WorldOutline, WorldRect } from "./world-layout.ts";

/** The ground of a streamed world. It has the heights of the loaded levels, and only the outlines of the others. */
export class LevelGround<Level extends LevelOutline = LevelOutline> implements Ground {
  readonly bounds: Bounds;
  readonly index: LevelIndex<Level>;
  /** Increases whenever a level is loaded or unloaded. */
  version = 0;
  readonly #terrains = new Map<string, LevelTerrain>();

  constructor({ bounds, levels }: WorldOutline<Level>) {
    this.bounds = bounds;
    this.index = new LevelIndex(levels);
  }

  /** By the level's id. */
  get loaded(): ReadonlyMap<string, LevelTerrain> {
    return this.#terrains;
  }

  /** Null removes the level. */
  set(id: string, terrain: LevelTerrain | null): void {
    if ((this.#terrains.get(id) ?? null) === terrain) return;
    if (terrain) this.#terrains.set(id, terrain);
    else this.#terrains.delete(id);
    this.version++;
  }

  /** Whether the point lies in a level that is not loaded. Nothing may move there, or it would fall through. */
  isPending(x: number, z: number): boolean {
    return this.index.at(x, z).some(({ id }) => !this.#terrains.has(id));
  }

  terrainsTouching(area: WorldRect): LevelTerrain[] {
    return this.index.touching(area).flatMap(({ id }) => this.#terrains.get(id) ?? []);
  }

  heightAt(x: number, z: number): number | null {
    return this.#topAt(x, z)?.heightAt(x, z) ?? null;
  }

  waterAt(): null {
    return null;
  }

  blockAt(x: number, z: number): string | null {
    return this.#topAt(x, z)?.blockAt(x, z) ?? null;
  }

  #topAt(x: number, z: number): LevelTerrain | undefined {
    const terrains = this.index.at(x, z).flatMap(({ id }) => this.#terrains.get(id) ?? []);
    const heightOf = (terrain: LevelTerrain) => terrain.heightAt(x, z) ?? -Number.MAX_VALUE;
    return terrains.sort((a, b) => heightOf(b) - heightOf(a))[0];
  }
}
