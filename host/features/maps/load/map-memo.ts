import type { InstalledMod } from "../../../content/workshop.ts";
import type { ObjectKind } from "../objects/built-prop.ts";
import type { ScriptSetting } from "../objects/object-script.ts";
import type { BuildMemo } from "../objects/script-runner.ts";
import type { LoadedMap } from "./load-maps.ts";

/** What a warm loader keeps of map objects, so that an edit of one mod does not run every other mod's script again. */
export const mapMemo = (): MapMemo => new MapMemo();

export class MapMemo {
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

  buildsOf({ name, text, scene }: LoadedMap): BuildMemo {
    const replies = this.#builds.get(name) ?? new Map();
    this.#builds.set(name, replies);
    return { ground: [text, JSON.stringify([scene?.hash, scene?.references])], replies };
  }
}
