import type { FileStore } from "../../peer/download.ts";

const DATABASE = { name: "modyard", version: 1, store: "files" } as const;
/** Files that the session no longer offers are kept up to this size, in case it offers them again. */
const SPARE_BYTES = 256 * 2 ** 20;
/** The key of the list of the files' hashes, the most recently used first. */
const RECENT = "recent";

/**
 * Downloaded files, in IndexedDB: unlike the Cache API, a page served over plain HTTP has it. Where the browser
 * refuses it or is out of room, files last as long as the page.
 */
export class BrowserStore implements FileStore {
  readonly #database = openDatabase().catch(() => null);
  /** A blob stays readable for as long as it is held, even if another tab deletes its record. */
  readonly #held = new Map<string, Blob>();
  readonly #spareBytes: number;

  constructor(spareBytes: number = SPARE_BYTES) {
    this.#spareBytes = spareBytes;
  }

  async has(hash: string): Promise<boolean> {
    if (this.#held.has(hash)) return true;
    const kept: unknown = await this.#ask("readonly", (files) => files.get(hash));
    if (kept instanceof Blob) this.#held.set(hash, kept);
    return kept instanceof Blob;
  }

  async put(hash: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    const blob = new Blob([bytes]);
    this.#held.set(hash, blob);
    await this.#ask("readwrite", (files) => files.put(blob, hash));
  }

  /** A file that `has` found or that was `put`. */
  get(hash: string): Blob {
    const blob = this.#held.get(hash);
    if (!blob) throw new Error(`the host refers to a file that it does not offer: ${hash}`);
    return blob;
  }

  /** Releases all other files, and deletes the least recently used of them until the rest fit the spare room. */
  async keepOnly(hashes: ReadonlySet<string>): Promise<void> {
    for (const hash of this.#held.keys()) if (!hashes.has(hash)) this.#held.delete(hash);
    // One transaction, so that two tabs cannot interleave.
    await this.#ask("readwrite", (files) => {
      const [keys, values] = [files.getAllKeys(), files.getAll()];
      values.onsuccess = () => {
        const stored = new Map<string, unknown>(keys.result.map((key, at) => [String(key), values.result[at]]));
        const recent = (stored.get(RECENT) ?? []) as string[];
        const kept = [...hashes];
        let room = this.#spareBytes;
        for (const hash of new Set([...recent, ...stored.keys()])) {
          const file = stored.get(hash);
          if (hashes.has(hash) || !(file instanceof Blob)) continue;
          room -= file.size;
          if (room >= 0) kept.push(hash);
          else files.delete(hash);
        }
        files.put(kept, RECENT);
      };
      return values;
    });
  }

  async #ask<T>(mode: IDBTransactionMode, request: (files: IDBObjectStore) => IDBRequest<T>): Promise<T | null> {
    const database = await this.#database;
    if (!database) return null;
    return new Promise<T>((resolve, reject) => {
      const transaction = database.transaction(DATABASE.store, mode);
      const asked = request(transaction.objectStore(DATABASE.store));
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = reject;
    }).catch(() => null);
  }
}

function openDatabase(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(DATABASE.name, DATABASE.version);
    opening.onupgradeneeded = () => opening.result.createObjectStore(DATABASE.store);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = reject;
    opening.onblocked = reject;
  });
}
