import { sceneKey } from "../../../content/content.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import type { ObjectKind } from "../objects/built-prop.ts";
import type { ScriptEnvironment } from "../objects/object-script.ts";
import type { BuildMemo } from "../objects/script-runner.ts";
import type { LoadedMap } from "./load-maps.ts";

/** What a warm loader keeps of map objects, so that an edit of one mod does not run every other mod's script again. */
export const mapMemo = (): MapMemo => new MapMemo();

export class MapMemo {
  /** By the map's name. */
  readonly #builds = new Map<string, BuildMemo["replies"]>();
  readonly #kinds = new Map<string, { readonly fingerprint: string; readonly kinds: ObjectKind[] }>();

  /** Returns the cached kinds if the script and its environment have not changed. Otherwise it calls `read`. */
  kindsOf({ id, diagnostics }: InstalledMod, environment: ScriptEnvironment, read: () => ObjectKind[]): ObjectKind[] {
    const fingerprint = JSON.stringify({ ...environment, mods: [...environment.mods] });
    const known = this.#kinds.get(id);
    if (known?.fingerprint === fingerprint) return known.kinds;
    const faultsBefore = diagnostics.length;
    const kinds = read();
    if (diagnostics.length === faultsBefore) this.#kinds.set(id, { fingerprint, kinds });
    return kinds;
  }

  buildsOf({ name, text, scene }: LoadedMap): BuildMemo {
    const replies = getOrCreate(this.#builds, name, () => new Map());
    return { ground: [text, scene ? sceneKey(scene) : ""], replies };
  }
}
