import { checkNumber, checkVector } from "../../../sdk/checks.ts";
import type { Fields } from "../../../sdk/fields.ts";
import { PATH_RADIUS } from "../../../sdk/rules.ts";
import type { Vec3 } from "../../../sdk/vectors.ts";
import type { Commands, HostedMod, QueryHandlers } from "../../sandbox/hosted-mod.ts";
import type { SeenLines } from "../../wire/dev.ts";
import type { World } from "../../world/world.ts";
import type { MovementSystem } from "../movement/system.ts";
import type { System, SystemContext } from "../system.ts";
import { drawNavigation } from "./draw.ts";
import { KEEP_TICKS, Navmesh } from "./mesh/navmesh.ts";
import type { Tile } from "./mesh/polygon.ts";
import { Prebuilder } from "./mesh/prebuilder.ts";
import { sizeFor } from "./mesh/sizes.ts";
import { wholeWork, workFor } from "./mesh/tile.ts";
import { loadRecast } from "./mesh/tile-builder.ts";
import { findPath } from "./search/find-path.ts";
import { Crowd } from "./walkers/crowd.ts";

/** What the `findPath` queries of one call have used. It counts for nothing unless that call is committed. */
interface Searches {
  readonly mod: HostedMod;
  readonly tick: number;
  readonly mesh: Navmesh;
  /** With their sizes. */
  readonly tiles: Map<Tile, number>;
}

/** `navigateTo` and `findPath`. While neither is in use, it has no mesh and follows no entity. */
export class NavigationSystem implements System {
  readonly #world: World;
  readonly #mods: readonly HostedMod[];
  readonly #movement: MovementSystem;
  #mesh: Navmesh | undefined;
  #crowd: Crowd | undefined;
  #prebuilder: Prebuilder | undefined;
  #searches: Searches | undefined;
  /** The tick of the last order or committed `findPath`. */
  #usedAt = 0;
  /** The slots with a new order. They are read in `tick`, when all of a restored or spawned entity is in place. */
  readonly #ordered = new Set<number>();

  constructor({ host }: SystemContext, movement: MovementSystem) {
    this.#world = host.world;
    this.#mods = host.mods;
    this.#movement = movement;
  }

  readonly queries: QueryHandlers<"findPath"> = {
    findPath: (mod, from, to, radius, isFirst) => {
      const world = this.#world;
      if (isFirst === true || !this.#searchesOf(mod))
        this.#searches = { mod, tick: world.tick, mesh: this.#mesh ?? new Navmesh(world), tiles: new Map() };
      const { mesh, tiles } = this.#searches as Searches;
      const size = sizeFor(checkNumber(radius, "radius", 0, PATH_RADIUS.most));
      const build = (column: number, row: number): Tile => {
        mod.queryQuota.checkTime();
        const began = performance.now();
        const tile = mesh.tile(column, row, size);
        const othersShare = 1 - workFor(tile, mod.index) / wholeWork(tile);
        if (othersShare > 0) mod.host.nestedCalls.excuse((performance.now() - began) * othersShare);
        tiles.set(tile, size);
        return tile;
      };
      return findPath(world, mod.index, build, checkVector(from, "from"), checkVector(to, "to"), size);
    },
  };

  readonly commands: Commands<"keepTiles"> = {
    keepTiles: ({ mod }) => {
      const searches = this.#searchesOf(mod);
      this.#searches = undefined;
      if (!searches) return;
      this.#mesh = searches.mesh;
      this.#usedAt = searches.tick;
      for (const [{ column, row }, size] of searches.tiles) {
        searches.mesh.keep(column, row, size, mod.index);
        this.#prebuilder?.add(mod.index, size);
      }
    },
  };

  /** Loading Recast in play would be a long tick. A script that hides both names still gets it, at first use. */
  started(): void {
    for (const { running, definition, index } of this.#mods) {
      const code = (running && definition.script?.code) || "";
      if (/navigateTo|findPath/.test(code)) loadRecast();
      if (!code.includes("findPath")) continue;
      this.#mesh ??= new Navmesh(this.#world);
      this.#prebuilder ??= new Prebuilder(this.#world, this.#mesh);
      this.#prebuilder.add(index);
    }
    this.#prebuilder?.start();
  }

  modDisabled({ index }: HostedMod): void {
    this.#prebuilder?.remove(index);
    if (this.#prebuilder?.isIdle) this.#prebuilder = undefined;
  }

  fieldChanged(slot: number, name: keyof Fields): void {
    if (name !== "journey" && name !== "attachment") return;
    const { journey, attachment } = this.#world.table.read(slot);
    if (journey?.navigate && !attachment && this.#world.table.isAlive(slot)) this.#ordered.add(slot);
    else this.despawned(slot);
  }

  despawned(slot: number): void {
    this.#ordered.delete(slot);
    this.#crowd?.order(slot, null);
  }

  waitChanged(slot: number): void {
    this.#mesh?.obstacles.waitsChanged.add(slot);
  }

  tick(): void {
    const world = this.#world;
    this.#searches = undefined;
    // A walker must know of the walls that were spawned together with its order.
    if (this.#ordered.size > 0) this.#mesh?.collectChanges();
    for (const slot of this.#ordered) {
      this.#usedAt = world.tick;
      this.#mesh ??= new Navmesh(world);
      this.#crowd ??= new Crowd(world, this.#mesh, this.#movement);
      this.#crowd.order(slot, world.table.read(slot).journey);
    }
    if (this.#ordered.size > 0) this.#ordered.clear();
    this.#mesh?.tick();
    this.#crowd?.tick();
    this.#prebuilder?.tick();
    const isInUse = this.#prebuilder || this.#mesh?.squares.size || this.#crowd?.walkers.size;
    if (!isInUse && world.tick - this.#usedAt >= KEEP_TICKS) this.#mesh = this.#crowd = undefined;
  }

  collectChanges(): void {
    this.#mesh?.collectChanges();
  }

  drawNear(eye: Vec3): SeenLines[] {
    return this.#mesh ? drawNavigation(this.#mesh, this.#crowd?.walkers.values() ?? [], eye) : [];
  }

  report(): { tiles: number; walkers: number } {
    const tiles = [...(this.#mesh?.squares.values() ?? [])].flatMap(({ keptFor }) => keptFor).length;
    return { tiles, walkers: this.#crowd?.walkers.size ?? 0 };
  }

  #searchesOf(mod: HostedMod): Searches | undefined {
    return this.#searches?.mod === mod && this.#searches.tick === this.#world.tick ? this.#searches : undefined;
  }
}
