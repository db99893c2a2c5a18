import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { JobLoader, Loader } from "../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest, ModSummary } from "../content/loading/request.ts";
import { promoteDependencyWarnings } from "../content/order/loadable-mods.ts";
import { sha256 } from "../content/sha256.ts";
import type { LoadMonitor } from "../content/workshop.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { cacheFolder } from "../runtime/cache-folder.ts";
import { distFile } from "../runtime/package-paths.ts";
import { findScript } from "../sandbox/bundle/find-script.ts";
import { ZOD_FILE } from "../sandbox/bundle/link-zod.ts";
import { ScriptCache } from "../sandbox/bundle/script-cache.ts";
import { explainKey } from "./explain-job.ts";
import { FEATURE_JOBS, STEPS } from "./features.ts";
import { type FlatLoaded, flattenProps } from "./flat-props.ts";
import { inspectFile } from "./inspect/inspect-file.ts";
import type { OpenRequest } from "./registry/open-packages.ts";
import type { Reloaded, ReloadRequest } from "./reload-job.ts";
import { validateMods } from "./sharing/validate-mods.ts";
import { checkTypes } from "./typings/check-types.ts";
import { readTypings } from "./typings/read-typings.ts";
import { loadLocalMods } from "./workshop/load-local-mods.ts";
import type { LoadMemo } from "./workshop/load-memo.ts";
import { createLoader, type LoadOptions, loadWorkshop } from "./workshop/load-workshop.ts";

type TypesRequest = LoadRequest & { readonly only: readonly string[] | null };

interface TypeFaults {
  /** The faults by mod, for the mods that were checked. A script that does not bundle is not checked. */
  readonly checked: ReadonlyMap<string, readonly Diagnostic[]>;
  /** The ids of all selected mods that have a script or a library. */
  readonly scripted: readonly string[];
}

interface ModList {
  readonly mods: readonly ModSummary[];
  readonly diagnostics: readonly Diagnostic[];
}

/** What every job is given after its request. */
export interface JobContext extends JobLoader {
  readonly memo: LoadMemo;
}

/**
 * What the loader process can do. A job's request and result are plain data, and `runLoader(name, request)` takes its
 * types from here. A job whose code is heavy should `import()` it, since every session waits for this process.
 */
export const jobs = {
  ...FEATURE_JOBS,

  async load(request: LoadRequest, { load }: JobContext): Promise<FlatLoaded | JobRefusal> {
    const { loaded, diagnostics } = await load({ ...request, onlyChosenMap: true });
    return loaded ? flattenProps(loaded) : { diagnostics };
  },

  /** Loads the workshop and builds every map, and sends none of the bytes back. */
  async listMods(request: LoadRequest & { readonly everyMod: boolean }, { load }: JobContext): Promise<ModList> {
    const { diagnostics, describeMods } = await load(request);
    return { diagnostics, mods: describeMods(request.everyMod) };
  },

  /** Like `listMods`, and also checks the scripts' types. */
  async check(request: LoadRequest, { monitor }: JobContext): Promise<ModList> {
    const check: LoadOptions["check"] = async (mods, reader) => [...(await checkTypes(mods, reader)).values()].flat();
    const { diagnostics, describeMods } = await loadWorkshop(request, { monitor, cache: openScriptCache(), check });
    return { diagnostics: promoteDependencyWarnings(diagnostics), mods: describeMods(false) };
  },

  /** The faults of scripts' types alone: of all enabled mods, or `only` of these. */
  async types(request: TypesRequest, { monitor, memo }: JobContext): Promise<TypeFaults | JobRefusal> {
    let faults: TypeFaults | undefined;
    const check: LoadOptions["check"] = async (mods, reader) => {
      const checked = await checkTypes(mods, reader, undefined, request.only);
      const scripted = mods
        .filter((mod) => mod.manifest.library || findScript({ ...mod, diagnostics: [] }))
        .map(({ id }) => id);
      faults = { checked, scripted };
      return [];
    };
    const options = { monitor, cache: openScriptCache(), memo, check };
    const { diagnostics } = await loadWorkshop({ ...request, onlyChosenMap: true }, options);
    return faults ?? { diagnostics };
  },

  /** Like `load`, for a warm loader. It leaves out what the caller already has. */
  async reload(request: ReloadRequest, { withMemo, memo }: JobContext): Promise<Reloaded | JobRefusal> {
    const { loaded, diagnostics } = await withMemo.load({ ...request, onlyChosenMap: true });
    if (!loaded) return { diagnostics };
    return (await import("./reload-job.ts")).answerReload(loaded, request.known, memo);
  },

  /** Loads the code that most workshops need, so that V8 keeps it. It must read no mod, since it is not confined. */
  async compile(_: null): Promise<null> {
    await Promise.all([
      ...STEPS.map((step) => step.preload?.()),
      import("../formats/gltf/read-scene.ts"),
      import("../sandbox/bundle/compile-script.ts"),
      import("./typings/compiler.ts"),
    ]);
    return null;
  },

  warmUp: async (_: null): Promise<null> => (await import("./reload-job.ts")).warmUp(),
  explain: explainKey,
  typings: readTypings,
  peer: loadLocalMods,
  inspect: inspectFile,
  validate: validateMods,
  packages: async (request: { readonly workshop: string; readonly mod: string }, loader: JobContext) =>
    (await import("./sharing/used-packages.ts")).readUsedPackages(request, loader),
  describe: async (request: { readonly workshop: string }, loader: JobContext) =>
    (await import("./registry/describe-mods.ts")).describeMods(request, loader),
  openPackages: async (request: OpenRequest, loader: JobContext) =>
    (await import("./registry/open-packages.ts")).openPackages(request, loader),
};

export function createJobContext(monitor: LoadMonitor, memo: LoadMemo): JobContext {
  const loaderWith = (memo: LoadMemo | null): Loader => ({
    ...createLoader({ monitor }),
    load: (request) => loadWorkshop(request, { monitor, cache: openScriptCache(), memo }),
  });
  return { ...loaderWith(null), withMemo: loaderWith(memo), memo };
}

function openScriptCache(): ScriptCache {
  // The loader names each of its chunks by a hash of their contents, so hashing loader.js covers all of its code.
  const build = sha256(
    Buffer.concat(["loader.js", "field-helpers.js", ZOD_FILE].map((name) => readFileSync(distFile(name)))),
  );
  return new ScriptCache(process.env.MODYARD_SCRIPT_CACHE ?? join(cacheFolder(), "scripts"), build);
}
