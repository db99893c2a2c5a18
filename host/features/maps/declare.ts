import { color } from "../../content/manifest/color-field.ts";
import { scenePath } from "../../content/manifest/file-fields.ts";
import { type ManifestTable, tableList } from "../../content/manifest/manifest-table.ts";
import { bareName } from "../../content/name-fields.ts";
import { type Field, type Located, located, text } from "../../formats/toml/fields.ts";
import { listOf, readTable } from "../../formats/toml/read-table.ts";
import type { DeclaredBlock } from "./file/map-file.ts";

const block: Field<DeclaredBlock> = (node) => {
  const required = { id: 'id = "grass"', color: 'color = "#5a9e4b"' };
  const values = readTable(node, { what: "a block", fields: { id: bareName, color }, required });
  return values.id && values.color !== undefined ? { id: values.id, color: values.color } : undefined;
};

export const BLOCKS = tableList("block", block);

/** Models for the views of map objects. */
export const SCENES: ManifestTable<readonly Located<string>[]> = {
  key: "scenes",
  field: listOf(scenePath),
  absent: [],
};

/** The map that the mod is played on, unless the host names another. */
export const DEFAULT_MAP: ManifestTable<Located<string> | null> = {
  key: "default_map",
  field: located(text),
  absent: null,
  mistakes: { declares: { map: 'did you mean "default_map"?', maps: "remove it: every maps/<name>.json is a map" } },
};
