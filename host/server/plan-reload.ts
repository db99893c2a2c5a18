import { isDeepStrictEqual } from "node:util";
import type { Mod } from "../content/content.ts";
import type { Loaded } from "../load/load.ts";
import type { NewScript } from "../simulation/link.ts";

interface ReloadPlan {
  /** The ids of the mods that are new, gone or different. */
  readonly edited: readonly string[];
  /** The new scripts of the mods that differ in nothing else. */
  readonly scripts: readonly NewScript[];
  /** New isolates are not enough: the world must be built again around new content or rules. */
  readonly rebuilds: boolean;
}

/** Compares two loads of a workshop, to find what a reload must do. */
export function planReload(from: Loaded, to: Loaded): ReloadPlan {
  const before = new Map(from.content.mods.map((mod) => [mod.id, mod]));
  const edited: string[] = [];
  const scripts: NewScript[] = [];
  for (const mod of to.content.mods) {
    const old = before.get(mod.id);
    before.delete(mod.id);
    const sameLimits = isDeepStrictEqual(limitsOf(from, mod), limitsOf(to, mod));
    if (sameLimits && isDeepStrictEqual(old, mod)) continue;
    edited.push(mod.id);
    if (sameLimits && mod.script && old && isDeepStrictEqual(withoutCode(old), withoutCode(mod)))
      scripts.push({ mod: mod.id, script: mod.script });
  }
  return { edited: [...edited, ...before.keys()], scripts, rebuilds: !isDeepStrictEqual(worldOf(from), worldOf(to)) };
}

export function withScripts<T extends Pick<Loaded, "content">>(holder: T, scripts: readonly NewScript[]): T {
  const byMod = new Map(scripts.map(({ mod, script }) => [mod, script]));
  const mods = holder.content.mods.map((mod) => ({ ...mod, script: byMod.get(mod.id) ?? mod.script }));
  return { ...holder, content: { ...holder.content, mods } };
}

function worldOf({ content, config }: Loaded): object {
  // Any edit of a script may change its views, which pages fetch again only with a new world.
  const drawing = new Set(content.map.props.flatMap(({ object }) => (object?.hasView ? object.mod : [])));
  return {
    ...content,
    mods: content.mods.map((mod) => (drawing.has(mod.id) ? mod : withoutCode(mod))),
    config: { ...config, network: null },
  };
}

function withoutCode(mod: Mod): object {
  return { ...mod, script: mod.script !== null };
}

function limitsOf({ config }: Loaded, { id }: Mod): object {
  return config.modLimits[id] ?? config.limits;
}
