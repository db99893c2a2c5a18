import { checkKeys } from "../../sdk/checks.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import type {
  ImageLayer,
  IntGridLayer,
  LevelData,
  MapLayer,
  ObjectLayer,
  TileLayer,
  Tileset,
} from "../formats/levels/level-data.ts";
import type { MapBounds, MapProperties } from "../formats/levels/world-data.ts";

interface TileMapOptions extends Partial<LevelData> {
  readonly name?: string;
  /** The default is the object layers among `layers`, in that order. */
  readonly objectLayers?: readonly ObjectLayer[];
  readonly images?: ReadonlyMap<string, unknown>;
  readonly warnings?: readonly Diagnostic[];
}

const OPTIONS: readonly (keyof TileMapOptions)[] = [
  ...(["name", "orientation", "bounds", "tileWidth", "tileHeight", "background", "tilesets", "layers"] as const),
  ...(["objectLayers", "properties", "images", "warnings"] as const),
];

/** What one level holds, the same for both editors: pixels from the level's origin, with y pointing down. */
export class TileMap implements LevelData {
  readonly name: string;
  readonly orientation: LevelData["orientation"];
  readonly bounds: MapBounds;
  readonly tileWidth: number;
  readonly tileHeight: number;
  readonly background: string | null;
  readonly tilesets: readonly Tileset[];
  /** In drawing order, the lowest first. */
  readonly layers: readonly MapLayer[];
  readonly tileLayers: readonly TileLayer[];
  readonly intGridLayers: readonly IntGridLayer[];
  readonly imageLayers: readonly ImageLayer[];
  /** In the file's order, which is the order of spawning. */
  readonly objectLayers: readonly ObjectLayer[];
  readonly properties: MapProperties;
  readonly warnings: readonly Diagnostic[];
  readonly #images: Map<string, unknown>;
  #destroyed = false;

  constructor(options: TileMapOptions = {}) {
    checkKeys(options, "the options", OPTIONS);
    const layers = options.layers ?? options.objectLayers ?? [];
    this.name = options.name ?? "";
    this.orientation = options.orientation ?? "orthogonal";
    this.bounds = options.bounds ?? { x: 0, y: 0, width: 0, height: 0 };
    this.tileWidth = options.tileWidth ?? 16;
    this.tileHeight = options.tileHeight ?? this.tileWidth;
    this.background = options.background ?? null;
    this.tilesets = options.tilesets ?? [];
    this.layers = layers;
    this.tileLayers = layers.filter((layer) => layer.kind === "tiles");
    this.intGridLayers = layers.filter((layer) => layer.kind === "intGrid");
    this.imageLayers = layers.filter((layer) => layer.kind === "image");
    this.objectLayers = options.objectLayers ?? layers.filter((layer) => layer.kind === "objects");
    this.properties = options.properties ?? {};
    this.warnings = options.warnings ?? [];
    this.#images = new Map(options.images);
  }

  /** What the `image` asset type made of each of its images, by `MapImage.path`. A missing one has no entry. */
  get images(): ReadonlyMap<string, unknown> {
    return this.#images;
  }

  get destroyed(): boolean {
    return this.#destroyed;
  }

  /** Lets go of its images, which belong to a scope. Whoever loaded the map calls this: a level, or a scope. */
  destroy(): void {
    this.#destroyed = true;
    this.#images.clear();
  }
}
