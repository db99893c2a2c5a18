import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { OnLoadResult, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import type { Fault } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { COMPUTED_IMPORT, IN_NODE_MODULES, refusePackage } from "./bundle-faults.ts";
import { refuseComputedImports, withoutSourceMap } from "./computed-imports.ts";
import { LOADERS, type ModSources } from "./mod-sources.ts";

const NAMESPACE = "mod";

/** The guest runtime has no zod, so a file that names a field helper gets an SDK with those bundled in. */
const NAMES_A_HELPER = /\b(color|angle|lines)Field\b/;
const SDK_NAMESPACE = "sdk";
const SDK_WITH_HELPERS = 'export * from "modyard/sdk"; export { angleField, colorField, linesField } from "helpers";';

/**
 * All that esbuild sees of a mod. Its files live in a namespace with no folder on the disk, so esbuild has nowhere to
 * look for a tsconfig.json or a package.json, and every byte comes through `sources`.
 */
export function modPlugin(sources: ModSources, zodFolder: string): Plugin {
  const zod = { path: join(zodFolder, "mini", "index.js"), sideEffects: false };
  const sdk = { path: "modyard/sdk", external: true };

  function resolveSdk(importer: string): OnResolveResult {
    return NAMES_A_HELPER.test(sources.get(importer)?.text ?? "") ? { path: "index", namespace: SDK_NAMESPACE } : sdk;
  }

  function resolve({ path, importer, kind }: OnResolveArgs): OnResolveResult {
    if (path === "modyard/sdk") return kind === "dynamic-import" ? importError(COMPUTED_IMPORT) : resolveSdk(importer);
    if (path === "zod/mini") return zod;
    if (!/^\.\.?([/\\]|$)/.test(path) || IN_NODE_MODULES.test(path)) return importError(refusePackage(path));
    const found = sources.read(path, kind === "entry-point" ? "." : posix.dirname(importer));
    return typeof found === "string" ? { path: found, namespace: NAMESPACE } : importError(found);
  }

  async function load(path: string): Promise<OnLoadResult> {
    const loader = LOADERS.get(posix.extname(path)) ?? "js";
    const source = sources.get(path) ?? new SourceText(path, "");
    const errors = await refuseComputedImports(source, `${NAMESPACE}:${path}`, loader);
    if (errors.length > 0) return { errors };
    return { loader, contents: loader === "json" ? source.text : withoutSourceMap(source.text) };
  }

  return {
    name: "modyard",
    setup(build) {
      // Only the entry and the mod's imports come here: esbuild follows zod's own, in the namespace "file", by itself.
      build.onResolve({ filter: /^\.\/server\.[jt]s$/ }, resolve);
      build.onResolve({ filter: /^/, namespace: NAMESPACE }, resolve);
      build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path }) => load(path));
      build.onResolve({ filter: /^/, namespace: SDK_NAMESPACE }, ({ path }) =>
        path === "zod/mini" ? zod : path === sdk.path ? sdk : { path, namespace: SDK_NAMESPACE },
      );
      build.onLoad({ filter: /^/, namespace: SDK_NAMESPACE }, ({ path }) => ({
        contents: path === "index" ? SDK_WITH_HELPERS : readFileSync(distFile("field-helpers.js")),
      }));
    },
  };
}

/** The path within the mod of a file as esbuild names it; undefined for one of zod's. */
export function pathInMod(name: string): string | undefined {
  return name.startsWith(`${NAMESPACE}:`) ? name.slice(NAMESPACE.length + 1) : undefined;
}

function importError(fault: Fault): OnResolveResult {
  return { errors: [{ text: fault.message, detail: fault }] };
}
