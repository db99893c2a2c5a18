import { checkKeys } from "../../../sdk/checks.ts";
import type { LevelFiles } from "../../formats/levels/level-files.ts";
import { quote } from "../../formats/wording.ts";
import { abortError, cancelled, onAbort, Pending } from "../pending.ts";
import { type ErrorListener, guard, logError } from "../teardown.ts";
import { Asset, type AssetType, type ChildScopeOptions, type LoaderScope as ScopeInterface } from "./asset.ts";
import { type AssetEntry, AssetStore } from "./asset-store.ts";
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
  /** Called with what a destructor throws. The default writes it to the console. */
  readonly onError?: ErrorListener;
}

/** What a scope that is not a root inherits. */
interface Inherited {
  readonly store: AssetStore;
  readonly parent: Scope | null;
  readonly options: ChildScopeOptions;
}

class Scope implements ScopeInterface {
  readonly name: string;
  readonly parent: Scope | null;
  readonly onError: ErrorListener;
  readonly #store: AssetStore;
  readonly #options: ChildScopeOptions;
  readonly #children = new Set<Scope>();
  /** The claimed assets, oldest first, each with the functions that cancel the `load` calls still waiting for it. */
  readonly #claims = new Map<AssetEntry, Set<(reason: unknown) => void>>();
  readonly #stopListening: () => void;
  #destroyed = false;

  constructor(options: LoaderScopeOptions & { readonly inherited?: Inherited } = {}) {
    const { inherited } = options;
    if (!inherited) checkKeys(options, "the options", ["name", "base", "files", "types", "onError"]);
    this.name = options.name ?? "root";
    this.parent = inherited?.parent ?? null;
    this.onError = options.onError ?? logError;
    this.#options = inherited?.options ?? {};
    this.#store = inherited?.store ?? this.#createStore(options);
    this.#stopListening = onAbort(this.#options.signal, (reason) => {
      for (const entry of [...this.#claims.keys()]) if (!entry.resident) this.#unclaim(entry, reason);
    });
  }

  get children(): Scope[] {
    return [...this.#children];
  }

  get destroyed(): boolean {
    return this.#destroyed;
  }

  createScope(options: string | ChildScopeOptions = {}): Scope {
    if (typeof options !== "string") checkKeys(options, "the options", ["name", "signal", "onOrphaned"]);
    if (this.#destroyed) throw this.#gone();
    const child = this.#derive(this, typeof options === "string" ? { name: options } : options);
    this.#children.add(child);
    return child;
  }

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

  release(asset: Asset | object): boolean {
    const entry =
      asset instanceof Asset
        ? this.#store.find(asset)
        : [...this.#claims.keys()].find(({ resident }) => resident?.value === asset);
    return entry !== undefined && this.#unclaim(entry);
  }

  claimsOn(asset: Asset): number {
    return this.#store.find(asset)?.claims ?? 0;
  }

  isAsset(value: object): boolean {
    return this.#store.made(value);
  }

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

  #await<Value>(entry: AssetEntry, pending: Pending<Value>): void {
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

  #unclaim(entry: AssetEntry, reason?: unknown): boolean {
    const waits = this.#claims.get(entry);
    if (!waits) return false;
    this.#claims.delete(entry);
    for (const cancel of waits) cancel(reason ?? abortError(`${quote(entry.path)} was released while it was loading`));
    this.#store.release(entry);
    return true;
  }

  #derive(parent: Scope | null, options: ChildScopeOptions): Scope {
    const inherited: Inherited = { store: this.#store, parent, options };
    const setup = { name: options.name ?? "scope", onError: this.onError, inherited };
    return new Scope(setup);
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

export type LoaderScope = ScopeInterface;
/** Makes a root scope. */
export const LoaderScope: new (options?: LoaderScopeOptions) => LoaderScope = Scope;
