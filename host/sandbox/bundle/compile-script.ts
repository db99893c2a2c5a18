import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Script } from "../../content/content.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import { type CodePosition, describeSyntaxError } from "./bundle-faults.ts";
import { bundleScript } from "./bundle-script.ts";
import { checkHook } from "./check-hooks.ts";
import { ImportChains } from "./import-chains.ts";
import { withoutZod } from "./link-zod.ts";
import { listExports, type ScriptExport } from "./list-exports.ts";
import type { ModSources } from "./mod-sources.ts";

export interface ModScript {
  readonly script: Script;
  /** The names of the script's exports. Null if they cannot be found without running it. */
  readonly exported: ReadonlySet<string> | null;
}

export interface Entry {
  /** Within the mod. */
  readonly path: string;
  /** The host calls no export of a library, so none is checked as a hook. */
  readonly isLibrary: boolean;
}

/** Bundles a mod's script or library, and checks a script's hooks. `compiled` is null if there is no bundle. */
export async function compileScript(
  sources: ModSources,
  { path, isLibrary }: Entry,
): Promise<{ compiled: ModScript | null; diagnostics: Diagnostic[] }> {
  const bundling = await bundleScript(sources, path);
  const [{ script }, diagnostics] = [bundling, bundling.diagnostics.slice(0, MOST_FAULTS_PER_FILE)];
  if (!script) return { compiled: null, diagnostics };
  let exports: ScriptExport[] | null;
  let map: TraceMap | undefined;

  function report(position: CodePosition, length: number, fault: Fault): void {
    map ??= new TraceMap(script?.sourceMap ?? "");
    const { source, line, column } = originalPositionFor(map, position);
    const module = sources.listModules().find(({ name }) => sources.sourceName(name) === source);
    if (!module || line === null) diagnostics.push(diagnoseFile(sources.mod.folder.shown(path), fault));
    else diagnostics.push(...new ImportChains(sources).diagnose(module, { line, column: column + 1, length }, fault));
  }

  try {
    exports = listExports(withoutZod(script.code));
  } catch (error) {
    // esbuild passes on some code that no engine accepts, such as a faulty regular expression.
    const { message, position } = describeSyntaxError(error);
    report(position, 1, { code: "script-error", message, hint: "mend the code here" });
    return { compiled: null, diagnostics };
  }
  if (!exports || isLibrary) return { compiled: { script, exported: null }, diagnostics };
  const exported = new Set(exports.map(({ name }) => name));
  for (const item of exports) {
    const fault = checkHook(item, exported);
    if (fault) report(item.position, item.name.length, fault);
  }
  const hooks = Object.fromEntries(exports.map(({ name, position: { line, column } }) => [name, { line, column }]));
  return { compiled: { script: { ...script, hooks }, exported }, diagnostics };
}
