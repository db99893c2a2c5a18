import { MeshoptEncoder } from "meshoptimizer";
import { SphereGeometry } from "three";
import { expect, test } from "vitest";
import { glbOf } from "../../support/glb.ts";
import { read, TRIANGLE, triangle, trianglesOf } from "./support.ts";

const facing = ([ax, ay, , bx, by, , cx, cy]) => Math.sign((bx - ax) * (cy - ay) - (by - ay) * (cx - ax));
const sceneOf = async (change) => (await read(triangle(change))).scene;

test("nodes come depth first, and bounds follow nested, mirrored and non-uniform scale", async () => {
  const arm = { name: "arm", position: [1, 0, 0], box: [2, 2, 2] };
  const { scene } = await read(glbOf([{ name: "body", scale: [-2, 1, 3], children: [{ children: [arm] }] }, {}]));
  expect(scene.nodes.map(({ name, parent, mesh }) => [name, parent, mesh])).toEqual([
    ["body", -1, -1],
    ["", 0, -1],
    ["arm", 1, 0],
    ["", -1, -1],
  ]);
  expect(scene.bounds).toEqual({ min: [-4, -1, -3], max: [0, 1, 3] });
  expect(scene.triangles).toBe(12);
});

test("a node's matrix is taken apart, even one that flattens", async () => {
  const withMatrix = (x) => sceneOf((_, __, node) => (node.matrix = [x, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1]));
  expect((await withMatrix(-2)).nodes[0]).toMatchObject({ position: [5, 6, 7], scale: [-2, 3, 1] });
  expect((await withMatrix(0)).nodes[0].rotation).toEqual([0, 0, 0, 1]);
});

test.each([
  ["strip", 5, [0, 1, 3, 2, 2], 3],
  ["fan", 6, [0, 1, 2, 3], 2],
])("a %s becomes triangles that all face one way", async (_, mode, indices, counted) => {
  const scene = await sceneOf((model, primitive) => {
    primitive.attributes.POSITION = model.accessor("VEC3", [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 9, 9, 9]);
    Object.assign(primitive, { mode, indices: model.accessor("SCALAR", new Uint8Array(indices)) });
  });
  expect(trianglesOf(scene.meshes[0]).map(facing)).toEqual([1, 1]);
  expect(scene.triangles).toBe(counted);
  expect(scene.bounds.max).toEqual([1, 1, 0]);
});

test("lines have bounds and no collision mesh", async () => {
  const scene = await sceneOf((_, primitive) => (primitive.mode = 3));
  expect(scene).toMatchObject({ meshes: [], triangles: 0, bounds: { max: [1, 1, 0] }, nodes: [{ mesh: -1 }] });
});

test("quantised, interleaved positions are decoded", async () => {
  const scene = await sceneOf((model, primitive) => {
    const bufferView = model.view(new Int8Array([0, 0, 0, 9, 127, 0, 0, 9, 0, -128, 0, 9]), { byteStride: 4 });
    const accessor = { bufferView, componentType: 5120, normalized: true, type: "VEC3", count: 3 };
    primitive.attributes.POSITION = model.add("accessors", accessor);
  });
  expect(trianglesOf(scene.meshes[0])).toEqual([[0, 0, 0, 1, 0, 0, 0, -1, 0]]);
});

test("sparse values replace those of an accessor that has an offset of its own", async () => {
  const scene = await sceneOf((model, primitive) => {
    const sparse = {
      count: 1,
      indices: { bufferView: model.view(new Uint8Array([2])), componentType: 5121 },
      values: { bufferView: model.view(new Float32Array([0, 7, 0])) },
    };
    primitive.attributes.POSITION = model.accessor("VEC3", [9, 9, 9, ...TRIANGLE], {
      byteOffset: 12,
      count: 3,
      sparse,
    });
  });
  expect(trianglesOf(scene.meshes[0])).toEqual([[0, 0, 0, 1, 0, 0, 0, 7, 0]]);
});

test.each(["EXT", "KHR"])(
  "%s_meshopt_compression is decoded, and its fallback buffer is not needed",
  async (prefix) => {
    await MeshoptEncoder.ready;
    const name = `${prefix}_meshopt_compression`;
    const packed = MeshoptEncoder.encodeGltfBuffer(
      new Uint8Array(new Float32Array(TRIANGLE).buffer),
      3,
      12,
      "ATTRIBUTES",
    );
    const scene = await sceneOf((model) => {
      const source = model.json.bufferViews[model.view(packed)];
      const extensions = { [name]: { ...source, count: 3, byteStride: 12, mode: "ATTRIBUTES" } };
      model.json.bufferViews[0] = { buffer: 1, byteLength: 36, extensions };
      model.add("buffers", { uri: "absent.bin", byteLength: 36, extensions: { [name]: { fallback: true } } });
      model.add("extensionsRequired", name);
    });
    expect(trianglesOf(scene.meshes[0])).toEqual([TRIANGLE]);
  },
);

test("nodes share a mesh, unless a default morph changes one of them", async () => {
  const scene = await sceneOf((model, primitive) => {
    primitive.targets = [{ POSITION: model.accessor("VEC3", [0, 0, 0, 0, 0, 0, 0, 4, 0]) }];
    model.json.scenes[0].nodes.push(model.add("nodes", { mesh: 0, weights: [0.5] }), model.add("nodes", { mesh: 0 }));
  });
  expect(scene.nodes.map((node) => node.mesh)).toEqual([0, 1, 0]);
  expect(trianglesOf(scene.meshes[1])).toEqual([[0, 0, 0, 1, 0, 0, 0, 3, 0]]);
  expect([scene.bounds.max[1], scene.drawnBounds.max[1]]).toEqual([1, 3]);
});

test("a skinned mesh collides where its joints put it, whatever its own node's transform", async () => {
  const scene = await sceneOf((model, primitive, node) => {
    const joint = model.add("nodes", { translation: [0, 10, 0] });
    const inverseBindMatrices = model.accessor("MAT4", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -4, 0, 1]);
    model.json.scenes[0].nodes.push(joint);
    Object.assign(node, { skin: model.add("skins", { joints: [joint], inverseBindMatrices }), scale: [2, 2, 2] });
    primitive.attributes.JOINTS_0 = model.accessor("VEC4", new Uint8Array(12));
    primitive.attributes.WEIGHTS_0 = model.accessor("VEC4", [1, 0, 0, 0, 0.5, 0, 0, 0, 0, 0, 0, 0]);
  });
  expect(scene.drawnBounds).toEqual({ min: [0, 6, 0], max: [1, 7, 0] });
  expect(trianglesOf(scene.meshes[0])).toEqual([[0, 3, 0, 0.5, 3, 0, 0, 3.5, 0]]);
});

test("each GPU instance collides, and a mirrored one keeps its outside", async () => {
  const scene = await sceneOf((model, _, node) => {
    const TRANSLATION = model.accessor("VEC3", [0, 0, 0, 0, 0, 5]);
    const SCALE = model.accessor("VEC3", [1, 1, 1, -1, 1, 1]);
    node.extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION, SCALE } } };
  });
  expect(trianglesOf(scene.meshes[0]).map(facing)).toEqual([1, 1]);
  expect(scene).toMatchObject({ triangles: 1, drawnBounds: { min: [-1, 0, 0], max: [1, 1, 5] } });
});

test("millions of instanced triangles collide as a thinner mesh of the same form", async () => {
  const sphere = new SphereGeometry(1, 64, 64);
  const scene = await sceneOf((model, primitive, node) => {
    primitive.attributes.POSITION = model.accessor("VEC3", sphere.attributes.position.array);
    primitive.indices = model.accessor("SCALAR", sphere.index.array);
    const TRANSLATION = model.accessor("VEC3", new Float32Array(900));
    node.extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
  });
  const { positions, indices } = scene.meshes[0];
  expect(indices.length / 3).toBeLessThan(260_000);
  for (const [ax, ay, az, bx, by, bz, cx, cy, cz] of trianglesOf({ positions, indices: indices.subarray(-2400) })) {
    expect(Math.hypot(ax + bx + cx, ay + by + cy, az + bz + cz) / 3).toBeGreaterThan(0.96);
  }
});

test("the scene is the one named, else the first, else every tree of nodes", async () => {
  const namesWith = async (more) => {
    const scene = await sceneOf((model) => {
      model.add("scenes", { nodes: [model.add("nodes", { name: "other" })] });
      Object.assign(model.json, more);
    });
    return scene.nodes.map((node) => `${node.name} ${node.fileIndex}`);
  };
  expect(await namesWith({ scene: 1 })).toEqual(["other 1"]);
  expect(await namesWith({})).toEqual(["tri 0"]);
  expect(await namesWith({ scenes: undefined })).toEqual(["tri 0", "other 1"]);
});

test("animations are listed with their length", async () => {
  const scene = await sceneOf((model) => {
    const samplers = [1.5, 0.5].map((end) => ({ input: model.accessor("SCALAR", [0, end]), output: 0 }));
    model.json.animations = [{ name: "wave", samplers }, {}];
  });
  expect(scene.animations).toEqual([
    { name: "wave", seconds: 1.5 },
    { name: "animation_1", seconds: 0 },
  ]);
});

test("a BOM, CRLF, UTF-16 and an unknown optional extension change nothing", async () => {
  const clean = await read(triangle());
  const text = `\ufeff${triangle((model) => model.add("extensionsUsed", "ACME_glow")).gltf()}`.replaceAll("\n", "\r\n");
  expect(clean.scene.triangles).toBe(1);
  expect(await read(text)).toEqual(clean);
  expect(await read(Buffer.from(text, "utf16le"))).toEqual(clean);
});

test.each([
  ["caf%C3%A9%20data.bin", "café data.bin"],
  ["café data.bin", "café data.bin"],
  ["100%.bin", "100%.bin"],
  ["a%20b.bin", "a%20b.bin"],
  ["data\\a.bin", "data/a.bin"],
])("the URI %s finds the file %s", async (uri, path) => {
  const model = triangle();
  const { scene, references } = await read(model.gltf(uri), { [path]: model.bin() });
  expect(scene.triangles).toBe(1);
  expect(references).toEqual([[uri, path]]);
});
