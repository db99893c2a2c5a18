import { TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { squareKey } from "../../../physics/grid.ts";
import { HOST } from "../../../world/entity-table.ts";
import type { World } from "../../../world/world.ts";
import { TILE_METRES } from "../../maps/readiness/tiling.ts";
import { Body } from "./body.ts";
import { MOST_OF_A_MOD, Obstacles, type Solid } from "./obstacles.ts";
import type { Tile } from "./polygon.ts";
import { MOST_CELLS } from "./solid-grid.ts";
import { countOf, covers, keysOf } from "./squares.ts";
import { dropTile, wholeWork, workFor } from "./tile.ts";
import { type Layout, TileBuilder } from "./tile-builder.ts";
import { WorkBudget } from "./work-budget.ts";

/** A square that nothing has used for this long is dropped. */
export const KEEP_TICKS = 30 * TICKS_PER_SECOND;
/** A square is rebuilt at most once in this many ticks. */
const REBUILD_TICKS = 12;
/** In estimated microseconds: the rebuilding that one mod's solids may cause in a tick. */
const REBUILD_WORK = 2000;
/** In estimated microseconds: looking at one square when a solid changes. */
const VISIT_COST = 0.2;
/** The most tiles that are kept for one mod. */
export const MOST_KEPT_TILES = 4096;

export interface Square {
  readonly column: number;
  readonly row: number;
  layout: Layout;
  /** By size. */
  readonly tiles: (Tile | undefined)[];
  /** By size: the mod for which that tile is kept. Any other tile is only cached. */
  readonly keptFor: (number | undefined)[];
  /** The sizes that have been built ahead of need, and when one was last wanted. They too are only cached. */
  readonly prebuilt: Set<number>;
  wantedAt: number;
  usedAt: number;
  rebuiltAt: number;
  /** Whether its layout is out of date. */
  isStale: boolean;
  /** New solids that its tiles do not have yet, by payer and uid. Walkers must not pass through them in the meantime. */
  readonly newcomers: Map<number, Map<number, Body>>;
}

/**
 * The tiles that exist. Those that are *kept* are part of the session's state: they have been paid for, and follow changes
 * as the budget allows. The others are a cache, filled ahead of need and by `findPath` calls that may have been cut off,
 * which a replay then skips. So nothing but the time that a call takes may depend on those, and they go as soon as they are out of date.
 */
export class Navmesh {
  readonly obstacles: Obstacles;
  /** Rises whenever a kept tile is replaced or dropped. */
  version = 0;
  readonly #world: World;
  readonly #builder: TileBuilder;
  readonly #budget: WorkBudget;
  /** The squares with a kept tile. */
  readonly #kept = new Map<number, Square>();
  readonly #cached = new Map<number, Square>();
  readonly #keptCounts = new Map<number, number>();
  /** The squares that each mod's solids have changed, oldest first. */
  readonly #stale = new Map<number, Set<Square>>();
  #groundVersion: number | undefined;

  constructor(world: World) {
    this.#world = world;
    this.#builder = new TileBuilder(world);
    this.#budget = new WorkBudget(world, REBUILD_WORK);
    this.obstacles = new Obstacles(world, (...change) => this.#solidChanged(...change));
    this.#groundVersion = world.physics.map.levels?.ground.version;
  }

  get squares(): ReadonlyMap<number, Square> {
    return this.#kept;
  }

  keptTile(column: number, row: number, size: number): Tile | null {
    const square = this.#kept.get(squareKey(column, row));
    if (square?.keptFor[size] === undefined) return null;
    square.usedAt = this.#world.tick;
    return square.tiles[size] as Tile;
  }

  /** Whether the tile is kept or has been built ahead. Unlike whether it exists, that is the same in a replay. */
  isReady(column: number, row: number, size: number): boolean {
    const { keptFor, prebuilt } = this.#square(column, row);
    return keptFor[size] !== undefined || prebuilt.has(size);
  }

  /** Builds the tile if it does not exist. */
  tile(column: number, row: number, size: number): Tile {
    const square = this.#square(column, row);
    square.tiles[size] ??= this.#builder.build(column, row, size, square.layout);
    return square.tiles[size];
  }

  /** Has the tile cached for a while. Returns it if it is new to this method, whether or not a `findPath` has built it. */
  prebuild(column: number, row: number, size: number): Tile | null {
    const square = this.#square(column, row);
    square.wantedAt = this.#world.tick;
    if (square.prebuilt.has(size) || square.keptFor[size] !== undefined) return null;
    square.prebuilt.add(size);
    return this.tile(column, row, size);
  }

  /** Builds the tile if need be, keeps it, and charges other mods for their solids in it. Null if the mod has too many. */
  keep(column: number, row: number, size: number, mod: number): Tile | null {
    const kept = this.keptTile(column, row, size);
    if (kept || this.roomOf(mod) === 0) return kept;
    const key = squareKey(column, row);
    const square = this.#square(column, row);
    this.#cached.delete(key);
    this.#kept.set(key, square);
    this.#keptCounts.set(mod, (this.#keptCounts.get(mod) ?? 0) + 1);
    square.keptFor[size] = mod;
    square.usedAt = this.#world.tick;
    const tile = this.tile(column, row, size);
    this.chargeSolids(tile, mod);
    this.#warnOf(tile, mod);
    return tile;
  }

  /** How many more tiles can be kept for the mod. */
  roomOf(mod: number): number {
    return MOST_KEPT_TILES - (this.#keptCounts.get(mod) ?? 0);
  }

  chargeSolids({ solidsWork }: Tile, except: number): void {
    for (const [mod, work] of solidsWork) if (mod !== except) this.#world.workload.add(mod, work);
  }

  /** Call before `table.changes` is cleared. */
  collectChanges(): void {
    this.obstacles.collectChanges();
    const version = this.#world.physics.map.levels?.ground.version;
    if (version === this.#groundVersion) return;
    this.#groundVersion = version;
    for (const square of this.#kept.values()) if (this.#hasOldTerrain(square)) this.#markStale(square, HOST);
    for (const square of this.#cached.values()) if (this.#hasOldTerrain(square)) this.#uncache(square);
  }

  tick(): void {
    const { tick } = this.#world;
    for (const [mod, squares] of this.#stale) {
      for (const square of squares) {
        if (!this.#budget.allows(mod)) break;
        if (tick - square.rebuiltAt >= REBUILD_TICKS) this.#rebuild(square, mod);
      }
      if (squares.size === 0) this.#stale.delete(mod);
    }
    if (tick % TICKS_PER_SECOND !== 0) return;
    for (const square of this.#cached.values()) if (tick - square.wantedAt >= KEEP_TICKS) this.#uncache(square);
    for (const [key, square] of this.#kept) {
      if (tick - square.usedAt < KEEP_TICKS) continue;
      this.#kept.delete(key);
      this.#dropTiles(square);
      for (const mod of square.keptFor)
        if (mod !== undefined) this.#keptCounts.set(mod, (this.#keptCounts.get(mod) ?? 0) - 1);
    }
  }

  #square(column: number, row: number): Square {
    const key = squareKey(column, row);
    // Levels come and go in the middle of a tick.
    const cached = this.#cached.get(key);
    if (cached && this.#hasOldTerrain(cached)) this.#uncache(cached);
    return (
      this.#kept.get(key) ??
      getOrCreate(this.#cached, key, () => ({
        ...{ column, row, layout: this.#layoutOf(column, row), tiles: [], keptFor: [], prebuilt: new Set() },
        ...{ wantedAt: -Infinity, usedAt: 0, rebuiltAt: -Infinity, isStale: false, newcomers: new Map() },
      }))
    );
  }

  #hasOldTerrain({ column, row, layout }: Square): boolean {
    const terrains = this.#builder.terrainsIn(column, row);
    return terrains.length !== layout.terrains.length || terrains.some((each, at) => each !== layout.terrains[at]);
  }

  #uncache({ column, row, tiles }: Square): void {
    this.#cached.delete(squareKey(column, row));
    for (const tile of tiles) if (tile) dropTile(tile);
  }

  #layoutOf(column: number, row: number): Layout {
    return { solids: this.obstacles.solidsIn(column, row), terrains: this.#builder.terrainsIn(column, row) };
  }

  #solidChanged({ squares, payer, uid }: Solid, slot: number | null, isPose: boolean): void {
    const within = (all: Map<number, Square>): Square[] =>
      countOf(squares) < all.size
        ? keysOf(squares).flatMap((key) => all.get(key) ?? [])
        : [...all.values()].filter(({ column, row }) => covers(squares, column, row));
    for (const square of within(this.#cached)) this.#uncache(square);
    // The cached squares do not count, because a replay may have others.
    this.#world.workload.add(payer, Math.min(countOf(squares), this.#kept.size + MOST_CELLS) * VISIT_COST);
    let body: Body | undefined;
    for (const square of within(this.#kept)) {
      this.#markStale(square, payer);
      // A newcomer is a box round the whole model, which would close its doorways for as long as a part moves.
      if (isPose) continue;
      const newcomers = getOrCreate(square.newcomers, payer, () => new Map<number, Body>());
      if (slot === null) newcomers.delete(uid);
      else if (newcomers.size < MOST_OF_A_MOD) {
        body ??= new Body().follow(this.#world, slot, false);
        newcomers.set(uid, body);
      }
    }
  }

  #markStale(square: Square, mod: number): void {
    square.isStale = true;
    getOrCreate(this.#stale, mod, () => new Set()).add(square);
  }

  /** The mod whose change it is pays for one tile, and each further size is paid for by the mod that it is kept for. */
  #rebuild(square: Square, mod: number): void {
    let isFirst = true;
    const { column, row } = square;
    this.#dropTiles(square);
    square.layout = this.#layoutOf(column, row);
    square.rebuiltAt = this.#world.tick;
    for (const [size, keeper] of square.keptFor.entries()) {
      if (keeper === undefined) continue;
      const tile = this.#builder.build(column, row, size, square.layout);
      square.tiles[size] = tile;
      const payer = isFirst ? mod : keeper;
      // Others' solids count against its pace, or a cheap change could run up their bill without bound.
      if (payer === mod) this.#budget.use(mod, wholeWork(tile));
      this.#world.workload.add(payer, workFor(tile, payer));
      this.chargeSolids(tile, payer);
      isFirst = false;
      this.#warnOf(tile, keeper);
    }
  }

  #warnOf({ column, row, crowded, hasFailed }: Tile, keeper: number): void {
    if (hasFailed) {
      const [x, z] = [(column + 0.5) * TILE_METRES, (row + 0.5) * TILE_METRES];
      this.#world.listener.warn(
        keeper,
        "navmesh failed",
        `it finds no ways in the ${TILE_METRES} m square round x = ${x}, z = ${z}, which is too intricate to mesh; simplify the map and the solids there`,
      );
    }
    const message =
      'its solids have too many or too large triangles in one place, so walkers do not know of the newest; use fewer, or collider = "box"';
    for (const mod of crowded) this.#world.listener.warn(mod, "navmesh", message);
  }

  #dropTiles(square: Square): void {
    for (const tile of square.tiles.splice(0)) if (tile) dropTile(tile);
    for (const squares of this.#stale.values()) squares.delete(square);
    square.isStale = false;
    square.newcomers.clear();
    square.prebuilt.clear();
    this.version++;
  }
}
