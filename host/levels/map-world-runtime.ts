import { checkKeys } from "../../sdk/checks.ts";
import type { MapLevel } from "../formats/levels/world-data.ts";
import { quote } from "../formats/wording.ts";
import type { LoaderScope } from "./assets/asset.ts";
import { MapLevelRuntime } from "./map-level-runtime.ts";
import type { MapWorld } from "./map-world.ts";
import { abortError, cancelled } from "./pending.ts";
import { SharedWork } from "./shared-work.ts";
import type { SpawnableMap } from "./spawning/describe-objects.ts";
import type { MapObjectSpawner } from "./spawning/map-object-spawner.ts";
import type { MapSpawnSession } from "./spawning/map-spawn-session.ts";
import { destroyThing, type ErrorListener } from "./teardown.ts";
import type { TileMap } from "./tile-map.ts";

export interface MapLevelLoadContext {
  readonly level: MapLevel;
  /** The level's own scope. Its loads are cancelled if the level's load is. */
  readonly scope: LoaderScope;
  readonly signal: AbortSignal;
}

export interface MapWorldRuntimeOptions<LevelMap = TileMap> {
  readonly world: MapWorld;
  /** The runtime makes a scope of its own below it, and never destroys this one. */
  readonly scope: LoaderScope;
  /** Gives a level's map. The level owns the map, unless that is an asset, which lasts until its last claim ends. */
  readonly load: (context: MapLevelLoadContext) => LevelMap | PromiseLike<LevelMap>;
  /** The name of the runtime's scope. The default is the world's name. */
  readonly name?: string | undefined;
  /** Called with what a destructor throws. The default is the scope's listener. */
  readonly onError?: ErrorListener | undefined;
}

/** `context` goes to the factories, and can be left out only if they take none. */
export type LoadLevelOptions<Context = void, Thing = unknown> = {
  readonly signal?: AbortSignal | undefined;
} & (
  | { readonly spawner?: undefined; readonly context?: unknown }
  | ({ readonly spawner: MapObjectSpawner<Context, Thing> } & (undefined extends Context
      ? { readonly context?: NoInfer<Context> }
      : { readonly context: NoInfer<Context> }))
);

/** Loads and unloads a world's levels when told to. Which levels, and when, is for the game to say. */
export class MapWorldRuntime<LevelMap extends SpawnableMap = TileMap> {
  readonly world: MapWorld;
  /** The runtime's own scope, with a child for each level. */
  readonly scope: LoaderScope;
  readonly #load: MapWorldRuntimeOptions<LevelMap>["load"];
  readonly #onError: ErrorListener;
  readonly #loaded = new Map<string, MapLevelRuntime<unknown, LevelMap>>();
  readonly #loading = new Map<string, SharedWork<MapLevelRuntime<unknown, LevelMap>>>();
  /** The number of levels whose scope is open: loaded, loading, or cancelled and not yet cleaned up. */
  #open = 0;
  #destroyed = false;

  constructor(options: MapWorldRuntimeOptions<LevelMap>) {
    checkKeys(options, "the options", ["world", "scope", "load", "name", "onError"]);
    const { world, scope, load, name = world.name, onError } = options;
    if (typeof scope?.createScope !== "function")
      throw new TypeError("a runtime needs a scope: new LoaderScope() makes one");
    if (typeof load !== "function") throw new TypeError("a runtime needs a load function, which gives a level's map");
    this.world = world;
    this.scope = scope.createScope({ name, onOrphaned: () => this.destroy() });
    this.#load = load;
    this.#onError = onError ?? scope.onError;
  }

  /** The loaded levels, oldest first. This is a copy, so levels can be unloaded while you iterate over it. */
  get levels(): MapLevelRuntime<unknown, LevelMap>[] {
    return [...this.#loaded.values()];
  }

  /** The ids of the levels that are being loaded. */
  get loading(): string[] {
    return [...this.#loading.keys()];
  }

  get destroyed(): boolean {
    return this.#destroyed;
  }

  getLevel(id: string): MapLevelRuntime<unknown, LevelMap> | undefined {
    return this.#loaded.get(id);
  }

  isLoaded(id: string): boolean {
    return this.#loaded.has(id);
  }

  /** False from the moment that a load is cancelled. */
  isLoading(id: string): boolean {
    return this.#loading.has(id);
  }

  /**
   * Resolves to the level as it is already loaded, joins its load in flight, or starts one; only the last uses
   * `spawner`. `signal` ends this call's wait, and the load too if no other call is waiting. A cancelled call rejects
   * with the signal's reason or an `AbortError`, but never as an unhandled rejection.
   */
  loadLevel<Context = void, Thing = unknown>(
    id: string,
    options: LoadLevelOptions<Context, Thing> = {},
  ): Promise<MapLevelRuntime<Thing, LevelMap>> {
    try {
      checkKeys(options, "the options", ["signal", "spawner", "context"]);
    } catch (error) {
      return Promise.reject(error);
    }
    const { signal, spawner, context } = options;
    const spawn: Spawn<LevelMap> | undefined =
      spawner && ((map, signal) => spawner.spawn(map, context as Context, { signal, onError: this.#onError }));
    return this.#request(id, spawn, signal) as Promise<MapLevelRuntime<Thing, LevelMap>>;
  }

  /** Destroys a loaded level, or cancels its load. It can be loaded afresh at once. Says whether there was either. */
  unloadLevel(id: string): boolean {
    const [loaded, loading] = [this.#loaded.get(id), this.#loading.get(id)];
    loaded?.destroy();
    loading?.cancel(abortError(`the level ${quote(id)} was unloaded while it was loading`));
    return loaded !== undefined || loading !== undefined;
  }

  /** Cancels every load and unloads every level, newest first. The scope is destroyed once those loads have ended. */
  destroy(): void {
    if (this.#destroyed) return;
    this.#destroyed = true;
    for (const id of [...this.#loaded.keys(), ...this.#loading.keys()].reverse()) this.unloadLevel(id);
    if (this.#open === 0) this.scope.destroy();
  }

  #request(id: string, spawn?: Spawn<LevelMap>, signal?: AbortSignal): Promise<MapLevelRuntime<unknown, LevelMap>> {
    const level = this.world.getLevel(id);
    if (this.#destroyed || this.scope.destroyed) {
      return Promise.reject(new Error(`cannot load the level ${quote(String(id))}: its runtime was destroyed`));
    }
    if (!level) return Promise.reject(unknownLevel(this.world, id));
    if (signal?.aborted) return cancelled(signal.reason);
    const loaded = this.#loaded.get(id);
    if (loaded) return Promise.resolve(loaded);
    const inFlight = this.#loading.get(id);
    if (inFlight) return inFlight.join(signal);

    const work: SharedWork<MapLevelRuntime<unknown, LevelMap>> = new SharedWork(() => this.#forget(id, work));
    this.#loading.set(id, work);
    const joined = work.join(signal);
    void this.#run(level, work, spawn);
    return joined;
  }

  async #run(
    level: MapLevel,
    work: SharedWork<MapLevelRuntime<unknown, LevelMap>>,
    spawn?: Spawn<LevelMap>,
  ): Promise<void> {
    const { signal } = work;
    const scope = this.scope.createScope({ name: `level:${level.id}`, signal, onOrphaned: () => this.destroy() });
    this.#open++;
    let map: LevelMap | undefined;
    let spawns: MapSpawnSession | null = null;
    try {
      map = await this.#load({ level, scope, signal });
      signal.throwIfAborted();
      if (!map) throw new TypeError(`load gave no map for the level ${quote(level.id)}; return one from it`);
      if (spawn) spawns = await spawn(map, signal);
      signal.throwIfAborted();
      const value = new MapLevelRuntime({ level, map, scope, spawns }, () => {
        this.#loaded.delete(level.id);
        this.#tearDown(spawns, map, scope);
      });
      this.#forget(level.id, work);
      this.#loaded.set(level.id, value);
      work.settle({ value });
    } catch (error) {
      this.#forget(level.id, work);
      this.#tearDown(spawns, map, scope);
      work.settle({ error });
    }
  }

  /** Removes a load from `#loading`, unless a newer load of the same level has replaced it. */
  #forget(id: string, work: unknown): void {
    if (this.#loading.get(id) === work) this.#loading.delete(id);
  }

  /** Destroys a level's parts. The order matters, because each destructor may still use the later parts. */
  #tearDown(spawns: MapSpawnSession | null, map: LevelMap | undefined, scope: LoaderScope): void {
    spawns?.destroy();
    if (map && scope.isAsset(map)) scope.release(map);
    else destroyThing(map, this.#onError);
    scope.destroy();
    if (--this.#open === 0 && this.#destroyed) this.scope.destroy();
  }
}

type Spawn<LevelMap> = (map: LevelMap, signal: AbortSignal) => Promise<MapSpawnSession>;

function unknownLevel(world: MapWorld, id: string): Error {
  if (typeof id !== "string") return new TypeError("a level is loaded by its id, which is text: give level.id");
  const named = world.getLevelByName(id);
  const remedy = named ? `the level of that name has the id ${quote(named.id)}` : "world.levels lists the ids";
  return new RangeError(`the world ${quote(world.name)} has no level with the id ${quote(id)}; ${remedy}`);
}
