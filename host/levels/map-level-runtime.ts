import type { MapLevel } from "../formats/levels/world-data.ts";
import type { LoaderScope } from "./assets/asset.ts";
import type { MapSpawnSession } from "./spawning/map-spawn-session.ts";
import type { TileMap } from "./tile-map.ts";

/** A loaded level. It owns everything that was made while loading it. */
export class MapLevelRuntime<Thing = unknown, LevelMap = TileMap> {
  readonly id: string;
  readonly level: MapLevel;
  readonly map: LevelMap;
  /** What is loaded through it stays for as long as the level does. */
  readonly scope: LoaderScope;
  /** Null when the level was loaded without a spawner. */
  readonly spawns: MapSpawnSession<Thing> | null;
  readonly #tearDown: () => void;
  #destroyed = false;

  /** `MapWorldRuntime.loadLevel` makes these. */
  constructor(
    parts: Pick<MapLevelRuntime<Thing, LevelMap>, "level" | "map" | "scope" | "spawns">,
    tearDown: () => void,
  ) {
    this.id = parts.level.id;
    this.level = parts.level;
    this.map = parts.map;
    this.scope = parts.scope;
    this.spawns = parts.spawns;
    this.#tearDown = tearDown;
  }

  get destroyed(): boolean {
    return this.#destroyed;
  }

  /** Destroys the spawned things in reverse, then the map, then the scope. It never throws, and runs only once. */
  destroy(): void {
    if (this.#destroyed) return;
    this.#destroyed = true;
    this.#tearDown();
  }
}
