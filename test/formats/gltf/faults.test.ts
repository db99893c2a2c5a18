import * as fc from "fast-check";
import { expect, test } from "vitest";
import { glbOf } from "../../support/glb.ts";
import { read, triangle } from "./support.ts";

async function refusal(input, files) {
  const { scene, diagnostics } = await read(input, files);
  expect(scene).toBeNull();
  return diagnostics.map(({ code, message }) => `${code}: ${message}`).join("\n");
}

const dracoWith = (bytes) => (model, primitive) => {
  const bufferView = model.view(new Uint8Array([...Buffer.from("DRACO"), 2, 2, 1, 0, 0, 0, ...bytes]));
  primitive.extensions = { KHR_draco_mesh_compression: { bufferView, attributes: { POSITION: 0 } } };
  model.add("extensionsUsed", "KHR_draco_mesh_compression");
};
const zeros = (model, count) => model.add("accessors", { componentType: 5126, type: "VEC3", count });

test.each([
  ["nodes[0].mesh is 4, but meshes has 1 entry", (_, __, node) => (node.mesh = 4)],
  ["primitives[0].material is 0, but materials has 0 entries", (_, primitive) => (primitive.material = 0)],
  ["scene is 1, but scenes has 1 entry", (model) => (model.json.scene = 1)],
  ["nodes[0].scale is wrong: expected", (_, __, node) => (node.scale = "big")],
  ["accessors[0].count is missing", (model) => delete model.json.accessors[0].count],
  ["accessors[0] ends at byte 48, but bufferViews[0] has 36", (model) => (model.json.accessors[0].count = 4)],
  ["bufferViews[0] ends at byte 40, but buffers[0] has 36", (model) => (model.json.bufferViews[0].byteOffset = 4)],
  ["names vertex 3, but there are 3", (m, p) => (p.indices = m.accessor("SCALAR", new Uint8Array([0, 1, 3])))],
  ["element 1 of accessors[1] is NaN", (m, p) => (p.attributes.POSITION = m.accessor("VEC3", [0, 0, 0, 0, NaN, 0]))],
  ["must be VEC3, but accessors[0] is VEC2", (model) => (model.json.accessors[0].type = "VEC2")],
  ["nodes[0] has a transform too large", (_, __, node) => (node.scale = [1e60, 1, 1])],
  ["nodes[0].children makes a cycle", (_, __, node) => (node.children = [0])],
  ["already a child of nodes[0]", (model, _, node) => (node.children = [model.add("nodes", {}), 1])],
  ["nodes[0] is in the scene twice", (model) => model.json.scenes[0].nodes.push(0)],
  ['gltf-version: this is glTF "1.0"', (model) => Object.assign(model.json, { asset: { version: "1.0" }, nodes: {} })],
  ['requires "KHR_texture_basisu"', (model) => model.add("extensionsRequired", "KHR_texture_basisu")],
  ['requires "ACME_glow"', (model) => model.add("extensionsRequired", "ACME_glow")],
  ["the compressed data is damaged", dracoWith([1, 3, 200, 200, 200])],
  ["MiB of decoded data; the limit is 512", dracoWith([255, 255, 255, 127])],
  ["MiB of decoded data; the limit is 512", (model) => zeros(model, 4e9)],
  ["1,025 characters in a name", (_, __, node) => (node.name = "n".repeat(1025))],
  ["200,001 nodes; the limit is 200,000", (model) => (model.json.nodes = Array(200_001).fill({}))],
  [
    "levels of nodes; the limit is 256",
    (model) => (model.json.nodes = Array.from({ length: 9000 }, (_, at) => ({ children: at < 8999 ? [at + 1] : [] }))),
  ],
  [
    "triangles to draw; the limit is 20,000,000",
    (model, primitive, node) => {
      primitive.attributes.POSITION = zeros(model, 300_000);
      node.extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: zeros(model, 100_000) } } };
    },
  ],
  [
    "70,000 pixels along images[0]",
    (model) => {
      const png = Buffer.from("89504e470d0a1a0a0000000d494844520001117000000001", "hex");
      model.add("images", { bufferView: model.view(png) });
    },
  ],
])("a scene is refused with: %s", async (message, change) => {
  expect(await refusal(triangle(change))).toContain(message);
});

test.each([
  ["truncated-file: the file is empty", ""],
  ["truncated-file: the JSON ends too soon", triangle().gltf().slice(0, 200)],
  ["truncated-file: the file has 100 bytes and needs", triangle().glb().subarray(0, 100)],
  ["gltf-version: this is glTF 1", triangle().glb().with(4, 1)],
  ["lfs-pointer", "version https://git-lfs.github.com/spec/v1\n"],
  ["not-gltf", "Kaydara FBX Binary"],
  ["not-gltf", "{}"],
  ['missing-file: the buffer "gone.bin"', triangle().gltf("gone.bin")],
  ['truncated-file: "short.bin" has 3 bytes and needs 36', triangle().gltf("short.bin")],
  ["data URI that cannot be decoded", triangle().gltf("data:;base64,@@")],
])("a file is refused with: %s", async (message, input) => {
  expect(await refusal(input, { "short.bin": "abc" })).toContain(message);
});

test.each([
  ['"mesh": 7', "7"],
  ['"scale": [1, 1e999, 1]', "1e999"],
  ['"scale": [1, NaN, 1]', "N"],
  ['"scale": [1, 1, 1,]', "]"],
  ['"mesh": 0 "skin": 0', '"'],
])("the fault in %s has its line and column", async (member, marked) => {
  const text = triangle().gltf().replace('"mesh": 0', member).replaceAll("\n", "\r\n");
  const [{ line, column, excerpt }] = (await read(text)).diagnostics;
  expect(text.split("\r\n")[line - 1]).toBe(excerpt.text);
  expect(excerpt.text).toContain(member);
  expect(excerpt.text.substr(column - 1, excerpt.length)).toBe(marked);
});

test("a missing texture, or a required kind of material that is drawn plain, is only a warning", async () => {
  const { scene, diagnostics, references } = await read(
    triangle((model) => {
      model.add("images", { uri: "wood.png" });
      model.add("extensionsRequired", "KHR_materials_pbrSpecularGlossiness");
    }),
  );
  expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual([
    "warning unsupported-extension",
    "warning missing-texture",
  ]);
  expect([scene.triangles, references]).toEqual([1, []]);
});

const warningsOf = async (change, files) => {
  const { scene, diagnostics } = await read(triangle(change), files);
  expect(scene).not.toBeNull();
  return diagnostics.map(({ severity, code, message }) => `${severity} ${code}: ${message}`);
};
const textured = (uri) => (model) => model.add("textures", { source: model.add("images", { uri }) });
const latin1 = (text) => Buffer.from(text, "latin1");

test.each([
  ["wood.tga", "\0\0\x02\0\0\0\0\0"],
  ["wood.dds", "DDS |\0\0\0"],
  ["tiff-by-another-name.png", "II*\0"],
  ["empty.png", ""],
])("the texture %s, which no browser decodes, gets a warning", async (uri, bytes) => {
  expect(await warningsOf(textured(uri), { [uri]: latin1(bytes) })).toEqual([
    `warning unsupported-texture: the texture "${uri}" is not PNG, JPEG, WebP or AVIF, so the model is drawn without it`,
  ]);
});

test.each(["\x89PNG\r\n", "\xff\xd8\xff\xe0", "RIFF\n\0\0\0WEBP", "\0\0\0\x1cftypmif1\0\0\0\0avif"])(
  "a texture that begins %j loads, whatever its name",
  async (bytes) => expect(await warningsOf(textured("a.tga"), { "a.tga": latin1(bytes) })).toEqual([]),
);

test("a KTX2 texture gets a warning only when it has no fallback", async () => {
  const files = { "a.ktx2": latin1("\xabKTX 20\xbb"), "a.png": latin1("\x89PNG\r\n") };
  const withFallback = (source) => (model) => {
    model.json.images = [{ uri: "a.ktx2" }, { uri: "a.png" }];
    model.add("textures", { source, extensions: { KHR_texture_basisu: { source: 0 } } });
  };
  expect(await warningsOf(withFallback(1), files)).toEqual([]);
  expect(await warningsOf(withFallback(undefined), files)).toEqual([
    expect.stringContaining("textures[0] has no image"),
  ]);
});

test("an animation of what the player does not animate gets a warning, and one of a node's transform none", async () => {
  const pointing = (pointer) => (model) => {
    const input = model.accessor("SCALAR", [0, 1]);
    const target = { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } };
    model.add("animations", { samplers: [{ input, output: input }], channels: [{ sampler: 0, target }] });
    model.add("extensionsRequired", "KHR_animation_pointer");
  };
  expect(await warningsOf(pointing("/nodes/0/scale"))).toEqual([]);
  expect(await warningsOf(pointing("/materials/0/alphaCutoff"))).toEqual([
    expect.stringContaining('warning unsupported-extension: animations[0] changes "/materials/0/alphaCutoff"'),
  ]);
});

test("a model that needs a later glTF than 2.0 gets a warning", async () => {
  const needing = (minVersion) => (model) => Object.assign(model.json.asset, { version: "2.1", minVersion });
  expect(await warningsOf(needing("2.0"))).toEqual([]);
  expect(await warningsOf(needing("2.1"))).toEqual([expect.stringContaining("warning gltf-version")]);
});

test.each([
  "https://example.invalid/a.png",
  "//example.invalid/a.png",
  "\\\\example.invalid\\a.png",
  " ht\ttp://example.invalid/a.png",
  "blob:a",
  "file:///a.png",
  "/a.png",
  "%2Fa.png",
  "C:\\a.png",
])("the URI %j is refused without being looked up", async (uri) => {
  for (const input of [triangle().gltf(uri), triangle((model) => model.add("images", { uri }))]) {
    const { scene, asked, diagnostics } = await read(input);
    expect([scene, asked, diagnostics.map(({ code }) => code)]).toEqual([null, [], ["remote-uri"]]);
  }
});

test("a damaged file gives a diagnostic or a sound scene, and never an exception", async () => {
  const file = glbOf([{ name: "a", box: [1, 2, 3], children: [{ box: [1, 1, 1], position: [1, 2, 3] }] }]);
  const digits = [...file.keys()].filter((at) => file[at] >= 48 && file[at] <= 57);
  const anyByte = fc.tuple(fc.nat(file.length - 1), fc.nat(255));
  const otherDigit = fc.tuple(fc.constantFrom(...digits), fc.integer({ min: 48, max: 57 }));
  const property = fc.asyncProperty(fc.array(fc.oneof(anyByte, otherDigit), { maxLength: 3 }), async (changes) => {
    const { scene, diagnostics } = await read(changes.reduce((bytes, [at, byte]) => bytes.with(at, byte), file));
    expect(scene === null).toBe(diagnostics.some(({ severity }) => severity === "error"));
    for (const { positions, indices } of scene?.meshes ?? []) {
      expect(positions.every(Number.isFinite) && indices.every((index) => index * 3 < positions.length)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 600 });
});
