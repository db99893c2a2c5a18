import { archetype, loadMods } from "../../../support/loading.ts";
import { mod } from "../../../support/workshop.ts";

export const SPAWNERS = "data/spawners";
export const RULES = "data/spawn_rules";
export const DECLARATIONS = `${archetype("boar")}[[declares.block]]\nid = "moss"\ncolor = "#558844"\n`;

const record = (name: string, fields: Record<string, string | undefined>) =>
  `${name}(\n${Object.entries(fields)
    .flatMap(([field, value]) => (value === undefined ? [] : `  ${field}: ${value},\n`))
    .join("")})`;

/** A sound spawner with these fields changed. Its `id` is on line 2, and a further field on line 5. */
export const spawner = (fields = {}) =>
  record("Spawner", {
    id: '"wild:glade"',
    shape: "Region(min: (0, 0, 0), max: (5, 2, 7))",
    source: 'Rules(["wild:spawn/boar"])',
    ...fields,
  });

/** Likewise. */
export const rule = (fields = {}) =>
  record("SpawnRule", { id: '"wild:spawn/boar"', archetype: '"wild:boar"', category: '"wild:beast"', ...fields });

export const onBlock = (block: string) => `Ext(atom: "manifold:surface_block", args: (block: "${block}"))`;
export const inLight = (args: string) => `Ext(atom: "manifold:sky_light", args: (${args}))`;

/** A mod called "wild" with a category, a rule and a spawner, unless `files` replace them. */
export const wild = (files = {}, author = "ada") =>
  mod(`${author}:wild`, DECLARATIONS, undefined, {
    "data/spawn_categories/beast.ron": 'SpawnCategory(id: "wild:beast")',
    [`${RULES}/boar.ron`]: rule(),
    [`${SPAWNERS}/glade.ron`]: spawner(),
    ...files,
  });

export const dataMod = (id: string, files: Record<string, string>, manifest = "") =>
  mod(id, manifest, undefined, files);

export async function loadData(mods, request = {}) {
  const loaded = await loadMods(mods, request);
  const said = loaded.diagnostics.map(({ message, hint }) => `${message}; ${hint}`);
  return { ...loaded, ...loaded.content?.population, said };
}
