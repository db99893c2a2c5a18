import { createHash } from "node:crypto";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { glbOf } from "../support/glb.ts";
import { archetype, loadFolder, loadMods } from "../support/loading.ts";
import { type Files, folderWith, mod, workshopWith } from "../support/workshop.ts";

const GLB = glbOf([{ name: "cap", box: [1, 1, 1] }]);
const TRIANGLE = new Uint8Array(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer);
const withScene = (path: string, files: Files = {}) =>
  mod("a:b", archetype("x", `scene = '${path}'`), undefined, files);

function gltf(buffer: string, image?: string) {
  const file = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: buffer, byteLength: 36 }],
    images: image ? [{ uri: image }] : undefined,
  };
  return JSON.stringify(file, null, 1);
}

describe("finding mods", () => {
  const MANIFEST = '[mod]\nversion = "1.0.0"';

  test.each([
    ["mod.toml", "misplaced-mod mod.toml:1:1"],
    ["b/mod.toml", "misplaced-mod b/mod.toml:1:1"],
    ["a/b/b-main/mod.toml", "misplaced-mod a/b/b-main/mod.toml:1:1"],
    ["a/My Mod/mod.toml", "bad-name a/My Mod/mod.toml:1:1"],
    ["a/b/mod.toml.txt", "missing-manifest a/b:1:1"],
    ["a/b/Mod.toml", "letter-case a/b/mod.toml:1:1"],
  ])("a manifest at %s is explained, and the session starts without it", async (path, place) => {
    expect(await loadMods([{ [path]: MANIFEST }])).toMatchObject({
      order: [],
      places: [place],
      diagnostics: [{ severity: "error" }],
    });
  });

  test("what systems and tools leave behind is ignored", async () => {
    const litter = [
      ".DS_Store",
      "a/Thumbs.db",
      "a/b/.DS_Store",
      ".git/x/mod.toml",
      "node_modules/x/mod.toml",
      "__MACOSX/a/._b",
      "README.md",
    ];
    const { order, codes } = await loadMods([mod("a:b"), Object.fromEntries(litter.map((path) => [path, MANIFEST]))]);
    expect([order, codes]).toEqual([["a:b"], []]);
  });

  test("a mod's folder may itself be a link", async () => {
    const workshop = folderWith({ "a/.keep": "" });
    symlinkSync(join(workshopWith(withScene("x.glb", { "x.glb": GLB })), "a/b"), join(workshop, "a/b"));
    expect(await loadFolder(workshop)).toMatchObject({ order: ["a:b"], codes: [] });
  });

  test("a workshop that does not exist is refused", async () => {
    expect(await loadFolder(join(folderWith(), "gone"))).toMatchObject({ loaded: null, codes: ["missing-workshop"] });
  });
});

describe("a path in a manifest", () => {
  test.each([
    ["models\\my café.glb", "models/my café.glb"],
    ["./models//my cafe\u0301.glb", "models/my café.glb"],
    ["models/my café.glb", "models/my cafe\u0301.glb"],
  ])("spelled %j finds the file %j", async (typed, onDisk) => {
    const { modOf } = await loadMods([withScene(typed, { [onDisk]: GLB })]);
    expect(modOf("a:b").files.map(({ path }) => path)).toEqual(["mod.toml", "models/my café.glb"]);
  });

  const files = {
    "m/x.glb": GLB,
    "../c.glb": GLB,
    "d.glb/x": "",
    "lfs.glb": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
  };

  test.each([
    ["m/y.glb", "missing-file", '"m/x.glb"'],
    ["M/x.glb", "letter-case", '"m/x.glb"'],
    ["m/X.GLB", "letter-case", '"m/x.glb"'],
    ["../c.glb", "outside-mod", "copy"],
    ["m\\..\\..\\c.glb", "outside-mod", "copy"],
    ["/x.glb", "outside-mod", "copy"],
    ["C:\\x.glb", "outside-mod", "copy"],
    ["lfs.glb", "lfs-pointer", "git lfs pull"],
    ["d.glb", "not-a-file", "folder"],
    [`${"m/".repeat(33)}x.glb`, "path-too-deep", "32"],
  ])("spelled %j is a %s error at that line", async (typed, code, words) => {
    const { order, places, diagnostics } = await loadMods([withScene(typed, files)]);
    expect([order, places]).toEqual([[], [`${code} a/b/mod.toml:5:9`]]);
    expect(diagnostics[0].message + diagnostics[0].hint).toContain(words);
  });

  test.each([
    ["x.glb", "x.glb", "m/real.glb", []],
    ["x.glb", "x.glb", "../c.glb", ["outside-mod"]],
    ["up/c.glb", "up", "..", ["outside-mod"]],
    ["x.glb", "x.glb", "gone.glb", ["missing-file"]],
    ["x.glb", "x.glb", "x.glb", ["unreadable-file"]],
  ])("spelled %j, through a link %j to %j, gives %j", async (typed, link, target, codes) => {
    const workshop = workshopWith(withScene(typed, { "m/real.glb": GLB, "../c.glb": GLB }));
    symlinkSync(target, join(workshop, "a/b", link));
    expect((await loadFolder(workshop)).codes).toEqual(codes);
  });

  test("that names a file past the limit is refused by its size", async () => {
    const workshop = workshopWith(withScene("x.glb", { "x.glb": GLB }));
    truncateSync(join(workshop, "a/b/x.glb"), 3 * 2 ** 30);
    expect((await loadFolder(workshop)).codes).toEqual(["file-too-large"]);
  });
});

describe("peers' files", () => {
  const manifest = `[declares]\nsounds = ["pop.ogg"]\nimages = ["hud.png"]\n${archetype("x", 'scene = "m/x.gltf"')}`;
  const files = {
    "m/x.gltf": gltf("my%20x.bin", "../t.png"),
    "m/my x.bin": TRIANGLE,
    "t.png": "t",
    "pop.ogg": "\r\n",
    "hud.png": "h",
  };
  const whole = (more: Files = {}, script = "") =>
    mod("a:b", manifest, script, { ...files, "secret.json": "1", ...more });
  const hashOf = async (files: Files) => (await loadMods([files])).modOf("a:b").hash;

  test("are the manifest and what it leads to, served by hash, and never a script or data", async () => {
    const { modOf, loaded, content } = await loadMods([whole()]);
    const listed = modOf("a:b");
    expect(listed.files.map(({ path }) => path)).toEqual([
      "hud.png",
      "m/my x.bin",
      "m/x.gltf",
      "mod.toml",
      "pop.ogg",
      "t.png",
    ]);
    expect(listed).toMatchObject({ sounds: ["pop.ogg"], images: ["hud.png"] });
    expect(new Set(loaded.files.keys())).toEqual(
      new Set(content.mods.flatMap((mod) => mod.files.map(({ hash }) => hash))),
    );
    for (const [hash, bytes] of loaded.files) expect(createHash("sha256").update(bytes).digest("hex")).toBe(hash);
    expect(new Map(content.scenes[0].references)).toEqual(
      new Map([
        ["my%20x.bin", listed.files[1].hash],
        ["../t.png", listed.files[5].hash],
      ]),
    );
  });

  test("hash the same from a Windows checkout or with another script, and differently with another texture or sound", async () => {
    const clean = await hashOf(whole());
    const windows = whole();
    for (const path of ["a/b/mod.toml", "a/b/m/x.gltf"])
      windows[path] = `\ufeff${String(windows[path]).replaceAll("\n", "\r\n")}`;
    expect(await hashOf(windows)).toBe(clean);
    expect(await hashOf(whole({ "secret.json": "2" }, "export function init() {}"))).toBe(clean);
    expect(await hashOf(whole({ "t.png": "u" }))).not.toBe(clean);
    expect(await hashOf(whole({ "pop.ogg": "\n" }))).not.toBe(clean);
  });

  test.each([
    [gltf("x.bin", "gone.png"), "warning", "gone.png"],
    [gltf("gone.bin"), "error", "gone.bin"],
    [gltf("../c.bin"), "error", "outside"],
    [gltf("X.bin"), "error", "spelled"],
    [gltf("x.bin", "server.ts"), "error", "never sent"],
  ])("follow the same rules when a scene names them (%#)", async (scene, severity, words) => {
    const { diagnostics } = await loadMods([
      withScene("x.gltf", { "x.gltf": scene, "x.bin": TRIANGLE, "../c.bin": TRIANGLE, "server.ts": "" }),
    ]);
    expect(diagnostics).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
  });

  test("hold a scene once, however many archetypes and mods use it", async () => {
    const twice = archetype("x", 'scene = "x.glb"') + archetype("y", 'scene = "./x.glb"\nsolid = false');
    const { content } = await loadMods(["a:b", "a:c"].map((id) => mod(id, twice, undefined, { "x.glb": GLB })));
    expect(content.scenes, "theirs, and freeroam's body").toHaveLength(2);
    const theirs = content.archetypes.filter(({ mod }) => mod !== "modyard:freeroam");
    expect(theirs.map(({ name, form }) => [name, form])).toEqual(
      ["a:b", "a:c"].flatMap((id) => [
        [`${id}/archetype/x`, { kind: "scene", scene: 0, collider: "mesh" }],
        [`${id}/archetype/y`, { kind: "scene", scene: 0, collider: "hull" }],
      ]),
    );
  });

  test("keep apart two equal .gltf files whose buffers differ", async () => {
    const twin = (id: string, bin: Uint8Array) =>
      mod(id, archetype("x", 'scene = "x.gltf"'), undefined, { "x.gltf": gltf("x.bin"), "x.bin": bin });
    const larger = new Uint8Array(new Float32Array([0, 0, 0, 2, 0, 0, 0, 2, 0]).buffer);
    const { content } = await loadMods([twin("a:b", TRIANGLE), twin("a:c", larger)]);
    expect(content.archetypes.slice(0, 2).map(({ form }) => content.scenes[form.scene].scene.bounds.max[0])).toEqual([
      1, 2,
    ]);
  });
});
