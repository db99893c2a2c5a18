import { impliedKind, USUAL_LIGHT } from "../../../sdk/effect-settings.ts";
import type { Scene } from "../../formats/gltf/scene.ts";
import { printToml } from "../../formats/toml/print-toml.ts";
import { isTable, tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { type Archetype, rgbaHex, type SceneAsset } from "../content.ts";
import type { ModAssets } from "../loading/mod-files.ts";
import type { ArchetypeKeys } from "../manifest/manifest.ts";
import { type Assignment, Assignments } from "./assignments.ts";
import type { ArchetypeTable } from "./link-archetypes.ts";

/** Finds what was read of a mod's files, by the mod's id. */
export type AssetsOf = (id: string) => ModAssets | undefined;

export const COLOR_FIELD = "material.color";
const LIGHT_PREFIX = "light.";

/** A model brings its own materials, and a shape is its own collider. */
const CLEARS: Readonly<Record<string, readonly string[]>> = {
  scene: ["shape", COLOR_FIELD],
  shape: ["scene", "collider"],
};

export interface KeyAssignment extends Assignment {
  readonly node: TomlNode;
  readonly table: ArchetypeTable;
  /** Absent for a component's field, and for a light's. */
  readonly key?: keyof ArchetypeKeys;
}

/** An archetype's keys, as a list of tables leaves them. */
export class MergedKeys {
  readonly assignments = new Assignments<KeyAssignment>();
  readonly #assetsOf: AssetsOf;

  constructor(tables: readonly ArchetypeTable[], assetsOf: AssetsOf) {
    this.#assetsOf = assetsOf;
    for (const table of tables) this.apply(table);
  }

  apply(table: ArchetypeTable): void {
    const { keys, node } = table;
    // The form goes first, so that it does not clear the other keys of its own table.
    const names = (Object.keys(keys) as (keyof ArchetypeKeys)[]).sort((a, b) => +(b in CLEARS) - +(a in CLEARS));
    const assignments = names.flatMap((key): KeyAssignment | KeyAssignment[] => {
      if (key === "light") return assignLight(table);
      if (key === "color")
        return { ...assign(table, COLOR_FIELD, node.child("material").child(key), rgbaHex(keys[key] ?? 0)), key };
      // Two mods may each have a file at the same path.
      const value = key === "scene" ? { path: keys[key]?.value, hash: this.modelOf(table)?.hash } : keys[key];
      return { ...assign(table, key, node.child(key), value), key, clears: CLEARS[key] };
    });
    this.assignments.add(assignments);
  }

  /** Adds each field of each component that these tables set. The components feature checks and applies them. */
  withComponents(tables: readonly ArchetypeTable[]): this {
    const entriesOf = (node: TomlNode) => (isTable(node.value) ? tableEntries(node) : []);
    for (const table of tables) {
      for (const component of entriesOf(table.node.child("components"))) {
        const name = component.key.includes(":") ? component.key : `${table.mod}/component/${component.key}`;
        const fields = entriesOf(component).map((field) => assign(table, `${name}.${field.key}`, field, field.value));
        this.assignments.add(fields.length > 0 ? fields : [assign(table, name, component, component.value)]);
      }
    }
    return this;
  }

  get keys(): ArchetypeKeys {
    const entries = this.assignments.current().flatMap(({ key, table }) => (key ? [[key, table.keys[key]]] : []));
    return Object.fromEntries(entries);
  }

  get light(): Archetype["light"] {
    const set = this.assignments.all.filter(({ field }) => field.startsWith(LIGHT_PREFIX));
    const values = Object.fromEntries(set.map(({ field, value }) => [field.slice(LIGHT_PREFIX.length), value]));
    const last = set.at(-1);
    return last && { mod: last.mod, value: { ...USUAL_LIGHT, kind: impliedKind(values), ...values } };
  }

  /** Undefined for a shape, and for a file that could not be read. */
  get model(): SceneAsset | undefined {
    const table = this.assignments.last("scene")?.table;
    return table && this.modelOf(table);
  }

  get scene(): Scene | undefined {
    return this.model?.scene;
  }

  /** The model that this table names. Its path starts in the mod that wrote the table. */
  modelOf({ mod, keys: { scene } }: ArchetypeTable): SceneAsset | undefined {
    return scene && this.#assetsOf(mod)?.models.get(scene.value);
  }
}

/** Each key of a light is a field of its own, so that a patch can change one and keep the others. */
function assignLight(table: ArchetypeTable): KeyAssignment[] {
  const node = table.node.child("light");
  const given = Object.entries(table.keys.light ?? {});
  if (given.length === 0) return [assign(table, `${LIGHT_PREFIX}kind`, node, USUAL_LIGHT.kind)];
  return given.map(([key, value]) => assign(table, LIGHT_PREFIX + key, node.child(key), value));
}

function assign(table: ArchetypeTable, field: string, node: TomlNode, value: unknown): KeyAssignment {
  return { field, value, node, table, mod: table.mod, pass: table.pass, text: () => printToml(node.value) };
}
