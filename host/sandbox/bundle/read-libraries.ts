import { stronglyConnected } from "../../content/order/strongly-connected.ts";
import type { InstalledMod, LoadMonitor, Workshop } from "../../content/workshop.ts";
import { isError } from "../../formats/diagnostic.ts";
import { findOwnFile, type Libraries } from "./resolve-import.ts";
import { readScript, type ScriptCache } from "./script-cache.ts";

/**
 * Checks libraries by bundling each alone, before any script that imports it. So a library's faults are found once, as
 * its own mod's, and a library with an error never reaches an importer's bundle.
 */
export class LibraryReader {
  readonly #libraries = new Map<string, { mod: InstalledMod; path: string | null }>();
  readonly #seen = new Set<InstalledMod>();
  readonly #workshop: Workshop;
  readonly #monitor: LoadMonitor;
  readonly #cache: ScriptCache | null;

  constructor(workshop: Workshop, monitor: LoadMonitor, cache: ScriptCache | null) {
    this.#workshop = workshop;
    this.#monitor = monitor;
    this.#cache = cache;
  }

  get libraries(): Libraries {
    return this.#libraries;
  }

  /** Reads the libraries of these mods, and of all that they need. Faults go to each library's own mod. */
  async read(mods: readonly InstalledMod[]): Promise<void> {
    const needsOf = ({ manifest }: InstalledMod) => this.#workshop.getAll(manifest.needs.map(({ id }) => id));
    for (const mod of stronglyConnected(mods, needsOf).flat()) {
      if (this.#seen.has(mod)) continue;
      this.#seen.add(mod);
      const path = await this.#readLibrary(mod);
      if (path !== undefined) this.#libraries.set(mod.id, { mod, path });
    }
  }

  /** The path of the mod's library; null if it has none, and undefined if it cannot be used. */
  async #readLibrary(mod: InstalledMod): Promise<string | null | undefined> {
    const { library } = mod.manifest;
    if (!library) return mod.diagnostics.some(isError) ? undefined : null;
    if (this.#monitor.abandoned.has(mod.id)) return undefined;
    const path = findOwnFile(mod.folder, library.value);
    if (typeof path !== "string") return void library.node.report(path);
    this.#monitor.nowReading({ mod: mod.id, file: mod.folder.shown(path) });
    return (await readScript(mod, { path, isLibrary: true }, this.#libraries, this.#cache)) ? path : undefined;
  }
}
