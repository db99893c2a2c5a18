import { type ModsById, modsUsedBy } from "../../content/order/load-order.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { quote } from "../../formats/wording.ts";
import type { ModReader } from "./mod-reader.ts";

/** Warns of archetypes that can be pressed, if neither their mod nor a mod that may spawn them has an `on_interact`. */
export function warnOfUnhandledPresses(mods: readonly InstalledMod[], enabled: ModsById, { scripts }: ModReader): void {
  // A script that does not bundle, or whose exports only running it would show, is assumed to have the hook.
  const handlers = mods.filter(({ id }) => scripts.has(id) && (scripts.get(id)?.exported?.has("on_interact") ?? true));
  const handled = new Set(handlers.flatMap((mod) => [mod, ...modsUsedBy(mod, enabled)]));
  for (const mod of mods) {
    for (const { id, node, behaviour } of handled.has(mod) ? [] : mod.manifest.archetypes) {
      if (!behaviour.interact) continue;
      const message = `${quote(id)} can be pressed, but no script has an on_interact to hear it`;
      const hint = "export function on_interact from server.ts, here or in the mod that spawns it; or remove this line";
      node.child("interact").report({ severity: "warning", code: "missing-hook", message, hint }, "key");
    }
  }
}
