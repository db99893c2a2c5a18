import { anyValue, type Field, flag, numberIn, oneOf } from "../../formats/toml/fields.ts";
import { isTable, readTable, table, type Values } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { bareName } from "../name-fields.ts";
import { color } from "./color-field.ts";
import { scenePath } from "./file-fields.ts";
import { DEFAULT_BEHAVIOUR, type DeclaredArchetype, type DeclaredForm } from "./manifest.ts";
import { shape } from "./shape-field.ts";

export const NEUTRAL_GREY = 0xa0a0a0ff;

const fields = {
  id: bareName,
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
  components: anyValue,
};

const SCHEMA = {
  what: "an archetype",
  fields,
  required: { id: 'id = "name"' },
  mistakes: {
    name: 'did you mean "id"?',
    model: 'did you mean "scene"?',
    color: 'write material = { color = "#26bfe6" }',
    size: 'write shape = { kind = "box", size = [1, 1, 1] }',
    trigger: "a trigger is written contact = true and solid = false",
  },
};

export const archetype: Field<DeclaredArchetype> = (node) => {
  const values = readTable(node, SCHEMA);
  if (!isTable(node.value)) return undefined;
  const { id, scene, shape, material, collider, components: _, ...given } = values;
  const behaviour = { ...DEFAULT_BEHAVIOUR, ...given };
  checkForm(node, node.value);
  warnOfSurprises(node, values, behaviour);
  const isShell = behaviour.solid && behaviour.body === "scripted";
  // A mesh is only a shell, and triggers and dynamic bodies must be volumes.
  const form: DeclaredForm | undefined = scene
    ? { kind: "scene", file: scene, collider: collider ?? (isShell ? "mesh" : "hull") }
    : shape && { kind: "shape", shape, color: material?.color ?? NEUTRAL_GREY };
  return form && id !== undefined ? { id, node, form, behaviour } : undefined;
};

type Written = Values<typeof fields>;
type Behaviour = DeclaredArchetype["behaviour"];

function checkForm(node: TomlNode, written: Readonly<Record<string, unknown>>): void {
  if ("scene" in written && "shape" in written) {
    const message = "an archetype has a scene or a shape, not both";
    const hint = 'remove one; to give a scene a simpler collider, write collider = "box" or "hull"';
    node.child("shape").report({ code: "scene-and-shape", message, hint }, "key");
  } else if (!("scene" in written || "shape" in written)) {
    const hint = 'add scene = "model.glb", or shape = { kind = "box", size = [1, 1, 1] }';
    node.report({ code: "no-scene-or-shape", message: "an archetype needs a scene or a shape", hint });
  }
}

function warnOfSurprises(node: TomlNode, written: Written, behaviour: Behaviour): void {
  const warn = (key: string, fault: { code: string; message: string; hint: string }) =>
    node.child(key).report({ severity: "warning", ...fault }, "key");
  const ignored = (key: string, why: string, hint: string) =>
    warn(key, { code: "no-effect", message: `"${key}" has no effect: ${why}`, hint });

  if (!behaviour.visible && behaviour.solid && behaviour.contact) {
    warn("visible", {
      code: "invisible-wall",
      message: "this archetype reports touches, but it is an invisible wall: nobody can enter it",
      hint: "add solid = false to make it a zone that players pass through",
    });
  }
  if (behaviour.body === "dynamic" && behaviour.replication === "static") {
    warn("replication", {
      code: "static-body",
      message: "physics moves this archetype, but peers are told where it is only once",
      hint: 'write replication = "dynamic"',
    });
  }
  if (written.scene && written.material && !written.shape) {
    ignored("material", "a scene has its own materials", "remove it, or set the entity's color in the script");
  }
  if (written.shape && written.collider && !written.scene)
    ignored("collider", "a shape is its own collider", "remove it");
  if (written.mass && node.child("body").value === undefined) {
    ignored("mass", "only scripts move this archetype", 'add body = "dynamic", or remove it');
  }
}
