import { type Config, isGranted } from "../../../content/config.ts";
import type { Script } from "../../../content/content.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import type { Diagnostic, Fault } from "../../../formats/diagnostic.ts";
import { quote } from "../../../formats/wording.ts";
import { ASKS } from "../../grants/declare.ts";
import { BUILT_IN_EVENTS } from "../chains.ts";
import { HOOKS } from "../declare.ts";

/** Warnings for hooks that would never be called. */
export function findIdleHooks(
  { id, manifest }: InstalledMod,
  script: Script | null | undefined,
  config: Config,
): Diagnostic[] {
  const hooks = manifest.get(HOOKS);
  const warning = (fault: Fault): Fault => ({ ...fault, severity: "warning" });
  const exported = ["on_before", "on_after"].filter((name) => script?.hooks?.[name]);
  if (hooks.length === 0) {
    const hint = 'add [[hooks]], and below it event = "author:mod/event/id"';
    return exported.map((name) =>
      manifest.node.diagnose(
        warning({ code: "no-effect", message: `the script exports ${name}, but this mod hooks no event`, hint }),
      ),
    );
  }
  // A script whose exports only running it would show is assumed to have them.
  const isHandled = exported.length > 0 || (script && !script.hooks);
  // An ask that is not granted has a warning of its own.
  const mayModerate = manifest.get(ASKS).moderate || isGranted(config, id, "moderate");
  return hooks.flatMap(({ event: { value: name, node } }) => {
    if (!isHandled) {
      const message = `this mod hooks ${quote(name)}, but has no on_before or on_after`;
      return node.diagnose(warning({ code: "missing-hook", message, hint: "export one from server.ts" }));
    }
    if (mayModerate || !BUILT_IN_EVENTS.get(name)?.needsGrant) return [];
    const message = `a hook on ${quote(name)} is called only with the grant "moderate"`;
    const hint = `add moderate = "the reason" below [asks], and have the host run: modyard grant ${id}`;
    return node.diagnose(warning({ code: "not-granted", message, hint }));
  });
}
