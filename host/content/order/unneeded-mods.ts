import type { Diagnostic } from "../../formats/diagnostic.ts";

/**
 * A mod may name what belongs to a mod that it does not need, and then fails where it is installed alone. A session can
 * still start, so the loader only warns. The commands that check a mod turn those warnings into errors with this.
 */
export function refuseUnneededMods(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map((each) => (each.code === "unneeded-mod" ? { ...each, severity: "error" } : each));
}
