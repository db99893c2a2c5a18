import type { Archetype, ModListing, SceneAsset } from "../../content/content.ts";
import { chooseWorkshop, diagnoseMissingWorkshop } from "../../content/find-mods.ts";
import type { Loader } from "../../content/loading/load-step.ts";
import type { ModAssets, SharedScenes } from "../../content/loading/mod-files.ts";
import { readAssets } from "../../content/loading/read-assets.ts";
import type { JobRefusal } from "../../content/loading/request.ts";
import { buildRegistry } from "../../content/patches/build-registry.ts";
import { linkArchetypes } from "../../content/patches/link-archetypes.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { STEPS } from "../features.ts";

export interface PeerRequest {
  readonly workshop?: string | undefined;
  /** The ids of the host's mods. */
  readonly mods: readonly string[];
}

/** A peer's own copies of the host's mods. */
export interface LocalMods {
  /** Those that are installed, in the order asked for. One with faults lists the files that could be read. */
  readonly mods: readonly ModListing[];
  readonly archetypes: readonly Archetype[];
  readonly scenes: readonly SceneAsset[];
  /** The faults of those copies. A mod whose manifest gives no version is not among `mods`. */
  readonly diagnostics: readonly Diagnostic[];
}

export async function loadLocalMods(
  request: PeerRequest,
  { monitor, openWorkshop }: Loader,
): Promise<LocalMods | JobRefusal> {
  const root = chooseWorkshop(request.workshop);
  const missing = diagnoseMissingWorkshop(root);
  if (missing) return { diagnostics: [missing] };
  const mods = openWorkshop(root).getAll(new Set(request.mods));
  const shared: SharedScenes = new Map();
  const assets: ModAssets[] = [];
  for (const mod of mods) {
    if (mod.manifest.version !== null) assets.push(await readAssets(mod, STEPS, shared, monitor));
  }
  const diagnostics = mods.flatMap((mod) => mod.diagnostics);
  // The host lists its mods in load order.
  const linked = linkArchetypes(new Map(mods.map((mod) => [mod.id, mod])));
  return { mods: assets.map(({ listing }) => listing), ...buildRegistry(linked, assets), diagnostics };
}
