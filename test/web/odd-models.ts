// Models that three.js's loader, left alone, draws otherwise than glTF says. Each is made of cubes of 1 m.
import { BoxGeometry } from "three";
import { Model } from "../support/glb.ts";

const BOX = new BoxGeometry();
const CORNERS = [...BOX.attributes.position.array];
const eachVertex = (values) => Array.from({ length: 24 }, () => values).flat();

export function cube(model, attributes = {}, more = {}) {
  const indices = model.accessor("SCALAR", BOX.index.array);
  return { attributes: { POSITION: model.accessor("VEC3", CORNERS), ...attributes }, indices, ...more };
}

/** A cube whose vertices all follow one joint. */
export function skinnedCube(model, joint = 0) {
  const JOINTS_0 = model.accessor("VEC4", new Uint8Array(eachVertex([joint, 0, 0, 0])));
  return cube(model, { JOINTS_0, WEIGHTS_0: model.accessor("VEC4", eachVertex([1, 0, 0, 0])) });
}

/** `build` gives the nodes, and may add whatever else the file needs. */
export function modelOf(build) {
  const model = new Model();
  model.json.nodes = build(model, model.json);
  return model;
}

export const cubesAt = (...places) =>
  modelOf((model) => places.map((translation) => ({ mesh: model.mesh(cube(model)), translation })));

const shift = (model, by) => ({ POSITION: model.accessor("VEC3", eachVertex(by)) });
const instances = (model, ...places) => ({
  EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: model.accessor("VEC3", places.flat()) } },
});
const animate = (model, target, type, values) =>
  model.add("animations", {
    samplers: [{ input: model.accessor("SCALAR", [0, 1]), output: model.accessor(type, values) }],
    channels: [{ sampler: 0, target }],
  });
const hidden = { KHR_node_visibility: { visible: false } };
const [ORIGIN, RIGHT, UP] = [
  [0, 0, 0],
  [2, 0, 0],
  [0, 2, 0],
];

/** A cube whose positions are 16 bytes apart, in a view that ends with the last of them. */
function interleavedCube(model, corners, more = {}) {
  const spread = corners.flatMap((value, at) => (at % 3 === 2 ? [value, 9] : value)).slice(0, more.sparse ? 96 : -1);
  const bufferView = model.view(new Float32Array(spread), { byteStride: 16 });
  const POSITION = model.add("accessors", { bufferView, componentType: 5126, type: "VEC3", count: 24, ...more });
  return cube(model, { POSITION });
}

const sparseOf = (model, index, values) => ({
  count: 1,
  indices: { bufferView: model.view(new Uint8Array([index])), componentType: 5121 },
  values: { bufferView: model.view(new Float32Array(values)) },
});

/**
 * `drawn` is where cubes are seen, with `parts` set and the first animation at its end. `solid` is where they collide, if
 * that is elsewhere.
 */
export const ODD_MODELS = [
  {
    name: "a morph target with no positions moves no vertex",
    drawn: [ORIGIN],
    build(model) {
      const NORMAL = model.accessor("VEC3", BOX.attributes.normal.array);
      const targets = [shift(model, UP), { NORMAL: shift(model, ORIGIN).POSITION }];
      return [{ mesh: model.add("meshes", { primitives: [cube(model, { NORMAL }, { targets })], weights: [0, 1] }) }];
    },
  },
  {
    name: "a node's weights pass over a primitive that has no targets",
    drawn: [ORIGIN, UP, RIGHT],
    build(model) {
      const mesh = model.mesh(cube(model), cube(model, {}, { targets: [shift(model, UP)] }));
      return [
        { mesh, weights: [1] },
        { mesh, translation: RIGHT },
      ];
    },
  },
  {
    name: "extras mean nothing, on a mesh or on a node",
    drawn: [ORIGIN, UP],
    build(model) {
      const extras = { pivot: RIGHT };
      const mesh = model.add("meshes", { primitives: [cube(model)], extras });
      return [
        { mesh, children: [1], extras },
        { mesh: model.mesh(cube(model)), translation: UP },
      ];
    },
  },
  {
    name: "one mesh serves a node with a skin and a node without",
    drawn: [UP, RIGHT],
    build(model) {
      const [mesh, skin] = [model.mesh(skinnedCube(model)), model.add("skins", { joints: [0] })];
      return [{ translation: UP }, { mesh, skin }, { mesh, translation: RIGHT }];
    },
  },
  ...[
    ["its own node moves nothing", 1, ORIGIN],
    ["its joint moves it", 3, RIGHT],
    ["a node above its joint moves it", 0, RIGHT],
    ["a joint that has no weight on it moves nothing", 4, ORIGIN],
  ].map(([name, part, place]) => ({
    name: `of a skinned mesh, ${name}`,
    parts: [[part, { position: RIGHT }]],
    drawn: [place],
    build(model) {
      const skin = model.add("skins", { joints: [2, 3, 4] });
      const body = { mesh: model.mesh(skinnedCube(model, 1)), skin, translation: UP, scale: [2, 2, 2] };
      return [{ children: [1, 2] }, body, { children: [3, 4] }, {}, {}];
    },
  })),
  {
    name: "a joint outside the scene places its mesh, and draws none of its own",
    drawn: [UP],
    build(model, json) {
      json.scenes = [{ nodes: [0] }];
      const body = { mesh: model.mesh(skinnedCube(model)), skin: model.add("skins", { joints: [2] }) };
      return [
        body,
        { translation: UP, children: [2] },
        { children: [3] },
        { mesh: model.mesh(cube(model)), translation: RIGHT },
      ];
    },
  },
  ...[
    ["a hidden node hides its children, and all still collide", [], [ORIGIN]],
    ["a script shows a hidden node", [[1, { visible: true }]], [ORIGIN, RIGHT, [2, 2, 0]]],
    ["a hidden node stays hidden when a script changes it otherwise", [[1, { color: "#ff0000" }]], [ORIGIN]],
  ].map(([name, parts, drawn]) => ({
    name,
    parts,
    drawn,
    solid: [ORIGIN, RIGHT, [2, 2, 0]],
    build(model) {
      const mesh = model.mesh(cube(model));
      model.add("extensionsRequired", "KHR_node_visibility");
      return [{ mesh }, { mesh, translation: RIGHT, children: [2], extensions: hidden }, { mesh, translation: UP }];
    },
  })),
  {
    name: "interleaved data needs no padding after its last element",
    drawn: [ORIGIN],
    build: (model) => [{ mesh: model.mesh(interleavedCube(model, CORNERS)) }],
  },
  {
    name: "sparse values replace interleaved ones",
    drawn: [ORIGIN],
    build(model) {
      const sparse = sparseOf(model, 1, CORNERS.slice(3, 6));
      return [{ mesh: model.mesh(interleavedCube(model, CORNERS.with(3, 3), { sparse })) }];
    },
  },
  {
    name: "bind matrices may be sparse",
    drawn: [RIGHT],
    build(model) {
      const sparse = sparseOf(model, 0, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...RIGHT, 1]);
      const inverseBindMatrices = model.add("accessors", { componentType: 5126, type: "MAT4", count: 1, sparse });
      const skin = model.add("skins", { joints: [1], inverseBindMatrices });
      return [{ mesh: model.mesh(skinnedCube(model)), skin }, {}];
    },
  },
  {
    name: "GPU instances take their mesh's morph weights",
    drawn: [UP, [2, 2, 0]],
    build(model) {
      const mesh = model.mesh(cube(model, {}, { targets: [shift(model, UP)] }));
      return [{ mesh, weights: [1], extensions: instances(model, ORIGIN, RIGHT) }];
    },
  },
  {
    name: "GPU instances are drawn of a mesh that has a line too, and ignore a skin",
    drawn: [ORIGIN, RIGHT],
    build(model) {
      const line = { attributes: { POSITION: model.accessor("VEC3", [0, 0, 0, 0.1, 0, 0]) }, mode: 1 };
      const [mesh, skin] = [model.mesh(skinnedCube(model), line), model.add("skins", { joints: [1] })];
      return [{ mesh, skin, extensions: instances(model, ORIGIN, RIGHT) }, { translation: UP }];
    },
  },
  {
    name: "a rotation that is not of unit length scales nothing",
    drawn: [ORIGIN],
    build: (model) => [{ mesh: model.mesh(cube(model)), rotation: [0, 2, 0, 0] }],
  },
  {
    name: "a matrix of zeros leaves nothing to see",
    drawn: [ORIGIN],
    solid: [ORIGIN],
    build(model) {
      const mesh = model.mesh(cube(model));
      return [
        { mesh },
        { mesh, matrix: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ...ORIGIN, 1], children: [2] },
        { mesh, translation: RIGHT },
      ];
    },
  },
  {
    name: "a texture with only a KTX2 image, and an extension that is not declared, stop nothing",
    drawn: [ORIGIN],
    build(model) {
      const source = model.add("images", { bufferView: model.view(Buffer.from("\xabKTX 20\xbb", "latin1")) });
      const baseColorTexture = { index: model.add("textures", { extensions: { KHR_texture_basisu: { source } } }) };
      const extensions = { KHR_materials_unlit: {} };
      const material = model.add("materials", { pbrMetallicRoughness: { baseColorTexture }, extensions });
      return [{ mesh: model.mesh(cube(model, {}, { material })) }];
    },
  },
  {
    name: "animated weights reach their own node, and neither its child nor another with the same mesh",
    drawn: [[-2, 0, 0], UP, RIGHT],
    solid: [[-2, 0, 0], ORIGIN, RIGHT],
    build(model) {
      const morphing = () => cube(model, {}, { targets: [shift(model, UP)] });
      const mesh = model.mesh(morphing(), morphing());
      animate(model, { node: 1, path: "weights" }, "SCALAR", [0, 1]);
      const child = { mesh: model.mesh(morphing()), translation: RIGHT };
      return [{ mesh, translation: [-2, 0, 0] }, { mesh, children: [2] }, child];
    },
  },
  {
    name: "an animation pointer moves a node",
    drawn: [RIGHT],
    solid: [ORIGIN],
    build(model) {
      const extensions = { KHR_animation_pointer: { pointer: "/nodes/0/translation" } };
      animate(model, { path: "pointer", extensions }, "VEC3", [...ORIGIN, ...RIGHT]);
      model.add("animations", { name: "with no channels" });
      return [{ mesh: model.mesh(cube(model)) }];
    },
  },
];
