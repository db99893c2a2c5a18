import type { SourceText } from "../../formats/source-text.ts";
import { type Field, type Located, located, oneOf, text } from "../../formats/toml/fields.ts";
import { parseToml, tomlFromObject } from "../../formats/toml/parse-toml.ts";
import { listOf, readTable, table, tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { modIdKey } from "../name-fields.ts";
import { archetype } from "./archetype-field.ts";
import { imagePath, repairWindowsPaths, soundPath } from "./file-fields.ts";
import { action, command } from "./input-fields.ts";
import type { Manifest, Relation } from "./manifest.ts";
import { type ManifestTable, tableList } from "./manifest-table.ts";
import { patchesField } from "./patches-field.ts";
import { settingsField } from "./settings-field.ts";
import { range, version } from "./versions.ts";

const ROLES: ManifestTable<string[]> = { key: "roles", field: listOf(oneOf(["gamemode"])), absent: [] };
const SOUNDS: ManifestTable<Located<string>[]> = { key: "sounds", field: listOf(soundPath), absent: [] };
const IMAGES: ManifestTable<Located<string>[]> = { key: "images", field: listOf(imagePath), absent: [] };
const ARCHETYPES = tableList("archetype", archetype);
const ACTIONS = tableList("action", located(action));
const COMMANDS = tableList("command", located(command));

/**
 * Reads as much of a mod.toml as it can, so that the faults of the files it names are found in the same run. `tables`
 * are those that features add to the engine's.
 */
export function readManifest(source: SourceText, tables: readonly ManifestTable[]): Manifest {
  return manifestFrom(parseToml(source, repairWindowsPaths(source.text)), tables);
}

/** An empty manifest, for a mod.toml that cannot be read at all. */
export function blankManifest(file: string): Manifest {
  return manifestFrom(tomlFromObject(file, undefined), []);
}

function manifestFrom(node: TomlNode, tables: readonly ManifestTable[]): Manifest {
  const schema = schemaWith([ROLES, SOUNDS, IMAGES, ARCHETYPES, ACTIONS, COMMANDS, ...tables]);
  const { mod = {}, declares = {}, patches = {}, ...rest } = readTable(node, schema);
  const get = <Value>({ key, isTopLevel, absent }: ManifestTable<Value>): Value =>
    Reflect.get(isTopLevel ? rest : declares, key) ?? absent;
  return {
    node,
    get,
    version: mod.version ?? null,
    description: mod.description ?? "",
    isPack: mod.kind === "pack",
    isGamemode: get(ROLES).includes("gamemode"),
    sdk: mod.sdk ?? null,
    library: mod.library ?? null,
    needs: rest.needs ?? [],
    wants: rest.wants ?? [],
    conflicts: rest.conflicts ?? [],
    archetypes: get(ARCHETYPES),
    archetypePatches: patches.archetype ?? [],
    settingPatches: patches.settings ?? [],
    sounds: get(SOUNDS),
    images: get(IMAGES),
    actions: get(ACTIONS),
    commands: get(COMMANDS),
    settings: rest.settings ?? new Map(),
  };
}

const relations: Field<Relation[]> = (node) =>
  tableEntries(node).flatMap((entry) => {
    const [id, versions] = [modIdKey(entry), range(entry)];
    return id && versions ? [{ id, range: versions, node: entry }] : [];
  });

const FOR_THE_HOST = "whoever hosts the mod writes this in the workshop's server.toml";
const FROM_PATH = "remove it: a mod's id comes from its folders, <author>/<mod>";

const modTable = table({
  what: "[mod]",
  fields: {
    version,
    description: text,
    license: text,
    sdk: located(range),
    library: located(text),
    kind: oneOf(["mod", "pack"]),
  },
  required: { version: 'version = "0.1.0"' },
  mistakes: { id: FROM_PATH, name: FROM_PATH, author: FROM_PATH, roles: "move it below [declares]" },
});

const MISTAKES = {
  version: "move it below [mod]",
  ...Object.fromEntries(["session", "network", "limits", "fleet"].map((key) => [key, FOR_THE_HOST])),
  keys: `a mod declares its keys with [[declares.action]]; to change them, ${FOR_THE_HOST}`,
  commands: `a mod declares its commands with [[declares.command]]; to rename them, ${FOR_THE_HOST}`,
  dependencies: 'did you mean "needs"?',
};

function schemaWith(tables: readonly ManifestTable[]) {
  const fieldsOf = (isTop: boolean): object =>
    Object.fromEntries(
      tables.flatMap(({ key, field, isTopLevel = false }) => (isTopLevel === isTop ? [[key, field]] : [])),
    );
  const declares = table({
    what: "[declares]",
    fields: { ...fieldsOf(false) },
    mistakes: Object.assign({}, ...tables.map(({ mistakes }) => mistakes?.declares)),
  });
  return {
    what: "a manifest",
    fields: {
      mod: modTable,
      needs: relations,
      wants: relations,
      conflicts: relations,
      declares,
      settings: settingsField,
      patches: patchesField,
      ...fieldsOf(true),
    },
    required: { mod: '[mod], and below it version = "0.1.0"' },
    mistakes: Object.assign({}, MISTAKES, ...tables.map(({ mistakes }) => mistakes?.top)),
  };
}
