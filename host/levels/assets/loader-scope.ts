import { checkKeys } from "../../../sdk/checks.ts";
import type { LevelFiles } from "../../formats/levels/level-files.ts";
import { quote } from "../../formats/wording.ts";
import { abortError, cancelled, onAbort, Pending } from "../pending.ts";
import { type ErrorListener, guard, logError } from "../teardown.ts";
import { Asset, type AssetType } from "./asset.ts";
import { AssetStore, type Entry } from "./asset-store.ts";
import { BUILT_IN_TYPES } from "./built-in-types.ts";
import { defaultFiles, locator } from "./default-files.ts";

export interface LoaderScopeOptions {
  readonly name?: string;
  /** The folder or URL from which relative paths start. The default is the current folder, or the page's. */
  readonly base?: string | URL;
  /** Where files come from, if not from the disk and `fetch`. `base` is then not used. */
  readonly files?: LevelFiles;
  /** Asset types of your own, by name. They can replace those that are built in. */
  readonly types?: Readonly<Record<string, AssetType>>;
  /** Hears what a destructor throws. The default writes it to the console. */
  readonly onError?: ErrorListener;
}

export interface ChildScopeOptions {
  readonly name?: string;
  /** Cancels the scope's loads. What it has already loaded stays. */
  readonly signal?: AbortSignal;
  /** Called in place of `destroy()` when the parent is destroyed, for an owner that has things to tear down first. */
  readonly onOrphaned?: () => void;
}

/** How a scope that is not a root comes by its store. */
interface Lineage {
  readonly store: AssetStore;
  readonly parent: LoaderScope | null;
  readonly options: ChildScopeOptions;
}

/**
 * An owner of assets. To load one is to claim it, once however often; it is shared by all the scopes of one root, and
 * freed when the last of them lets go. `new LoaderScope()` makes a root.
 */
export class LoaderScope {
  readonly name: string;
  readonly parent: LoaderScope | null;
  readonly onError: ErrorListener;
  readonly #store: AssetStore;
  readonly #options: ChildScopeOptions;
  readonly #children = new Set<LoaderScope>();
  /** Oldest first, each with the calls that still wait for it. */
  readonly #claims = new Map<Entry, Set<(reason: unknown) => void>>();
  readonly #stopListening: () => void;
  #destroyed = false;

  constructor(options?: LoaderScopeOptions);
  constructor(options: LoaderScopeOptions & { readonly lineage?: Lineage } = {}) {
    const { lineage } = options;
    if (!lineage) checkKeys(options, "the options", ["name", "base", "files", "types", "onError"]);
    this.name = options.name ?? "root";
    this.parent = lineage?.parent ?? null;
    this.onError = options.onError ?? logError;
    this.#options = lineage?.options ?? {};
    this.#store = lineage?.store ?? this.#createStore(options);
    this.#stopListening = onAbort(this.#options.signal, (reason) => {
      for (const entry of [...this.#claims.keys()]) if (!entry.resident) this.#unclaim(entry, reason);
    });
  }

  get children(): LoaderScope[] {
    return [...this.#children];
  }

  get destroyed(): boolean {
    return this.#destroyed;
  }

  /** A scope that is destroyed with this one at the latest. Its claims are its own. */
  createScope(options: string | ChildScopeOptions = {}): LoaderScope {
    if (typeof options !== "string") checkKeys(options, "the options", ["name", "signal", "onOrphaned"]);
    if (this.#destroyed) throw this.#gone();
    const child = this.#derive(this, typeof options === "string" ? { name: options } : options);
    this.#children.add(child);
    return child;
  }

  /** Claims an asset, and loads it unless another scope has. A failure leaves no claim; a release meanwhile cancels. */
  load<Value>(asset: Asset<Value>): Promise<Value> {
    const { signal } = this.#options;
    if (signal?.aborted) return cancelled(signal.reason);
    const pending = new Pending<Value>();
    try {
      if (this.#destroyed) throw this.#gone();
      this.#await(this.#store.open(asset), pending);
    } catch (error) {
      pending.reject(error);
    }
    return pending.promise;
  }

  /** Ends this scope's claim on an asset, given as such or as what it loaded as. Says whether there was one. */
  release(asset: Asset | object): boolean {
    const entry =
      asset instanceof Asset
        ? this.#store.find(asset)
        : [...this.#claims.keys()].find(({ resident }) => resident?.value === asset);
    return entry !== undefined && this.#unclaim(entry);
  }

  /** How many scopes of this root hold the asset. At 0 it is not in memory. */
  claimsOn(asset: Asset): number {
    return this.#store.find(asset)?.claims ?? 0;
  }

  /** Whether a scope of this root loaded the value, which is then not yours to destroy. */
  isAsset(value: object): boolean {
    return this.#store.made(value);
  }

  /** Destroys its children and then ends its claims, the newest first. It never throws, and works once. */
  destroy(): void {
    if (this.#destroyed) return;
    this.#destroyed = true;
    this.#stopListening();
    if (this.parent) this.parent.#children.delete(this);
    for (const child of this.children.reverse()) {
      guard(child.#options.onOrphaned ?? (() => child.destroy()), this.onError);
    }
    for (const entry of [...this.#claims.keys()].reverse()) this.#unclaim(entry);
  }

  #await<Value>(entry: Entry, pending: Pending<Value>): void {
    const waits = this.#claims.get(entry) ?? new Set();
    if (!this.#claims.has(entry)) entry.claims++;
    const cancel = (reason: unknown) => pending.cancel(reason);
    this.#claims.set(entry, waits.add(cancel));
    entry.outcome.then(
      (value) => {
        waits.delete(cancel);
        pending.resolve(value as Value);
      },
      (error) => {
        pending.reject(error);
        waits.delete(cancel);
        if (waits.size === 0) this.#unclaim(entry);
      },
    );
  }

  #unclaim(entry: Entry, reason?: unknown): boolean {
    const waits = this.#claims.get(entry);
    if (!waits) return false;
    this.#claims.delete(entry);
    for (const cancel of waits) cancel(reason ?? abortError(`${quote(entry.path)} was released while it was loading`));
    this.#store.release(entry);
    return true;
  }

  #derive(parent: LoaderScope | null, options: ChildScopeOptions): LoaderScope {
    const lineage: Lineage = { store: this.#store, parent, options };
    const setup = { name: options.name ?? "scope", onError: this.onError, lineage };
    return new LoaderScope(setup);
  }

  #createStore({ files, base, types }: LoaderScopeOptions): AssetStore {
    return new AssetStore({
      files: files ?? defaultFiles(),
      types: new Map(Object.entries({ ...BUILT_IN_TYPES, ...types })),
      onError: this.onError,
      locate: files ? (path) => files.resolve(path, "") : locator(base),
      openScope: (name, signal) => this.#derive(null, { name, signal }),
    });
  }

  #gone(): Error {
    return new Error(`the scope ${quote(this.name)} was destroyed; use one that is still open`);
  }
}
