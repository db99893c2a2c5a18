import type { Watch } from "../content/workshop.ts";
import { inspectFile } from "./inspect-file.ts";
import type { Loaded, LoadRequest } from "./load.ts";
import { loadPeerContent } from "./load-peer-content.ts";
import { loadWorkshop, type Survey } from "./load-workshop.ts";
import type { Refused } from "./loader-protocol.ts";
import { vetMods } from "./sharing/vet-mods.ts";

/**
 * What the loader process can do. Each job is `(request, watch) => result`, of plain data, and `runLoader(name, request)`
 * takes its types from here. A job whose code is heavy should `import()` it, since every session waits for this process.
 */
export const jobs = {
  async load(request: LoadRequest, watch: Watch): Promise<Loaded | Refused> {
    const { loaded, diagnostics } = await loadWorkshop(request, watch);
    return loaded ?? { diagnostics };
  },

  /** All the work of `load`, with none of the bytes sent back. */
  async survey(request: LoadRequest & { readonly everyMod: boolean }, watch: Watch): Promise<Survey> {
    const { diagnostics, describeMods } = await loadWorkshop(request, watch);
    return { diagnostics, mods: describeMods(request.everyMod) };
  },

  peer: loadPeerContent,
  inspect: inspectFile,
  vet: vetMods,
};
