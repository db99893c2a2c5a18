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
import { Prebuilder } from "./mesh/prebuilder.ts";
import { sizeFor } from "./mesh/sizes.ts";
import { loadRecast } from "./mesh/tile-builder.ts";
import { CallTiles } from "./search/call-tiles.ts";
import { findPath } from "./search/find-path.ts";
import { Crowd } from "./walkers/crowd.ts";

/** `navigateTo` and `findPath`. While neither is in use, it has no mesh and follows no entity. */
export class NavigationSystem implements System {
  readonly #world: World;
  readonly #mods: readonly HostedMod[];
  readonly #movement: MovementSystem;
  #mesh: Navmesh | undefined;
  #crowd: Crowd | undefined;
  #prebuilder: Prebuilder | undefined;
  /** Those of the last call that used `findPath`. */
  #callTiles: CallTiles | undefined;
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
      if (isFirst === true || !this.#callTilesOf(mod))
        this.#callTiles = new CallTiles(mod, this.#mesh ?? new Navmesh(this.#world));
      const size = sizeFor(checkNumber(radius, "radius", 0, PATH_RADIUS.most));
      return findPath(this.#callTiles as CallTiles, checkVector(from, "from"), checkVector(to, "to"), size);
    },
  };

  readonly commands: Commands<"keepTiles"> = {
    keepTiles: ({ mod }) => {
      const tiles = this.#callTilesOf(mod);
      this.#callTiles = undefined;
      if (!tiles) return;
      this.#mesh = tiles.mesh;
      this.#usedAt = tiles.tick;
      for (const [{ column, row }, size] of tiles.taken) {
        tiles.mesh.keep(column, row, size, mod.index);
        this.#buildAhead(mod, size);
      }
    },
  };

  /** Loading Recast in play would be a long tick. A script that hides both names still gets it, at first use. */
  started(): void {
    for (const mod of this.#mods) {
      const code = (mod.running && mod.definition.script?.code) || "";
      if (/navigateTo|findPath/.test(code)) loadRecast();
      if (code.includes("findPath")) this.#buildAhead(mod, sizeFor(PATH_RADIUS.usual));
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
    this.#callTiles = undefined;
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

  #buildAhead({ index }: HostedMod, size: number): void {
    this.#mesh ??= new Navmesh(this.#world);
    this.#prebuilder ??= new Prebuilder(this.#world, this.#mesh);
    this.#prebuilder.add(index, size);
  }

  #callTilesOf(mod: HostedMod): CallTiles | undefined {
    return this.#callTiles?.mod === mod && this.#callTiles.tick === this.#world.tick ? this.#callTiles : undefined;
  }
}
