import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Watch } from "../content/workshop.ts";
import { checkMap, checkMapsAlone, type MapCheck } from "../features/maps/load/check-map.ts";
import type { Placement, PlaceRequest } from "../features/maps/load/place-props.ts";
import { type MapPreview, type PreviewRequest, previewMap, viewContent } from "../features/maps/load/preview-map.ts";
import { refuseUnneededMods } from "../features/maps/load/unneeded-mods.ts";
import { type Explained, type ExplainRequest, explainKey } from "../features/spawners/load/explain-key.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { cacheFolder } from "../runtime/cache-folder.ts";
import { distFile } from "../runtime/package-paths.ts";
import { findScript } from "../sandbox/bundle/find-script.ts";
import { ScriptCache } from "../sandbox/bundle/script-cache.ts";
import { inspectFile } from "./inspect/inspect-file.ts";
import type { Loaded, LoadRequest } from "./load.ts";
import type { LoadMemo } from "./load-memo.ts";
import { loadPeerContent } from "./load-peer-content.ts";
import { loadWorkshop, type Survey } from "./load-workshop.ts";
import type { Refused } from "./process/loader-protocol.ts";
import type { Reloaded, ReloadRequest } from "./reload-job.ts";
import { vetMods } from "./sharing/vet-mods.ts";
import { checkTypes } from "./typings/check-types.ts";
import { readTypings } from "./typings/read-typings.ts";

type TypesRequest = LoadRequest & { readonly only: readonly string[] | null };

interface TypeFaults {
  /** By mod, of those that were really checked. A script that does not bundle is not. */
  readonly checked: ReadonlyMap<string, readonly Diagnostic[]>;
  /** The ids of all selected mods that have a script. */
  readonly scripted: readonly string[];
}

/**
 * What the loader process can do. Each job is `(request, watch) => result`, of plain data, and `runLoader(name, request)`
 * takes its types from here. A job whose code is heavy should `import()` it, since every session waits for this process.
 */
export const jobs = {
  async load(request: LoadRequest, watch: Watch): Promise<Loaded | Refused> {
    const { loaded, diagnostics } = await loadWorkshop(request, watch, openScriptCache());
    return loaded ?? { diagnostics };
  },

  /** All the work of `load`, with none of the bytes sent back. */
  async survey(request: LoadRequest & { readonly everyMod: boolean }, watch: Watch): Promise<Survey> {
    const { diagnostics, describeMods } = await loadWorkshop(request, watch, openScriptCache());
    return { diagnostics, mods: describeMods(request.everyMod) };
  },

  /** A survey, with the scripts' types checked too. */
  async check(request: LoadRequest, watch: Watch): Promise<Survey> {
    const { diagnostics, describeMods } = await loadWorkshop(
      request,
      watch,
      openScriptCache(),
      null,
      async (selected, reader) => [...(await checkTypes(selected, reader, watch)).values()].flat(),
    );
    return { diagnostics: refuseUnneededMods(diagnostics), mods: describeMods(false) };
  },

  /** The faults of scripts' types alone: of all enabled mods, or `only` of these. */
  async types(request: TypesRequest, watch: Watch, memo: LoadMemo): Promise<TypeFaults | Refused> {
    let faults: TypeFaults | undefined;
    const { diagnostics } = await loadWorkshop(request, watch, openScriptCache(), memo, async (selected, reader) => {
      const checked = await checkTypes(selected, reader, watch, undefined, request.only);
      const scripted = selected.filter((mod) => findScript({ ...mod, diagnostics: [] })).map(({ id }) => id);
      faults = { checked, scripted };
      return [];
    });
    return faults ?? { diagnostics };
  },

  /** `load`, for a process that is asked again and again. */
  async reload(request: ReloadRequest, watch: Watch, memo: LoadMemo): Promise<Reloaded | Refused> {
    const { loaded, diagnostics } = await loadWorkshop(request, watch, openScriptCache(), memo);
    return loaded ? (await import("./reload-job.ts")).answerReload(loaded, request.known, memo) : { diagnostics };
  },

  previewMap: (request: PreviewRequest, watch: Watch, memo: LoadMemo): Promise<MapPreview | Refused> =>
    previewMap(request, watch, openScriptCache(), memo),

  checkMap: (request: PreviewRequest, watch: Watch): Promise<MapCheck | Refused> =>
    checkMap(request, watch, openScriptCache()),

  checkMapsAlone: (request: { readonly workshop: string; readonly mod: string }, watch: Watch): Promise<Refused> =>
    checkMapsAlone(request, watch, openScriptCache()),

  placeProps: async (request: PlaceRequest, watch: Watch, memo: LoadMemo): Promise<Placement | Refused> =>
    (await import("../features/maps/load/place-props.ts")).placeProps(request, watch, openScriptCache(), memo),

  explain: (request: ExplainRequest, watch: Watch): Promise<Explained | Refused> =>
    explainKey(request, watch, openScriptCache()),

  /** Loads the code that most workshops need, so that V8 keeps it. It must read no mod, since it is not confined. */
  async compile(_: null): Promise<null> {
    await Promise.all([
      import("../features/worlds/load/read-world.ts"),
      import("../formats/gltf/read-scene.ts"),
      import("../features/maps/objects/read-kinds.ts"),
      import("../sandbox/bundle/compile-script.ts"),
      import("./typings/compiler.ts"),
    ]);
    return null;
  },

  views: viewContent,
  warmUp: async (_: null): Promise<null> => (await import("./reload-job.ts")).warmUp(),
  typings: readTypings,
  peer: loadPeerContent,
  inspect: inspectFile,
  vet: vetMods,
};

function openScriptCache(): ScriptCache {
  // The loader names each of its chunks by a hash of their contents, so this one file stands for all of its code.
  const build = createHash("sha256")
    .update(readFileSync(distFile("loader.js")))
    .update(readFileSync(distFile("field-helpers.js")))
    .digest("hex");
  return new ScriptCache(process.env.MODYARD_SCRIPT_CACHE ?? join(cacheFolder(), "scripts"), build);
}
