import type { Diagnostic } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { warningsOf } from "../sharing/errors.ts";
import { unknownPackage } from "./explain-collisions.ts";
import type { Goal, Plan } from "./plan-versions.ts";
import type { RegistryClient } from "./registry-client.ts";
import { notReplaced, type WorkshopState } from "./workshop-state.ts";

/** Warns of deprecated versions, and of the mods in a goal that cannot get a newer one. */
export function warnOfPlan(
  client: RegistryClient,
  state: WorkshopState,
  { adding, updating }: Goal,
  { chosen, packuments }: Plan,
): Diagnostic[] {
  const named = new Set([...adding.keys(), ...updating]);
  const stuck = [...named].flatMap((id) => {
    const [mod, packument] = [state.mods.get(id), packuments.get(id)];
    if (mod && mod.origin !== "added") return warningsOf(mod.folder, notReplaced(id, state));
    return packument?.versions.length
      ? []
      : client.diagnose(id, { ...unknownPackage(id, packument), severity: "warning" });
  });
  const deprecations = [...chosen.values()].flatMap(({ id, version, deprecated, source }) => {
    if (!deprecated || !(source || named.has(id))) return [];
    const message = `the author of ${id} has deprecated ${version}: ${quote(deprecated)}`;
    return client.diagnose(id, {
      severity: "warning",
      code: "deprecated-version",
      message,
      hint: "move to another when you can",
    });
  });
  return [...stuck, ...deprecations];
}
