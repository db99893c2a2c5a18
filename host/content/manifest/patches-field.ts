import type { Field, Located } from "../../formats/toml/fields.ts";
import { table, tableEntries } from "../../formats/toml/read-table.ts";
import { modIdKey } from "../name-fields.ts";
import { archetypePatch } from "./archetype-field.ts";
import { limitedList } from "./manifest-table.ts";
import { plainValue } from "./settings-field.ts";

/** The names and values are checked against the target's settings when mods are linked. */
const settingPatches: Field<Located<string>[]> = (node) =>
  tableEntries(node).flatMap((entry) => {
    const id = modIdKey(entry);
    if (id === undefined) return [];
    for (const value of tableEntries(entry)) plainValue(value);
    return { value: id, node: entry };
  });

export const patchesField = table({
  what: "[patches]",
  fields: { archetype: limitedList("patches", archetypePatch), settings: settingPatches },
});
