import type { Loaded, LoadRequest } from "../content/loading/request.ts";
import { ContentError } from "./content-error.ts";
import { restoreProps } from "./flat-props.ts";
import { withLoadCache } from "./load-cache.ts";
import { runLoader } from "./process/run-loader.ts";
import type { LocalMods, PeerRequest } from "./workshop/load-local-mods.ts";

export type { Loaded, LoadRequest };

/** Loads a workshop in a disposable process. Rejects with a `ContentError` when no session could start from it. */
export async function load(request: LoadRequest): Promise<Loaded> {
  const flat = await withLoadCache(request, async () => {
    const outcome = await runLoader("load", request);
    if ("content" in outcome) return outcome;
    throw new ContentError(outcome.diagnostics);
  });
  return restoreProps(flat);
}

/** Reads no script and no server.toml, and resolves no dependency. Rejects only if the workshop cannot be read at all. */
export async function loadForPeer(request: PeerRequest): Promise<LocalMods> {
  const outcome = await runLoader("peer", request);
  if ("mods" in outcome) return outcome;
  throw new ContentError(outcome.diagnostics);
}
