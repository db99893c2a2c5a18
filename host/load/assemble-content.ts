import type { Content, Mod } from "../content/content.ts";
import { readSettingValue } from "../content/manifest/settings-field.ts";
import { dependenciesOf, loadOrder, type ModsById } from "../content/order/load-order.ts";
import { buildRegistry } from "../content/read-assets.ts";
import type { InstalledMod } from "../content/workshop.ts";
import { gameMapOf, type LoadedMap } from "../features/maps/load/load-maps.ts";
import type { Population } from "../features/spawners/population.ts";
import { didYouMean } from "../formats/nearest.ts";
import { entriesOf } from "../formats/toml/read-table.ts";
import { quote, quoteAll } from "../formats/wording.ts";
import { Bindings } from "./bindings.ts";
import type { ModReader } from "./mod-reader.ts";
import type { Choices } from "./read-choices.ts";

/** Joins the enabled mods with the host's choices. Faults in those choices go to their documents. */
export function assembleContent(
  enabled: ModsById,
  reader: ModReader,
  choices: Choices,
  map: LoadedMap | undefined,
  population: Population,
): Omit<Content, "gamemode"> {
  const ordered = loadOrder(enabled).flatMap((mod) => {
    const assets = reader.assets.get(mod.id);
    return assets ? [{ mod, assets }] : [];
  });
  const bindings = new Bindings(choices);
  const mods = ordered.map(
    ({ mod, assets }): Mod => ({
      ...assets.listing,
      folder: mod.folder.shown("."),
      dependencies: dependenciesOf(mod, enabled).map(({ id }) => id),
      script: reader.scripts.get(mod.id)?.script ?? null,
      sounds: assets.sounds,
      images: assets.images,
      ...bindings.bind(mod),
      blocks: mod.manifest.blocks,
      settings: settingsOf(mod, choices),
      ...(reader.spawnData.has(mod.id) && { spawnData: reader.spawnData.get(mod.id)?.hash ?? "" }),
    }),
  );
  const { archetypes, scenes } = buildRegistry(ordered.map(({ assets }) => assets));
  return { mods, archetypes, scenes, map: gameMapOf(map, enabled, scenes), population };
}

function settingsOf({ id, manifest: { settings } }: InstalledMod, choices: Choices): Mod["settings"] {
  const values = new Map([...settings].map(([name, setting]) => [name, setting.default]));
  const table = choices.settings.get(id);
  for (const node of table ? entriesOf(table) : []) {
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
