import type { BuildState, LoadState, Resolution } from "../../content/loading/load-step.ts";
import { loadOrder, modsUsedBy } from "../../content/order/load-order.ts";
import { buildRegistry } from "../../content/patches/build-registry.ts";
import { patchesState } from "../../content/patches/patches-step.ts";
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
    needs: mod.manifest.needs.map(({ id }) => id),
    script: reader.scripts.get(mod.id)?.script ?? null,
    sounds: assets.sounds,
    images: assets.images,
    ...bind(mod),
  }));
  const assets = ordered.map(({ assets }) => assets);
  const { linked } = load.state.get(patchesState);
  // The steps add the map, the settings, and the fields that they have declared.
  const content = { mods, ...buildRegistry(linked, assets) } as unknown as BuildState["content"];
  const files = new Map(assets.flatMap(({ bytes }) => [...bytes]));
  const archetypeTables = new Map([...linked.archetypes].map(([name, { tables }]) => [name, tables]));
  return { ...load, ...resolution, content, archetypeTables, files, diagnostics: [], isRefused: false };
}
