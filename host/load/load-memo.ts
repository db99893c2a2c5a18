import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isIgnored } from "../content/names.ts";
import type { ModAssets, SharedScenes } from "../content/read-assets.ts";
import type { InstalledMod } from "../content/workshop.ts";
import type { LoadedMap } from "../features/maps/load/load-maps.ts";
import type { ObjectKind } from "../features/maps/objects/built-prop.ts";
import type { ScriptSetting } from "../features/maps/objects/object-script.ts";
import type { BuildMemo } from "../features/maps/objects/script-runner.ts";

/** A file this fresh could be written again and keep its times, which some file systems round to two seconds. */
const SETTLED_MS = 2000;

interface Remembered {
  readonly manifestText: string;
  /** Null when the files' times do not vouch for them. */
  readonly stamp: string | null;
  readonly assets: ModAssets;
}

/** What a loader that stays keeps from one load for the next, by mod id. */
export class LoadMemo {
  readonly inits = new Map<string, { readonly code: string; readonly hash: string }>();
  /** Only what was read without a fault, since faults must be reported each time. */
  readonly #mods = new Map<string, Remembered>();
  /** By the map's name. */
  readonly #builds = new Map<string, BuildMemo["replies"]>();
  readonly #kinds = new Map<string, { readonly stamp: string; readonly kinds: ObjectKind[] }>();

  /** Calls `read` unless the script, and all that it can learn, are as they were. */
  kindsOf({ id, diagnostics }: InstalledMod, setting: ScriptSetting, read: () => ObjectKind[]): ObjectKind[] {
    const stamp = JSON.stringify({ ...setting, mods: [...setting.mods] });
    const known = this.#kinds.get(id);
    if (known?.stamp === stamp) return known.kinds;
    const faultsBefore = diagnostics.length;
    const kinds = read();
    if (diagnostics.length === faultsBefore) this.#kinds.set(id, { stamp, kinds });
    return kinds;
  }

  /** So that an edit of one mod does not run every other mod's map objects again. */
  buildsOf({ name, text, scene }: LoadedMap): BuildMemo {
    const replies = this.#builds.get(name) ?? new Map();
    this.#builds.set(name, replies);
    return { ground: [text, JSON.stringify([scene?.hash, scene?.references])], replies };
  }

  /** The scenes that need no parsing, whichever file now holds their bytes. */
  scenes(): SharedScenes {
    const assets = [...this.#mods.values()].flatMap(({ assets: { archetypes, scenes, maps } }) => [
      ...scenes,
      ...archetypes.map(({ asset }) => asset),
      ...maps.map(({ scene }) => (scene && "hash" in scene ? scene : null)),
    ]);
    return new Map(assets.flatMap((asset) => (asset?.references.length === 0 ? [[asset.hash, asset]] : [])));
  }

  /** Calls `read` unless the mod's manifest and the files that it names are as they were. */
  async assetsOf(mod: InstalledMod, read: () => Promise<ModAssets>): Promise<ModAssets> {
    const { id, manifestText, diagnostics } = mod;
    const began = Date.now();
    // Some files, such as maps, count by being there.
    const names = namesIn(mod.folder.root);
    const known = this.#mods.get(id);
    if (known?.stamp && known.manifestText === manifestText && known.stamp === stampOf(mod, known.assets, names, began))
      return known.assets;
    const faultsBefore = diagnostics.length;
    const assets = await read();
    if (diagnostics.length > faultsBefore) this.#mods.delete(id);
    else this.#mods.set(id, { manifestText, stamp: stampOf(mod, assets, names, began), assets });
    return assets;
  }
}

function stampOf({ folder }: InstalledMod, { listing }: ModAssets, names: string, now: number): string | null {
  try {
    const stats = listing.files.map(({ path }) => statSync(join(folder.root, path)));
    if (stats.some(({ ctimeMs }) => ctimeMs > now - SETTLED_MS)) return null;
    return JSON.stringify([names, stats.map(({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs])]);
  } catch {
    return null;
  }
}

function namesIn(folder: string): string {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith(".") && !isIgnored(name))
      .map((entry) => (entry.isDirectory() ? `${entry.name}/(${namesIn(join(folder, entry.name))})` : entry.name))
      .join("/");
  } catch {
    return "";
  }
}
