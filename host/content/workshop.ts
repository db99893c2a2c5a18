import { type Diagnostic, diagnoseFile } from "../formats/diagnostic.ts";
import { getOrCreate } from "../formats/multimap.ts";
import { SourceText } from "../formats/source-text.ts";
import { CONTENT_LIMITS } from "./content-limits.ts";
import { findMods } from "./find-mods.ts";
import type { Manifest } from "./manifest/manifest.ts";
import type { ManifestTable } from "./manifest/manifest-table.ts";
import { blankManifest, readManifest } from "./manifest/read-manifest.ts";
import { ModFolder } from "./mod-folder.ts";
import { compareText, MANIFEST } from "./names.ts";

/** Reports progress to the supervisor, which kills the loader if it hangs. */
export interface LoadMonitor {
  /** Names the file that is about to be read. Null means that the next work belongs to no single file. */
  nowReading(place: { readonly mod: string | null; readonly file: string } | null): void;
  /** Mods that hung or crashed an earlier attempt. They are not touched again. */
  readonly abandoned: ReadonlyMap<string, Diagnostic>;
  /** An earlier attempt failed while several files were being read, so this one reads them one at a time. */
  readonly oneAtATime: boolean;
}

export const NO_MONITOR: LoadMonitor = { nowReading() {}, abandoned: new Map(), oneAtATime: false };

export interface InstalledMod {
  readonly id: string;
  readonly folder: ModFolder;
  readonly manifest: Manifest;
  readonly manifestText: string;
  /** The mod's own faults. Each step that reads more of the mod adds to them. */
  readonly diagnostics: Diagnostic[];
}

/** The mods that are installed. Each manifest is read when it is first asked for, and no other file is. */
export class Workshop {
  /** Sorted. */
  readonly ids: readonly string[];
  /** Diagnostics for folders that look like mods but are not installed as mods. */
  readonly misplaced: readonly Diagnostic[];
  readonly #folders: ReadonlyMap<string, string>;
  readonly #mods = new Map<string, InstalledMod>();
  readonly #tables: readonly ManifestTable[];
  readonly #monitor: LoadMonitor;

  /**
   * With `change`, the folder of a prepared install or uninstall, this shows the workshop after that change. For
   * `overlay`, see `LoadRequest`.
   */
  constructor(
    root: string,
    tables: readonly ManifestTable[],
    monitor: LoadMonitor,
    { change, overlay }: { change?: string; overlay?: ReadonlyMap<string, string> | undefined } = {},
  ) {
    const { folders, diagnostics } = findMods(root, change);
    this.#folders = new Map([...folders, ...(overlay ?? [])]);
    this.ids = [...this.#folders.keys()].sort(compareText);
    this.misplaced = diagnostics;
    this.#tables = tables;
    this.#monitor = monitor;
  }

  has(id: string): boolean {
    return this.#folders.has(id);
  }

  get(id: string): InstalledMod | undefined {
    const root = this.#folders.get(id);
    return root === undefined ? undefined : getOrCreate(this.#mods, id, () => this.#read(id, new ModFolder(root)));
  }

  /** Those of `ids` that are installed. */
  getAll(ids: Iterable<string>): InstalledMod[] {
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }

  #read(id: string, folder: ModFolder): InstalledMod {
    const file = folder.shown(MANIFEST);
    const unread = (why: Diagnostic): InstalledMod => {
      const manifest = blankManifest(file);
      manifest.node.document.diagnostics.push(why);
      return { id, folder, manifest, manifestText: "", diagnostics: manifest.node.document.diagnostics };
    };
    const abandoned = this.#monitor.abandoned.get(id);
    if (abandoned) return unread(abandoned);
    this.#monitor.nowReading({ mod: id, file });
    const contents = folder.readText(MANIFEST, CONTENT_LIMITS.tomlBytes);
    if ("code" in contents) {
      this.#monitor.nowReading(null);
      return unread(diagnoseFile(file, contents));
    }
    const manifest = readManifest(new SourceText(file, contents.text), this.#tables);
    this.#monitor.nowReading(null);
    return { id, folder, manifest, manifestText: contents.text, diagnostics: manifest.node.document.diagnostics };
  }
}
