import type { Mod } from "../../content/content.ts";
import type { BuildState, LoadState, Resolution } from "../../content/loading/load-step.ts";
import { buildRegistry } from "../../content/loading/read-assets.ts";
import { readSettingValue } from "../../content/manifest/settings-field.ts";
import { loadOrder, modsUsedBy } from "../../content/order/load-order.ts";
import type { Choices } from "../../content/read-choices.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { tableEntries } from "../../formats/toml/read-table.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { Bindings } from "./bindings.ts";
import type { ModReader } from "./mod-reader.ts";

/** Builds the engine's part of the content from the enabled mods. Faults in the host's choices go to their documents. */
export function assembleContent(load: LoadState, resolution: Resolution, reader: ModReader): BuildState {
  const { choices } = load;
  const { enabled } = resolution.settlement;
  const ordered = loadOrder(enabled).flatMap((mod) => {
    const assets = load.assets.get(mod.id);
    return assets ? [{ mod, assets }] : [];
  });
  const bindings = new Bindings(choices);
  const mods = ordered.map(({ mod, assets }) => ({
    ...assets.listing,
    folder: mod.folder.shown("."),
    dependencies: modsUsedBy(mod, enabled).map(({ id }) => id),
    script: reader.scripts.get(mod.id)?.script ?? null,
    sounds: assets.sounds,
    images: assets.images,
    ...bindings.bind(mod),
    settings: settingsOf(mod, choices),
  }));
  const assets = ordered.map(({ assets }) => assets);
  // The steps add the map, and the fields that they have declared.
  const content = { mods, ...buildRegistry(assets) } as unknown as BuildState["content"];
  const files = new Map(assets.flatMap(({ bytes }) => [...bytes]));
  return { ...load, ...resolution, content, files, diagnostics: [], isRefused: false };
}

function settingsOf({ id, manifest: { settings } }: InstalledMod, choices: Choices): Mod["settings"] {
  const values = new Map([...settings].map(([name, setting]) => [name, setting.default]));
  const table = choices.settings.get(id);
  for (const node of table ? tableEntries(table) : []) {
    const setting = settings.get(node.key);
    if (setting) {
      values.set(node.key, readSettingValue(node, setting) ?? setting.default);
      continue;
    }
    const known =
      settings.size > 0 ? `its settings are ${quoteAll(settings.keys(), "and")}` : "remove it: the mod has none";
    const hint = didYouMean(node.key, settings.keys(), known);
    node.report({ code: "unknown-key", message: `${id} has no setting ${quote(node.key)}`, hint }, "key");
  }
  return Object.fromEntries(values);
}
