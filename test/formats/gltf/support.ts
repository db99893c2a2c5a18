import { readScene } from "../../../host/formats/gltf/read-scene.ts";
import { Model } from "../../support/glb.ts";

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];

/** One node with one triangle. `change` gets the model, the primitive and the node. */
export function triangle(change = (_model, _primitive, _node) => {}) {
  const model = new Model();
  const primitive = { attributes: { POSITION: model.accessor("VEC3", TRIANGLE) } };
  const node = { name: "tri", mesh: model.mesh(primitive) };
  model.add("scenes", { nodes: [model.add("nodes", node)] });
  change(model, primitive, node);
  return model;
}

/** Reads a model, a text or bytes, beside `files`. `asked` lists the paths that the scene wanted. */
export async function read(input, files = {}) {
  const asked = [];
  const reading = await readScene({
    file: "model.gltf",
    bytes: Buffer.from(input instanceof Model ? input.gltf() : input),
    readReferenced(path) {
      asked.push(path);
      if (Object.hasOwn(files, path)) return { path, bytes: Buffer.from(files[path]) };
      return { code: "missing-file", message: "there is no such file", hint: "add it", missing: true };
    },
  });
  return { ...reading, asked };
}

/** A mesh's triangles, each as nine numbers. */
export function trianglesOf({ positions, indices }) {
  return Array.from({ length: indices.length / 3 }, (_, at) =>
    [...indices.subarray(at * 3, at * 3 + 3)].flatMap((index) => [...positions.subarray(index * 3, index * 3 + 3)]),
  );
}
