import { checkKeys } from "../../sdk/checks.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { quote, quoteAll } from "../formats/wording.ts";
import { MapWorld } from "./map-world.ts";
import { MapWorldRuntime, type MapWorldRuntimeOptions } from "./map-world-runtime.ts";

declare module "./assets/asset.ts" {
  interface AssetTypes {
    /** An .ldtk file with its tileset images, and none of its levels. */
    ldtkProject: MapProject;
    /** A .world file, or a lone map as a world of one level. */
    tiledWorld: MapProject;
  }
}

type ProjectParts = Pick<MapProject, "format" | "worlds" | "images" | "warnings"> &
  Pick<MapWorldRuntimeOptions, "load">;

/** An LDtk project or a Tiled world, with no level read yet. */
export class MapProject {
  readonly format: "ldtk" | "tiled";
  /** The first of `worlds`. */
  readonly world: MapWorld;
  /** More than one only with LDtk's multi-worlds. */
  readonly worlds: readonly MapWorld[];
  /** LDtk's tileset images, as in `TileMap.images`. */
  readonly images: ReadonlyMap<string, unknown>;
  readonly warnings: readonly Diagnostic[];
  readonly #load: ProjectParts["load"];

  /** `scope.load(Asset.type("ldtkProject", path))` and its `tiledWorld` counterpart make these. */
  constructor({ format, worlds, images, warnings, load }: ProjectParts) {
    this.format = format;
    this.world = worlds[0] ?? new MapWorld({ levels: [] });
    this.worlds = worlds;
    this.images = images;
    this.warnings = warnings;
    this.#load = load;
  }

  getWorld(idOrName: string): MapWorld | undefined {
    return this.worlds.find(({ id }) => id === idOrName) ?? this.worlds.find(({ name }) => name === idOrName);
  }

  /** `world` is one of `worlds`, or its id or name. The default is the first. */
  createRuntime(
    options: Omit<MapWorldRuntimeOptions, "world" | "load"> & { readonly world?: MapWorld | string | undefined },
  ): MapWorldRuntime {
    checkKeys(options ?? {}, "the options", ["scope", "world", "name", "onError"]);
    const { world: chosen = this.world } = options ?? {};
    const world = typeof chosen === "string" ? this.getWorld(chosen) : chosen;
    if (world) return new MapWorldRuntime({ ...options, world, load: this.#load });
    const names = this.worlds.map(({ name }) => name);
    throw new RangeError(`the project has no world ${quote(String(chosen))}; choose ${quoteAll(names, "or")}`);
  }
}
