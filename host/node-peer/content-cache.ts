import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { FileStore } from "../peer/download.ts";
import { type CacheLimits, DRAFT, markUsed, pruneCache } from "../runtime/cache-files.ts";
import { cacheFolder } from "../runtime/cache-folder.ts";

/** Room for two of the largest sessions. docs/joining.md states it. */
const LIMITS: CacheLimits = { bytes: 2 * 2 ** 30, files: 50_000 };

/** Downloaded files, each named by its hash. Any number of processes may share it. */
export class ContentCache implements FileStore {
  readonly #folder = join(cacheFolder(), "content-1");
  #hasGrown = false;

  /** A file that no longer matches its name counts as missing, and so is replaced. */
  async has(hash: string): Promise<boolean> {
    const digest = createHash("sha256");
    try {
      for await (const chunk of createReadStream(join(this.#folder, hash))) digest.update(chunk as Buffer);
    } catch {
      return false;
    }
    if (digest.digest("hex") !== hash) return false;
    markUsed(join(this.#folder, hash));
    return true;
  }

  async put(hash: string, bytes: Uint8Array): Promise<void> {
    const draft = join(this.#folder, `${randomUUID()}${DRAFT}`);
    try {
      await mkdir(this.#folder, { recursive: true });
      await writeFile(draft, bytes);
      await rename(draft, join(this.#folder, hash));
      this.#hasGrown = true;
    } catch (cause) {
      await rm(draft, { force: true }).catch(() => {});
      const { code } = cause as NodeJS.ErrnoException;
      const remedy = "Make room there, or set MODYARD_CACHE to another folder.";
      throw new Error(`Cannot keep downloads in ${this.#folder} (${code}). ${remedy}`, { cause });
    }
  }

  /** Evicts files to make room for new downloads, except those that are in use. */
  prune(inUse: ReadonlySet<string>): void {
    if (this.#hasGrown) pruneCache(this.#folder, LIMITS, inUse);
  }
}
