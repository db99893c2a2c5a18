import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Script } from "../../content/content.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import { type CodePosition, describeSyntaxError } from "./bundle-faults.ts";
import { bundleScript } from "./bundle-script.ts";
import { checkHook } from "./check-hooks.ts";
import { listExports, type ScriptExport } from "./list-exports.ts";
import type { ModSources } from "./mod-sources.ts";

export interface ModScript {
  readonly script: Script;
  /** The names of the script's exports. Null if they cannot be found without running it. */
  readonly exported: ReadonlySet<string> | null;
}

/** Bundles a mod's script and checks its hooks. Faults go to `mod.diagnostics`; null if there is no bundle. */
export async function compileScript(mod: InstalledMod, sources: ModSources, entry: string): Promise<ModScript | null> {
  const { script, diagnostics } = await bundleScript(sources, entry);
  mod.diagnostics.push(...diagnostics.slice(0, MOST_FAULTS_PER_FILE));
  if (!script) return null;
  let exports: ScriptExport[] | null;
  let map: TraceMap | undefined;

  function diagnose(position: CodePosition, length: number, fault: Fault): Diagnostic {
    map ??= new TraceMap(script?.sourceMap ?? "");
    const { source, line, column } = originalPositionFor(map, position);
    const text = source === null ? undefined : sources.get(source.slice(sources.prefix.length));
    if (!text || line === null) return diagnoseFile(mod.folder.shown(entry), fault);
    return text.diagnose({ line, column: column + 1, length }, fault);
  }

  try {
    exports = listExports(script.code);
  } catch (error) {
    // esbuild passes on some code that no engine accepts, such as a faulty regular expression.
    const { message, position } = describeSyntaxError(error);
    mod.diagnostics.push(diagnose(position, 1, { code: "script-error", message, hint: "mend the code here" }));
    return null;
  }
  const exported = new Set(exports?.map(({ name }) => name));
  for (const item of exports ?? []) {
    const fault = checkHook(item, exported);
    if (fault) mod.diagnostics.push(diagnose(item.position, item.name.length, fault));
  }
  if (!exports) return { script, exported: null };
  const hooks = Object.fromEntries(exports.map(({ name, position: { line, column } }) => [name, { line, column }]));
  return { script: { ...script, hooks }, exported };
}
