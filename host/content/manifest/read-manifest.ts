import { world } from "../../features/worlds/declare.ts";
import type { SourceText } from "../../formats/source-text.ts";
import { type Field, located, oneOf, text } from "../../formats/toml/fields.ts";
import { parseToml, tomlFromObject } from "../../formats/toml/parse-toml.ts";
import { entriesOf, listOf, readTable, table } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote } from "../../formats/wording.ts";
import type { Mod } from "../content.ts";
import { CONTENT_LIMITS } from "../content-limits.ts";
import { bareName, modIdKey } from "../name-fields.ts";
import { action } from "./action-field.ts";
import { archetype } from "./archetype-field.ts";
import { color } from "./color-field.ts";
import { command } from "./command-field.ts";
import { imagePath, repairWindowsPaths, scenePath, soundPath } from "./file-fields.ts";
import type { Manifest, Relation } from "./manifest.ts";
import { settings } from "./settings-field.ts";
import { range, version } from "./versions.ts";

/** Reads as much of a mod.toml as it can, so that the faults of the files it names are found in the same run. */
export function readManifest(source: SourceText): Manifest {
  return manifestFrom(parseToml(source, repairWindowsPaths(source.text)));
}

/** Stands in for a mod.toml that cannot be read at all. */
export function blankManifest(file: string): Manifest {
  return manifestFrom(tomlFromObject(file, undefined));
}

function manifestFrom(node: TomlNode): Manifest {
  const { mod = {}, declares = {}, ...rest } = readTable(node, SCHEMA);
  return {
    node,
    version: mod.version ?? null,
    description: mod.description ?? "",
    isPack: mod.kind === "pack",
    isGamemode: declares.roles?.includes("gamemode") ?? false,
    defaultMap: declares.default_map ?? null,
    sdk: mod.sdk ?? null,
    needs: rest.needs ?? [],
    wants: rest.wants ?? [],
    conflicts: rest.conflicts ?? [],
    archetypes: declares.archetype ?? [],
    sounds: declares.sounds ?? [],
    images: declares.images ?? [],
    scenes: declares.scenes ?? [],
    actions: declares.action ?? [],
    commands: declares.command ?? [],
    blocks: declares.block ?? [],
    worlds: declares.world ?? [],
    settings: rest.settings ?? new Map(),
  };
}

const relations: Field<Relation[]> = (node) =>
  entriesOf(node).flatMap((entry) => {
    const [id, versions] = [modIdKey(entry), range(entry)];
    return id && versions ? [{ id, range: versions, node: entry }] : [];
  });

const block: Field<Mod["blocks"][number]> = (node) => {
  const required = { id: 'id = "grass"', color: 'color = "#5a9e4b"' };
  const values = readTable(node, { what: "a block", fields: { id: bareName, color }, required });
  return values.id && values.color !== undefined ? { id: values.id, color: values.color } : undefined;
};

const FOR_THE_HOST = "whoever hosts the mod writes this in the workshop's server.toml";
const FROM_PATH = "remove it: a mod's id comes from its folders, <author>/<mod>";

const SCHEMA = {
  what: "a manifest",
  fields: {
    mod: table({
      what: "[mod]",
      fields: { version, description: text, license: text, sdk: located(range), kind: oneOf(["mod", "pack"]) },
      required: { version: 'version = "0.1.0"' },
      mistakes: { id: FROM_PATH, name: FROM_PATH, author: FROM_PATH, roles: "move it below [declares]" },
    }),
    needs: relations,
    wants: relations,
    conflicts: relations,
    declares: table({
      what: "[declares]",
      fields: {
        roles: listOf(oneOf(["gamemode"])),
        default_map: located(text),
        sounds: listOf(soundPath),
        images: listOf(imagePath),
        scenes: listOf(scenePath),
        archetype: declarations("archetype", archetype),
        action: declarations("action", located(action)),
        command: declarations("command", located(command)),
        block: declarations("block", block),
        world: declarations("world", world),
      },
      mistakes: { map: 'did you mean "default_map"?', maps: "remove it: every maps/<name>.json is a map" },
    }),
    settings,
  },
  required: { mod: '[mod], and below it version = "0.1.0"' },
  mistakes: {
    version: "move it below [mod]",
    grants: `${FOR_THE_HOST}, as [[grants]]; a mod cannot give itself authority`,
    ...Object.fromEntries(["session", "network", "limits", "fleet"].map((key) => [key, FOR_THE_HOST])),
    keys: `a mod declares its keys with [[declares.action]]; to change them, ${FOR_THE_HOST}`,
    commands: `a mod declares its commands with [[declares.command]]; to rename them, ${FOR_THE_HOST}`,
    dependencies: 'did you mean "needs"?',
    archetype: "write [[declares.archetype]]",
    action: "write [[declares.action]]",
    command: "write [[declares.command]]",
    block: "write [[declares.block]]",
    world: "write [[declares.world]]",
  },
};

/** A list of tables that each have an id of their own. */
function declarations<Item>(kind: string, item: Field<Item>): Field<Item[]> {
  return (node) => {
    const most = CONTENT_LIMITS.declarationsPerMod;
    if (Array.isArray(node.value) && node.value.length > most) {
      const message = `this mod declares ${node.value.length} ${kind}s, and the limit is ${most}`;
      return node.report({ code: "mod-too-large", message, hint: "split it into several mods" });
    }
    const seen = new Set<unknown>();
    return listOf((entry) => {
      const id = entry.child("id");
      // A command's id may be written with its slash.
      const name = typeof id.value === "string" ? id.value.replace(/^\//, "") : undefined;
      const isRepeat = name !== undefined && seen.has(name);
      seen.add(name);
      const value = item(entry);
      if (!isRepeat) return value;
      const message = `this mod already declares the ${kind} ${quote(String(id.value))}`;
      return id.report({ code: "duplicate-id", message, hint: "give this one another id, or remove it" });
    })(node);
  };
}
