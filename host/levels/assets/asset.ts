import type { LevelFiles } from "../../formats/levels/level-files.ts";
import type { ErrorListener } from "../teardown.ts";
import type { TileMap } from "../tile-map.ts";

/** What each named type of asset loads as. Add your own by declaration merging. */
export interface AssetTypes {
  /** A Tiled map with its tilesets and images. */
  tileMap: TileMap;
  /** What maps load their images as: the file's bytes, unless the root scope replaces this type. */
  image: unknown;
  bytes: Uint8Array;
  text: string;
  json: unknown;
}

/** How one type of asset is made and freed. */
export interface AssetType<Value = unknown> {
  load(context: AssetContext): Value | PromiseLike<Value>;
  /** Called when the last claim ends. Without it, the value's own `destroy()` is, if it has one. */
  destroy?(value: Value): unknown;
}

export interface AssetContext {
  /** Resolved, so the same however it was spelled. */
  readonly path: string;
  /** Aborts when nobody wants the asset any more. */
  readonly signal: AbortSignal;
  /** A scope for loading the assets that this one needs. They stay loaded for at least as long as this one. */
  readonly scope: LoaderScope;
  readonly files: LevelFiles;
  /** The file at `path`. It rejects with a `MapFileError`. */
  read(): Promise<Uint8Array>;
}

/** Names something to load. Two with the same type and file are the same asset. */
export class Asset<Value = unknown> {
  readonly type: string | AssetType<Value>;
  readonly path: string;

  private constructor(type: string | AssetType<Value>, path: string) {
    this.type = type;
    this.path = path;
  }

  /** `type` is built in, is among the root scope's `types`, or is a definition itself. `path` can be a URL. */
  static type<Name extends keyof AssetTypes>(type: Name, path: string | URL): Asset<AssetTypes[Name]>;
  static type<Value = unknown>(type: string | AssetType<Value>, path: string | URL): Asset<Value>;
  static type(type: string | AssetType, path: string | URL): Asset {
    return new Asset(type, String(path));
  }
}

export interface ChildScopeOptions {
  readonly name?: string;
  /** Cancels the scope's loads. What it has already loaded stays. */
  readonly signal?: AbortSignal;
  /** Called in place of `destroy()` when the parent is destroyed, for an owner that has things to tear down first. */
  readonly onOrphaned?: () => void;
}

/**
 * An owner of assets. Loading an asset claims it, and a scope has at most one claim on each. All scopes of one root
 * share an asset, which is freed when the last claim ends. `new LoaderScope()` makes a root.
 */
export interface LoaderScope {
  readonly name: string;
  readonly parent: LoaderScope | null;
  readonly children: LoaderScope[];
  readonly destroyed: boolean;
  readonly onError: ErrorListener;
  /** A scope that is destroyed with this one at the latest. Its claims are its own. */
  createScope(options?: string | ChildScopeOptions): LoaderScope;
  /** Claims an asset, and loads it unless another scope has. A failure leaves no claim; a release meanwhile cancels. */
  load<Value>(asset: Asset<Value>): Promise<Value>;
  /** Ends this scope's claim on an asset, given as such or as what it loaded as. Says whether there was one. */
  release(asset: Asset | object): boolean;
  /** How many scopes of this root hold the asset. At 0 it is not in memory. */
  claimsOn(asset: Asset): number;
  /** Whether a scope of this root loaded the value, which is then not yours to destroy. */
  isAsset(value: object): boolean;
  /** Destroys its children and then ends its claims, the newest first. It never throws, and runs only once. */
  destroy(): void;
}
