import type { BuildState, LoadState, Resolution } from "../../content/loading/load-step.ts";
import { buildRegistry } from "../../content/loading/read-assets.ts";
import { loadOrder, modsUsedBy } from "../../content/order/load-order.ts";
import { binder } from "./bindings.ts";
import type { ModReader } from "./mod-reader.ts";

/** Builds the engine's part of the content from the enabled mods. Faults in the host's choices go to their documents. */
export function assembleContent(load: LoadState, resolution: Resolution, reader: ModReader): BuildState {
  const { enabled } = resolution.loadable;
  const ordered = loadOrder(enabled).flatMap((mod) => {
    const assets = load.assets.get(mod.id);
    return assets ? [{ mod, assets }] : [];
  });
  const bind = binder(load.choices);
  const mods = ordered.map(({ mod, assets }) => ({
    ...assets.listing,
    folder: mod.folder.shown("."),
    dependencies: modsUsedBy(mod, enabled).map(({ id }) => id),
    script: reader.scripts.get(mod.id)?.script ?? null,
    sounds: assets.sounds,
    images: assets.images,
    ...bind(mod),
  }));
  const assets = ordered.map(({ assets }) => assets);
  // The steps add the map, and the fields that they have declared.
  const content = { mods, ...buildRegistry(assets) } as unknown as BuildState["content"];
  const files = new Map(assets.flatMap(({ bytes }) => [...bytes]));
  const archetypeTables = new Map(
    ordered.flatMap(({ mod: { id: mod }, assets }) =>
      assets.archetypes.map(({ id, node }) => [`${mod}/archetype/${id}`, [{ mod, node }]] as const),
    ),
  );
  return { ...load, ...resolution, content, archetypeTables, files, diagnostics: [], isRefused: false };
}
