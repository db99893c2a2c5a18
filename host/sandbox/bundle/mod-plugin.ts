import { readFileSync } from "node:fs";
import { posix } from "node:path";
import type { OnLoadResult, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import type { Fault } from "../../formats/diagnostic.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { COMPUTED_IMPORT, LOADERS } from "./bundle-faults.ts";
import { checkImportCalls } from "./computed-imports.ts";
import { zodStub } from "./link-zod.ts";
import { hasSideEffects, isModule, type ModSources, type Module } from "./mod-sources.ts";
import { NAMESPACE, withoutSourceMap } from "./parse-module.ts";

/** What esbuild is told to bundle. The plugin gives it the real entry. */
export const ENTRY = "modyard-entry";

/** The guest runtime has no zod, so a file that names a field helper gets an SDK with those bundled in. */
const NAMES_A_HELPER = /\b(color|angle|lines)Field\b/;
const SDK_NAMESPACE = "sdk";
const SDK_WITH_HELPERS = 'export * from "modyard/sdk"; export { angleField, colorField, linesField } from "helpers";';
/** The path of a partial stub of zod starts with this, and ends with the name of the module that imports it. */
export const PARTIAL_ZOD = "zod/mini for ";
/** Matches anything that could be an `export *`, through which other files would use exports that this one never names. */
const MAY_EXPORT_ALL = /export\s*[*/]/;
const BUILT_IN: Readonly<Record<string, () => string | Uint8Array>> = {
  index: () => SDK_WITH_HELPERS,
  helpers: () => readFileSync(distFile("field-helpers.js")),
  empty: () => "module.exports = {};",
  "zod/mini": () => zodStub(),
};

/**
 * All that esbuild sees of a mod. Its files live in a namespace with no folder on the disk, so esbuild has nowhere to
 * look for a tsconfig.json or a package.json, and every byte comes through `sources`.
 */
export function modPlugin(sources: ModSources, entry: string, withWholeZod: boolean): Plugin {
  const zod = { path: "zod/mini", namespace: SDK_NAMESPACE, sideEffects: false };
  const sdk = { path: "modyard/sdk", external: true };

  const optionalRequires = new Map<string, readonly unknown[]>();

  function resolveSdk(importer: string): OnResolveResult {
    const text = sources.get(importer)?.source.text ?? "";
    return NAMES_A_HELPER.test(text) ? { path: "index", namespace: SDK_NAMESPACE } : sdk;
  }

  function resolveZod({ name, source, package: owner }: Module): OnResolveResult {
    // In a package, esbuild would not warn of a missing export.
    return withWholeZod || owner || MAY_EXPORT_ALL.test(source.text) ? zod : { ...zod, path: PARTIAL_ZOD + name };
  }

  function resolve({ path, importer, kind }: OnResolveArgs): OnResolveResult {
    if (path === "modyard/sdk") return kind === "dynamic-import" ? importError(COMPUTED_IMPORT) : resolveSdk(importer);
    if (path === "zod/mini") return resolveZod(sources.get(importer) as Module);
    const target = sources.resolve(path, importer, kind === "require-call");
    if (isModule(target)) return { path: target.name, namespace: NAMESPACE, sideEffects: hasSideEffects(target) };
    if (target === "empty") return { path: "empty", namespace: SDK_NAMESPACE };
    // An optional require() is left to throw as the script runs, and its package goes on without it.
    const isOptional = kind === "require-call" && optionalRequires.get(importer)?.includes(path);
    return target === "unavailable" || isOptional ? { path, external: true } : importError(target);
  }

  async function load(name: string): Promise<OnLoadResult> {
    const module = sources.get(name) as Module;
    const { errors, optional } = await checkImportCalls(module);
    if (errors.length > 0) return { errors };
    if (module.package) optionalRequires.set(name, optional);
    const [loader, { text }] = [LOADERS.get(posix.extname(name)) ?? "js", module.source];
    return { loader, contents: loader === "json" ? text : withoutSourceMap(text) };
  }

  return {
    name: "modyard",
    setup(build) {
      build.onResolve({ filter: new RegExp(`^${ENTRY}$`) }, () => ({ path: entry, namespace: NAMESPACE }));
      build.onResolve({ filter: /^/, namespace: NAMESPACE }, resolve);
      build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path }) => load(path));
      build.onResolve({ filter: /^/, namespace: SDK_NAMESPACE }, ({ path }) =>
        path === "zod/mini" ? zod : path === sdk.path ? sdk : { path, namespace: SDK_NAMESPACE },
      );
      build.onLoad({ filter: /^/, namespace: SDK_NAMESPACE }, ({ path }) => ({
        contents: BUILT_IN[path]?.() ?? zodStub(sources.get(path.slice(PARTIAL_ZOD.length))?.source.text),
      }));
    },
  };
}

/** The `Module.name` of a file as esbuild names it; undefined for one of Modyard's. */
export function moduleName(name: string): string | undefined {
  return name.startsWith(`${NAMESPACE}:`) ? name.slice(NAMESPACE.length + 1) : undefined;
}

function importError(fault: Fault): OnResolveResult {
  return { errors: [{ text: fault.message, detail: fault }] };
}
