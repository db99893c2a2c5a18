import { diagnoseFile } from "../../formats/diagnostic.ts";
import type { LevelFiles } from "../../formats/levels/level-files.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { abortError } from "../pending.ts";
import { destroyThing, type ErrorListener, guard } from "../teardown.ts";
import type { Asset, AssetType, LoaderScope } from "./asset.ts";
import { MapFileError } from "./map-file-error.ts";

/** One asset, loading or resident. */
export interface AssetEntry {
  readonly type: AssetType;
  readonly path: string;
  readonly controller: AbortController;
  /** The scope that holds the assets which this one depends on. */
  readonly scope: LoaderScope;
  readonly outcome: Promise<unknown>;
  claims: number;
  resident?: { readonly value: unknown };
}

interface StoreSetup {
  readonly files: LevelFiles;
  readonly types: ReadonlyMap<string, AssetType>;
  readonly onError: ErrorListener;
  locate(path: string): string;
  /** A scope on this store that has no parent. */
  openScope(name: string, signal: AbortSignal): LoaderScope;
}

/** The assets that a root scope and all below it share, each loaded once and freed with its last claim. */
export class AssetStore {
  readonly #setup: StoreSetup;
  readonly #entries = new Map<AssetType, Map<string, AssetEntry>>();
  readonly #values = new WeakSet<object>();

  constructor(setup: StoreSetup) {
    this.#setup = setup;
  }

  find(asset: Asset): AssetEntry | undefined {
    return this.#entries.get(this.#typeOf(asset))?.get(this.#setup.locate(asset.path));
  }

  /** Finds an asset's entry, or starts loading it. The caller must count its claim before it awaits anything. */
  open(asset: Asset): AssetEntry {
    const known = this.find(asset);
    if (known) return known;
    const [type, path] = [this.#typeOf(asset), this.#setup.locate(asset.path)];
    const controller = new AbortController();
    const entry: AssetEntry = {
      type,
      path,
      controller,
      scope: this.#setup.openScope(`asset:${path}`, controller.signal),
      outcome: Promise.resolve().then(() => this.#load(entry)),
      claims: 0,
    };
    this.#entries.set(type, (this.#entries.get(type) ?? new Map()).set(path, entry));
    return entry;
  }

  release(entry: AssetEntry): void {
    if (--entry.claims > 0) return;
    if (entry.resident) this.#free(entry);
    else {
      this.#forget(entry);
      entry.controller.abort(abortError(`${quote(entry.path)} is no longer wanted`));
    }
  }

  /** Whether an asset ever loaded as this value. */
  made(value: object): boolean {
    return this.#values.has(value);
  }

  async #load(entry: AssetEntry): Promise<unknown> {
    const { type, path, scope } = entry;
    const { signal } = entry.controller;
    const { files } = this.#setup;
    const read = async () => {
      const bytes = await files.read(path, signal);
      if ("code" in bytes) throw new MapFileError([diagnoseFile(files.shown?.(path) ?? path, bytes)]);
      return bytes;
    };
    try {
      signal.throwIfAborted();
      const value = await type.load({ path, signal, scope, files, read });
      entry.resident = { value };
      if (typeof value === "object" && value !== null) this.#values.add(value);
      signal.throwIfAborted();
      return value;
    } catch (error) {
      // A failure is not remembered, so the next load tries again.
      this.#free(entry);
      throw error;
    }
  }

  #free(entry: AssetEntry): void {
    const { type, resident } = entry;
    const { onError } = this.#setup;
    this.#forget(entry);
    delete entry.resident;
    if (resident && type.destroy) guard(() => type.destroy?.(resident.value), onError);
    // A type can return the value of another asset. The last claim on that other asset then frees it.
    else if (!entry.scope.release(Object(resident?.value))) destroyThing(resident?.value, onError);
    entry.scope.destroy();
  }

  #forget(entry: AssetEntry): void {
    const ofType = this.#entries.get(entry.type);
    if (ofType?.get(entry.path) === entry) ofType.delete(entry.path);
    if (ofType?.size === 0) this.#entries.delete(entry.type);
  }

  #typeOf(asset: Asset): AssetType {
    if (typeof asset?.path !== "string") throw new TypeError("a scope loads an asset: write Asset.type(type, path)");
    const type = typeof asset.type === "string" ? this.#setup.types.get(asset.type) : asset.type;
    if (type) return type;
    const name = String(asset.type);
    const known = [...this.#setup.types.keys()];
    const remedy = didYouMean(
      name,
      known,
      `choose ${quoteAll(known, "or")}, or define it with new LoaderScope({ types })`,
    );
    throw new TypeError(`there is no asset type ${quote(name)}; ${remedy}`);
  }
}
