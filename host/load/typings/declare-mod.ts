import type { ReadMod } from "../../content/loading/load-step.ts";
import type { Setting } from "../../content/manifest/manifest.ts";
import { linkArchetypes, modsBehind } from "../../content/patches/link-archetypes.ts";
import { MergedKeys } from "../../content/patches/merged-keys.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { isError } from "../../formats/diagnostic.ts";
import { PartIndex } from "../../formats/gltf/part-paths.ts";
import type { Scene } from "../../formats/gltf/scene.ts";
import { block, LARGEST_UNION, literal, union } from "../../formats/type-text.ts";
import { STEPS } from "../features.ts";

const ANY_MODEL = "{ parts: string; animations: string }";

const GLOBALS = `declare global {
  /** Writes to the host's log. */
  var console: Console;
  interface Console {
${["log", "info", "debug", "warn", "error"].map((name) => `    ${name}(...values: unknown[]): void;`).join("\n")}
  }
}`;

/**
 * The text of a mod's generated .d.ts. What cannot be known, because a mod is absent or has errors, takes any string, so
 * that one fault does not bring false ones.
 */
export function declareMod(own: ReadMod, find: (id: string) => ReadMod | undefined): string {
  const { mod, assets } = own;
  const { actions, commands, settings } = mod.manifest;
  const findValid = (id: string): ReadMod | undefined => {
    const other = find(id);
    return other && isValid(other) ? other : undefined;
  };
  const dependencies = new Map(dependencyIds(mod).map((id) => [id, findValid(id)]));
  // The patches that count are this mod's and its dependencies', since it cannot know of any others.
  const linked = linkArchetypes(modsBehind([mod], (id) => findValid(id)?.mod)).archetypes;
  const modelOf: ModelFinder = (name) => {
    const tables = linked.get(name)?.tables;
    return tables && new MergedKeys(tables, (id) => (id === mod.id ? own : find(id))?.assets);
  };
  const archetypes = [
    ...declareArchetypes(own, "", modelOf),
    ...assets.archetypes.map((id) => {
      return `${literal(`${mod.id}/archetype/${id}`)}: Declarations["archetypes"][${literal(id)}];`;
    }),
    ...[...dependencies].flatMap(([id, other]) => {
      if (other) return declareArchetypes(other, `${id}/archetype/`, modelOf);
      return [`[name: \`${id}/archetype/\${string}\`]: ${ANY_MODEL};`];
    }),
  ];
  const idsOf = (declared: typeof actions | typeof commands, kind: string) =>
    // Not `never`, which any string may be compared with.
    union(declared.length > 0 ? declared.map(({ value }) => value.id) : [`(mod.toml declares no ${kind})`]);
  const declared = [
    ...block("archetypes: {", archetypes, "};"),
    `sounds: ${union(assets.sounds)};`,
    `images: ${union(assets.images)};`,
    ...STEPS.flatMap((step) => step.typings?.(own, dependencies) ?? []),
    `actions: ${idsOf(actions, "action")};`,
    `commands: ${idsOf(commands, "command")};`,
    ...block("settings: {", [...settings].flatMap(declareSetting), "};"),
  ];
  const members = [
    `id: ${literal(mod.id)};`,
    `dependencies: ${union(dependencies.keys())};`,
    ...(isValid(own) ? declared : []),
  ];
  return [
    '// Written by "modyard types" from mod.toml, the models and the mods that this one needs or wants. Do not edit.',
    'import type { Declarations } from "modyard/sdk";\n',
    ...block('declare module "modyard/sdk" {', block("interface Declarations {", members, "}"), "}\n"),
    `${GLOBALS}\n`,
  ].join("\n");
}

export function dependencyIds({ id: own, manifest: { needs, wants } }: InstalledMod): string[] {
  return [...new Set([...needs, ...wants].map(({ id }) => id))].filter((id) => id !== own);
}

/** Whether all that it declares could be read. A script's faults do not matter to that. */
function isValid({ mod }: ReadMod): boolean {
  return !mod.diagnostics.some((diagnostic) => isError(diagnostic) && !/\.[cm]?[jt]s$/.test(diagnostic.file));
}

/** Takes an archetype's full name. Undefined if what it extends is absent. */
type ModelFinder = (name: string) => MergedKeys | undefined;

function declareArchetypes({ mod, assets }: ReadMod, prefix: string, modelOf: ModelFinder): string[] {
  const firstUsers = new Map<Scene | undefined, string>();
  return assets.archetypes.map((id) => {
    const [name, merged] = [literal(prefix + id), modelOf(`${mod.id}/archetype/${id}`)];
    if (!merged) return `${name}: ${ANY_MODEL};`;
    const { scene } = merged;
    if (!scene) return `${name}: { parts: never; animations: never };`;
    const first = firstUsers.get(scene);
    if (first !== undefined) return `${name}: Declarations["archetypes"][${first}];`;
    firstUsers.set(scene, name);
    return `${name}: { parts: ${partsOf(scene)}; animations: ${union(scene.animations.map((each) => each.name))} };`;
  });
}

/** The type of a scene's part paths: each full path, and each suffix that begins with a unique name. */
function partsOf(scene: Scene): string {
  if (scene.nodes.filter(({ name }) => name !== "").length > LARGEST_UNION) return "string";
  const index = new PartIndex(scene);
  const paths = new Set<string>();
  for (const [node, { name }] of scene.nodes.entries()) {
    let path = "";
    for (let at = name === "" ? undefined : scene.nodes[node]; at; at = scene.nodes[at.parent]) {
      if (at.name === "") continue;
      path = path === "" ? at.name : `${at.name}/${path}`;
      if (typeof index.resolve(at.name) === "number" && typeof index.resolve(path) === "number") paths.add(path);
    }
    if (paths.size > LARGEST_UNION) return "string";
  }
  return union(paths);
}

function declareSetting([name, { default: value, choices, description }]: [string, Setting]): string[] {
  const comment = description ? [`/** ${description.replace(/\s+/g, " ").replaceAll("*/", "* /")} */`] : [];
  return [...comment, `${literal(name)}: ${choices ? union(choices) : typeof value};`];
}
