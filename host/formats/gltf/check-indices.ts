import type { ValuePath } from "../value-node.ts";
import { DRACO } from "./check-extensions.ts";
import type { Faults } from "./faults.ts";
import type { Gltf } from "./schema.ts";

type ListName = Exclude<keyof Gltf, "scene">;

/** Where a file points into each of its lists. `*` is every entry of a list or an object. */
const POINTERS: readonly (readonly [ListName, ...string[]])[] = [
  ["scenes", "scene"],
  ["nodes", "scenes.*.nodes.*", "nodes.*.children.*", "skins.*.joints.*", "animations.*.channels.*.target.node"],
  ["meshes", "nodes.*.mesh"],
  ["skins", "nodes.*.skin"],
  ["cameras", "nodes.*.camera"],
  ["materials", "meshes.*.primitives.*.material"],
  ["textures", "materials.*.*.index", "materials.*.pbrMetallicRoughness.*.index"],
  ["images", "textures.*.source", "textures.*.extensions.*.source"],
  ["buffers", "bufferViews.*.buffer", "bufferViews.*.extensions.*.buffer"],
  [
    "accessors",
    "meshes.*.primitives.*.attributes.*",
    "meshes.*.primitives.*.indices",
    "meshes.*.primitives.*.targets.*.*",
    "nodes.*.extensions.*.attributes.*",
    "skins.*.inverseBindMatrices",
    "animations.*.samplers.*.*",
  ],
  [
    "bufferViews",
    "accessors.*.bufferView",
    "accessors.*.sparse.*.bufferView",
    "images.*.bufferView",
    `meshes.*.primitives.*.extensions.${DRACO}.bufferView`,
  ],
];

/** Checks that everything the file points to by index is there. */
export function checkIndices(gltf: Gltf, faults: Faults): void {
  const check = (value: unknown, steps: readonly string[], at: ValuePath, list: string, length: number): void => {
    const [step, ...rest] = steps;
    if (step === undefined) {
      if (typeof value !== "number" || value < length) return;
      faults.invalid(at, `is ${value}, but ${list} has ${length === 1 ? "1 entry" : `${length} entries`}`);
    } else if (typeof value === "object" && value !== null) {
      const keys = step !== "*" ? [step] : Array.isArray(value) ? value.keys() : Object.keys(value);
      for (const key of keys) {
        const child: unknown = Reflect.get(value, key);
        if (child !== undefined) check(child, rest, [...at, key], list, length);
      }
    }
  };
  for (const [list, ...pointers] of POINTERS) {
    for (const pointer of pointers) check(gltf, pointer.split("."), [], list, gltf[list].length);
  }
  gltf.animations.forEach((animation, index) => {
    check(animation, ["channels", "*", "sampler"], ["animations", index], "samplers", animation.samplers.length);
  });
}
