import { addTo } from "../../formats/multimap.ts";
import { printToml } from "../../formats/toml/print-toml.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import type { Setting, SettingValue } from "../manifest/manifest.ts";
import { readOverrides } from "../manifest/read-overrides.ts";
import { readSettingValue } from "../manifest/settings-field.ts";
import type { ModsById } from "../order/load-order.ts";
import { resolveMod } from "../resolve-name.ts";
import type { InstalledMod } from "../workshop.ts";
import { type Assignment, Assignments, inPatchOrder, type PatchPass } from "./assignments.ts";

export interface SettingAssignment extends Assignment {
  readonly value: SettingValue;
}

/** Reads the settings patches of `patchers`, which are in load order. The result is by the id of the patched mod. */
export function linkSettings(patchers: ModsById, mods: ModsById): Map<string, SettingAssignment[]> {
  const patches = new Map<string, SettingAssignment[]>();
  for (const mod of patchers.values()) {
    for (const { value: id, node } of mod.manifest.settingPatches) {
      const target = resolveMod(id, "these settings belong", mod, mods);
      if (target && "code" in target) node.report(target, "key");
      else if (target) for (const each of readValues(target, node, mod.id, "update")) addTo(patches, id, each);
    }
  }
  return patches;
}

/** A mod's settings: its defaults, then other mods' patches, then the host's table in server.toml. */
export function assignSettings(
  mod: InstalledMod,
  patches: readonly SettingAssignment[] = [],
  hostTable?: TomlNode,
): Assignments<SettingAssignment> {
  const { settings, node } = mod.manifest;
  const defaults = [...settings].map(([name, setting]) =>
    assign(name, setting.default, node.child("settings").child(name).child("default"), mod.id, "plain"),
  );
  return new Assignments(inPatchOrder([...defaults, ...patches, ...readValues(mod, hostTable, "", "final")]));
}

function readValues(
  { manifest: { settings } }: InstalledMod,
  table: TomlNode | undefined,
  by: string,
  pass: PatchPass,
) {
  const read = (node: TomlNode) => readSettingValue(node, settings.get(node.key) as Setting);
  const values = readOverrides(table, "setting", settings.keys(), read);
  return [...values].map(([name, { value, node }]) => assign(name, value, node, by, pass));
}

function assign(field: string, value: SettingValue, node: TomlNode, mod: string, pass: PatchPass): SettingAssignment {
  return { field, value, node, mod, pass, text: () => printToml(value) };
}
