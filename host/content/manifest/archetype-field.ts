import { noEffect } from "../../formats/diagnostic.ts";
import { anyValue, type Field, flag, located, numberIn, oneOf, text } from "../../formats/toml/fields.ts";
import { isTable, readTable, table, type Values } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { bareName } from "../name-fields.ts";
import { behaviourOf, findSurprises, formOf } from "./archetype-keys.ts";
import { color } from "./color-field.ts";
import { light } from "./effect-fields.ts";
import { scenePath } from "./file-fields.ts";
import type { ArchetypeKeys, ArchetypePatch, DeclaredArchetype } from "./manifest.ts";
import { shape } from "./shape-field.ts";

/** The keys that a declaration and a patch have in common. */
const FIELDS = {
  scene: scenePath,
  shape,
  material: table({ what: "a material", fields: { color } }),
  collider: oneOf(["mesh", "hull", "box", "sphere"]),
  replication: oneOf(["static", "dynamic", "high-frequency"]),
  interact: flag,
  contact: flag,
  solid: flag,
  visible: flag,
  body: oneOf(["scripted", "dynamic"]),
  mass: numberIn(0.001, 1e9),
  friction: numberIn(0, 100),
  restitution: numberIn(0, 1),
  light,
  components: anyValue,
};

const MISTAKES = {
  model: 'did you mean "scene"?',
  color: 'write material = { color = "#26bfe6" }',
  size: 'write shape = { kind = "box", size = [1, 1, 1] }',
  trigger: "a trigger is written contact = true and solid = false",
};

const DECLARATION = {
  what: "an archetype",
  fields: { id: bareName, extends: located(text), ...FIELDS },
  required: { id: 'id = "name"' },
  mistakes: {
    ...MISTAKES,
    name: 'did you mean "id"?',
    target: "to change another archetype, write [[patches.archetype]] above this table",
    ...Object.fromEntries(["base", "parent", "inherits"].map((key) => [key, 'did you mean "extends"?'])),
  },
};

const PATCH = {
  what: "a patch",
  fields: { target: located(text), ...FIELDS },
  required: { target: 'target = "author:mod/archetype/<id>"' },
  mistakes: {
    ...MISTAKES,
    id: 'remove it: a patch names the archetype that it changes with "target"',
    extends: "a patch cannot change what an archetype extends; declare a new one under [[declares.archetype]]",
  },
};

export const archetype: Field<DeclaredArchetype> = (node) => {
  const { id, extends: base, ...values } = readTable(node, DECLARATION);
  if (!isTable(node.value)) return undefined;
  let keys = keysOf(node, values);
  if (!["scene", "shape", "extends"].some((key) => node.child(key).value !== undefined)) {
    const hint = 'add scene = "model.glb", or shape = { kind = "box", size = [1, 1, 1] }';
    node.report({ code: "no-scene-or-shape", message: "an archetype needs a scene or a shape", hint });
  }
  // An archetype that extends another is checked once its base is known.
  if (node.child("extends").value === undefined) {
    for (const surprise of findSurprises(keys)) node.child(surprise.keys[0]).report(surprise.fault, "key");
    if (keys.scene && values.material && !keys.shape) {
      const message = '"material" has no effect: a scene has its own materials';
      node.child("material").report(noEffect(message, "remove it, or set the entity's color in the script"), "key");
      const { color: _, ...untinted } = keys;
      keys = untinted;
    }
  }
  const form = formOf(keys);
  return id !== undefined && (form || base) ? { id, node, base, keys, form, behaviour: behaviourOf(keys) } : undefined;
};

export const archetypePatch: Field<ArchetypePatch> = (node) => {
  const { target, ...values } = readTable(node, PATCH);
  const keys = keysOf(node, values);
  return target && { node, target, keys };
};

function keysOf(node: TomlNode, { material, components: _, ...keys }: Values<typeof FIELDS>): ArchetypeKeys {
  if (node.child("scene").value !== undefined && node.child("shape").value !== undefined) {
    const message = "an archetype has a scene or a shape, not both";
    const hint = 'remove one; to give a scene a simpler collider, write collider = "box" or "hull"';
    node.child("shape").report({ code: "scene-and-shape", message, hint }, "key");
  }
  return { ...keys, ...material };
}
