import type { InstalledMod } from "../../content/workshop.ts";
import type { ModScript } from "./compile-script.ts";
import { ModSources } from "./mod-sources.ts";
import type { ScriptCache } from "./script-cache.ts";

/** A mod's bundled script, or null if it does not bundle. Faults go to `mod.diagnostics`. */
export async function readScript(
  mod: InstalledMod,
  entry: string,
  cache: ScriptCache | null,
): Promise<ModScript | null> {
  const cached = cache?.get(new ModSources(mod.id, mod.folder), entry);
  if (cached) return cached;
  // Starting the bundler costs more than all the rest of a small workshop.
  const { compileScript } = await import("./compile-script.ts");
  const sources = new ModSources(mod.id, mod.folder);
  const faultsBefore = mod.diagnostics.length;
  const compiled = await compileScript(mod, sources, entry);
  if (compiled && mod.diagnostics.length === faultsBefore) cache?.put(sources, entry, compiled);
  return compiled;
}
