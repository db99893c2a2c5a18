import { BakedLevel } from "../content/ground/baked-level.ts";
import { WORLD_LIMITS } from "../content/ground/world-limits.ts";
import { WireError } from "../wire/bytes.ts";
import type { LevelsNotice } from "../wire/packet.ts";
import { downloadFiles, type HostAccess, isHash } from "./download.ts";
import { JoinRefused } from "./join-refused.ts";

type Wanted = LevelsNotice["loaded"][number];

const AT_ONCE = 4;
const RETRY_MS = { first: 250, most: 8000 } as const;

interface LevelsListener {
  /** `level` is null when it has been unloaded. */
  changed?(id: string, level: BakedLevel | null): void;
  warn(text: string): void;
}

/** A peer's copies of the levels that the host has listed. Each is fetched by its hash, and is not cached. */
export class PeerLevels {
  /** By id. An edited level stays as it was until its new form is here. */
  readonly loaded = new Map<string, BakedLevel>();

  readonly #listener: LevelsListener;
  readonly #wanted = new Map<string, Wanted>();
  /** The levels that are wanted, and neither loaded nor being fetched. */
  readonly #queue = new Set<Wanted>();
  readonly #fetches = new Map<Wanted, { readonly stop: AbortController; readonly tried: Promise<void> }>();
  #host: HostAccess | undefined;

  constructor(listener: LevelsListener) {
    this.#listener = listener;
  }

  /** How many levels are still to be loaded. */
  get waiting(): number {
    return this.#queue.size + this.#fetches.size;
  }

  follow(host: HostAccess, { afresh, loaded, unloaded }: LevelsNotice): void {
    if (!Array.isArray(loaded) || !loaded.every(isValid) || !Array.isArray(unloaded))
      throw new WireError("a list of levels is malformed");
    this.#host = host;
    const come = new Set(loaded.map(({ id }) => id));
    for (const id of afresh ? [...this.#wanted.keys()] : unloaded) if (!come.has(id)) this.#free(id);
    for (const level of loaded) {
      if (this.#wanted.get(level.id)?.hash === level.hash) continue;
      this.#cancel(level.id);
      this.#wanted.set(level.id, level);
      this.#queue.add(level);
    }
    this.#fetchMore();
  }

  /** Resolves once each level is here, or has failed once. */
  async settled(): Promise<void> {
    const seen = new Set<Promise<void>>();
    for (;;) {
      const fresh = [...this.#fetches.values()].map(({ tried }) => tried).filter((tried) => !seen.has(tried));
      if (fresh.length === 0) return;
      for (const tried of fresh) seen.add(tried);
      await Promise.all(fresh);
    }
  }

  close(): void {
    for (const id of [...this.#wanted.keys()]) this.#free(id);
  }

  #free(id: string): void {
    this.#cancel(id);
    if (this.loaded.delete(id)) this.#listener.changed?.(id, null);
  }

  #cancel(id: string): void {
    const level = this.#wanted.get(id);
    if (!level) return;
    this.#wanted.delete(id);
    this.#queue.delete(level);
    this.#fetches.get(level)?.stop.abort();
    this.#fetches.delete(level);
  }

  #fetchMore(): void {
    for (const level of this.#queue) {
      if (this.#fetches.size >= AT_ONCE) return;
      this.#queue.delete(level);
      const stop = new AbortController();
      this.#fetches.set(level, { stop, tried: this.#fetch(level, stop.signal, RETRY_MS.first) });
    }
  }

  async #fetch(wanted: Wanted, signal: AbortSignal, retryMs: number): Promise<void> {
    const { id, hash, size } = wanted;
    let level: BakedLevel | undefined;
    const put = async (_: string, bytes: Uint8Array): Promise<void> => {
      level = new BakedLevel(bytes).unpack();
    };
    try {
      const host = { ...(this.#host as HostAccess), signal };
      await downloadFiles(host, [{ name: "A level", hash, size }], { has: async () => false, put });
    } catch (error) {
      if (signal.aborted) return;
      // A single failure usually means a reload, after which the level has another hash.
      const isFinal = error instanceof JoinRefused;
      if (isFinal || retryMs === RETRY_MS.first * 4) this.#listener.warn((error as Error).message);
      if (!isFinal) {
        const again = () => void this.#fetch(wanted, signal, Math.min(RETRY_MS.most * 2, retryMs * 2));
        const timer = setTimeout(again, Math.min(RETRY_MS.most, retryMs));
        signal.onabort = () => clearTimeout(timer);
        return;
      }
    }
    if (signal.aborted) return;
    this.#fetches.delete(wanted);
    if (level) {
      this.loaded.set(id, level);
      this.#listener.changed?.(id, level);
    }
    this.#fetchMore();
  }
}

/** Validates a listed level, since its hash becomes a URL and its size limits a download. */
function isValid(level: Wanted | null): boolean {
  return typeof level?.id === "string" && isHash(level.hash) && level.size <= WORLD_LIMITS.bakedBytes;
}
