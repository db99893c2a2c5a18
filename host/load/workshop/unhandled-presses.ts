import type { BuildState } from "../../content/loading/load-step.ts";
import { modsUsedBy } from "../../content/order/load-order.ts";
import { patchesState } from "../../content/patches/patches-step.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote } from "../../formats/wording.ts";
import type { ModReader } from "./mod-reader.ts";

/**
 * Warns of archetypes that can be pressed, if there is no `on_interact` in their mod, in a mod that may spawn them, or
 * in the mod of one that they extend.
 */
export function warnOfUnhandledPresses(mods: readonly InstalledMod[], build: BuildState, { scripts }: ModReader): void {
  // A script that does not bundle, or whose exports only running it would show, is assumed to have the hook.
  const handlers = mods.filter(({ id }) => scripts.has(id) && (scripts.get(id)?.exported?.has("on_interact") ?? true));
  const { enabled } = build.loadable;
  const handled = new Set(handlers.flatMap((mod) => [mod, ...modsUsedBy(mod, enabled)].map(({ id }) => id)));
  for (const mod of mods) {
    for (const { id, node, base, behaviour } of handled.has(mod.id) ? [] : mod.manifest.archetypes) {
      if (behaviour.interact && !base) warn(id, node);
    }
  }
  for (const { name, declaration, patches, bases } of build.state.get(patchesState).linked.archetypes.values()) {
    const tables = bases.length > 0 ? [declaration, ...patches] : patches;
    const last = tables.findLast(({ keys }) => keys.interact !== undefined);
    const isHandled = handled.has(declaration.mod) || bases.some((base) => handled.has(base.declaration.mod));
    if (last?.keys.interact && !isHandled) warn(name, last.node);
  }
}

function warn(name: string, node: TomlNode): void {
  const message = `${quote(name)} can be pressed, but no script has an on_interact to hear it`;
  const hint = "export function on_interact from server.ts, here or in the mod that spawns it; or remove this line";
  node.child("interact").report({ severity: "warning", code: "missing-hook", message, hint }, "key");
}
