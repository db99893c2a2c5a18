import { chooseWorkshop, diagnoseMissingWorkshop } from "../content/find-mods.ts";
import { buildRegistry, type ModAssets, readAssets, type SharedScenes } from "../content/read-assets.ts";
import { type Watch, Workshop } from "../content/workshop.ts";
import type { PeerContent, PeerRequest } from "./load.ts";
import type { Refused } from "./process/loader-protocol.ts";

export async function loadPeerContent(request: PeerRequest, watch: Watch): Promise<PeerContent | Refused> {
  const root = chooseWorkshop(request.workshop);
  const missing = diagnoseMissingWorkshop(root);
  if (missing) return { diagnostics: [missing] };
  const mods = new Workshop(root, watch).getAll(new Set(request.mods));
  const shared: SharedScenes = new Map();
  const assets: ModAssets[] = [];
  for (const mod of mods) {
    if (mod.manifest.version !== null) assets.push(await readAssets(mod, shared, watch));
  }
  const diagnostics = mods.flatMap((mod) => mod.diagnostics);
  return { mods: assets.map(({ listing }) => listing), ...buildRegistry(assets), diagnostics };
}
