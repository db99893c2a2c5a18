import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { FeatureState } from "../../content/loading/feature-state.ts";
import type { ModAssets, SharedScenes } from "../../content/loading/mod-files.ts";
import { isIgnored } from "../../content/names.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { attempt } from "../../runtime/attempt.ts";
import { TIMESTAMP_STEP_MS } from "../../runtime/cache-files.ts";

interface Remembered {
  readonly manifestText: string;
  /** Null when the files are too fresh for their times to show a change. */
  readonly fingerprint: string | null;
  readonly assets: ModAssets;
}

/** What a warm loader keeps from one load for the next, by mod id. */
export class LoadMemo {
  readonly initHashes = new Map<string, { readonly code: string; readonly hash: string }>();
  readonly state = new FeatureState();
  /** Only what was read without a fault, since faults must be reported each time. */
  readonly #mods = new Map<string, Remembered>();

  /** The scenes that need no parsing, whichever file now holds their bytes. */
  scenes(): SharedScenes {
    const assets = [...this.#mods.values()].flatMap(({ assets }) => assets.parsedScenes);
    return new Map(assets.flatMap((asset) => (asset.references.length === 0 ? [[asset.hash, asset]] : [])));
  }

  /** Returns the cached assets if the manifest and the files that it names are unchanged, or else calls `read`. */
  async assetsOf(mod: InstalledMod, read: () => Promise<ModAssets>): Promise<ModAssets> {
    const { id, manifestText, diagnostics } = mod;
    const began = Date.now();
    // The file names count too, because some files, such as maps, are found by listing a folder.
    const names = namesIn(mod.folder.root);
    const known = this.#mods.get(id);
    if (
      known?.fingerprint &&
      known.manifestText === manifestText &&
      known.fingerprint === fingerprintOf(mod, known.assets, names, began)
    )
      return known.assets;
    const faultsBefore = diagnostics.length;
    const assets = await read();
    if (diagnostics.length > faultsBefore) this.#mods.delete(id);
    else this.#mods.set(id, { manifestText, fingerprint: fingerprintOf(mod, assets, names, began), assets });
    return assets;
  }
}

function fingerprintOf({ folder }: InstalledMod, { listing }: ModAssets, names: string, now: number): string | null {
  const stats = attempt(() => listing.files.map(({ path }) => statSync(join(folder.root, path))));
  if (!stats || stats.some(({ ctimeMs }) => ctimeMs > now - TIMESTAMP_STEP_MS)) return null;
  return JSON.stringify([names, stats.map(({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs])]);
}

function namesIn(folder: string): string {
  return (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter(({ name }) => !name.startsWith(".") && !isIgnored(name))
    .map((entry) => (entry.isDirectory() ? `${entry.name}/(${namesIn(join(folder, entry.name))})` : entry.name))
    .join("/");
}
