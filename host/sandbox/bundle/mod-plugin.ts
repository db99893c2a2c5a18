import { join, posix } from "node:path";
import type { OnLoadResult, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import type { Fault } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { refuseComputedImports, withoutSourceMap } from "./computed-imports.ts";
import { COMPUTED_IMPORT, refusePackage } from "./import-faults.ts";
import { LOADERS, type ModSources } from "./mod-sources.ts";

const NAMESPACE = "mod";

/**
 * All that esbuild sees of a mod. Its files live in a namespace with no folder on the disk, so esbuild has nowhere to
 * look for a tsconfig.json or a package.json, and every byte comes through `sources`.
 */
export function modPlugin(sources: ModSources, zodFolder: string): Plugin {
  function resolve({ path, importer, kind }: OnResolveArgs): OnResolveResult {
    if (path === "modyard/sdk") return kind === "dynamic-import" ? refusal(COMPUTED_IMPORT) : { path, external: true };
    if (path === "zod/mini") return { path: join(zodFolder, "mini", "index.js"), sideEffects: false };
    if (!/^\.\.?([/\\]|$)/.test(path)) return refusal(refusePackage(path));
    const found = sources.read(path, kind === "entry-point" ? "." : posix.dirname(importer));
    return typeof found === "string" ? { path: found, namespace: NAMESPACE } : refusal(found);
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
    },
  };
}

/** The path within the mod of a file as esbuild names it; undefined for one of zod's. */
export function pathInMod(name: string): string | undefined {
  return name.startsWith(`${NAMESPACE}:`) ? name.slice(NAMESPACE.length + 1) : undefined;
}

function refusal(fault: Fault): OnResolveResult {
  return { errors: [{ text: fault.message, detail: fault }] };
}
