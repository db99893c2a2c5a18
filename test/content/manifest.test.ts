import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tableList } from "../../host/content/manifest/manifest-table.ts";
import { readManifest } from "../../host/content/manifest/read-manifest.ts";
import { bareName } from "../../host/content/name-fields.ts";
import { BLOCKS } from "../../host/features/maps/declare.ts";
import { SourceText } from "../../host/formats/source-text.ts";
import { table } from "../../host/formats/toml/read-table.ts";
import { TABLES } from "../../host/load/features.ts";
import { archetype } from "../support/loading.ts";

const HEAD = '[mod]\nversion = "1.0.0"\n';

function read(text: string) {
  const manifest = readManifest(new SourceText("mod.toml", text), TABLES);
  const { diagnostics } = manifest.node.document;
  const underlined = diagnostics.map(({ excerpt, column }) =>
    excerpt.text.slice(column - 1, column - 1 + excerpt.length),
  );
  return { ...manifest, blocks: manifest.get(BLOCKS), diagnostics, underlined };
}

const WHOLE = `[mod]
version = "0.1.0"
description = "All of it"
license = "MIT"
sdk = "^0.1"
[needs]
"tutorial:doors" = ">=2, <4"
[wants]
"a:b" = "*"
[conflicts]
"c:d" = "<1"
[declares]
roles = ["gamemode"]
sounds = ["pop.ogg"]
images = ["hud/heart.png"]
[[declares.action]]
id = "dash"
key = "Q"
[[declares.action]]
id = "fire"
key = "Mouse_Left"
label = "Fire"
[[declares.archetype]]
id = "crate"
shape = { kind = "capsule", radius = 1, length = 2.5 }
material = { color = "#FA0" }
replication = "High_Frequency"
body = "Dynamic"
mass = 3
friction = 1
restitution = 0.25
[[declares.block]]
id = "grass"
color = "#5a9e4b80"
[settings.speed]
default = 2.0
min = 1
max = 4
[settings.teamMode]
default = "duo"
choices = ["solo", "duo"]
description = "Who plays"
`;

test("every key of a manifest is read, in the spellings that people use", () => {
  const manifest = read(WHOLE);
  expect(manifest).toMatchObject({
    diagnostics: [],
    version: "0.1.0",
    isGamemode: true,
    sdk: { value: "^0.1" },
    needs: [{ id: "tutorial:doors", range: ">=2 <4" }],
    wants: [{ id: "a:b", range: "*" }],
    conflicts: [{ id: "c:d", range: "<1" }],
    sounds: [{ value: "pop.ogg" }],
    images: [{ value: "hud/heart.png" }],
    actions: [
      { value: { id: "dash", key: "q", label: "dash" } },
      { value: { id: "fire", key: "mouse-left", label: "Fire" } },
    ],
    blocks: [{ id: "grass", color: 0x5a9e4b80 }],
    archetypes: [
      {
        form: { kind: "shape", shape: { kind: "capsule", radius: 1, length: 2.5 }, color: 0xffaa00ff },
        behaviour: { replication: "high-frequency", body: "dynamic", mass: 3, friction: 1, restitution: 0.25 },
      },
    ],
  });
  expect(Object.fromEntries(manifest.settings)).toEqual({
    speed: { default: 2, min: 1, max: 4 },
    teamMode: { default: "duo", choices: ["solo", "duo"], description: "Who plays" },
  });
});

test("an archetype is solid, visible, dynamic on the wire and silent unless it says otherwise", () => {
  expect(read(HEAD + archetype("a")).archetypes[0].behaviour).toEqual({
    ...{ replication: "dynamic", interact: false, contact: false, solid: true, visible: true },
    ...{ body: "scripted", mass: null, friction: 0.5, restitution: 0 },
  });
});

test.each([
  ["", "mesh"],
  ["solid = false", "hull"],
  ['body = "dynamic"', "hull"],
  ['solid = false\ncollider = "box"', "box"],
])("a scene with %j collides as a %s", (lines, collider) => {
  expect(read(HEAD + archetype("a", `scene = "a.glb"\n${lines}`)).archetypes[0].form).toMatchObject({ collider });
});

test.each([
  [String.raw`"models\door.glb"`, "models/door.glb"],
  [String.raw`"models\balloon.glb"`, "models/balloon.glb"],
  [String.raw`".\new\units\tank.GLB"`, "./new/units/tank.GLB"],
  [String.raw`"caf\u00e9\\a.glb"`, "café\\a.glb"],
])("the Windows path %s is a path, not a run of escapes", (typed, path) => {
  const manifest = read(HEAD + archetype("a", `scene = ${typed}`));
  expect(manifest).toMatchObject({ diagnostics: [], archetypes: [{ form: { file: { value: path } } }] });
});

const box = (size: string) => archetype("a", `shape = { kind = "box", size = ${size} }`);

test.each([
  [archetype("a", "interactive = true"), "unknown-key", "interactive", 'did you mean "interact"?'],
  [archetype("a", "constructor = 1"), "unknown-key", "constructor", "its keys are"],
  [archetype("a", 'color = "#fff"'), "unknown-key", "color", "material ="],
  ['[[declares.archetypes]]\nid = "a"', "unknown-key", "declares.archetypes", '"archetype"'],
  ['[declares.archetype]\nid = "a"', "bad-value", "declares.archetype", "[[declares.archetype]]"],
  ['name = "x"', "unknown-key", "name", "comes from its folders"],
  [archetype("a") + archetype("a"), "duplicate-id", '"a"', "another id"],
  [archetype("Red Door"), "bad-name", '"Red Door"', '"red-door"'],
  [archetype("me:mod/archetype/door"), "bad-name", '"me:mod/archetype/door"', 'write "door"'],
  [
    archetype("a", 'scene = "a.glb"\nshape = { kind = "sphere", radius = 1 }'),
    "scene-and-shape",
    "shape",
    "remove one",
  ],
  ['[[declares.archetype]]\nid = "a"', "no-scene-or-shape", "declares.archetype", "add scene"],
  [box("[1, 0, 1]"), "bad-size", "0", "metres"],
  [box("[1, 1, -2]"), "bad-size", "-2", "metres"],
  [box("[inf, 1, 1]"), "bad-size", "inf", "metres"],
  [box("[nan, 1, 1]"), "bad-size", "nan", "metres"],
  [box("[1e39, 1, 1]"), "bad-size", "1e39", "metres"],
  [box('["1", 1, 1]'), "bad-size", '"1"', "without the quotes"],
  [box("[1, 1]"), "bad-size", "[1, 1]", "width, height, depth"],
  [archetype("a", 'shape = { kind = "sphere" }'), "missing-key", '{ kind = "sphere" }', "radius ="],
  [archetype("a", 'shape = { kind = "sphere", radios = 1 }'), "unknown-key", "radios", '"radius"'],
  [archetype("a", 'shape = { kind = "cilinder" }'), "bad-value", '"cilinder"', '"cylinder"'],
  [archetype("a", 'material = { color = "red" }'), "bad-color", '"red"', "#rrggbb"],
  [archetype("a", 'material = { color = "26bfe6" }'), "bad-color", '"26bfe6"', '"#26bfe6"'],
  [archetype("a", 'scene = "a.fbx"'), "wrong-file-type", '"a.fbx"', "glTF"],
  [archetype("a", 'solid = "false"'), "bad-value", '"false"', "without the quotes"],
  ['[needs]\n"a/b" = "1"', "bad-name", '"a/b"', '"a:b"'],
  ['[needs]\n"a:b" = "latest"', "bad-range", '"latest"', "^1.2"],
  ['[declares]\nsounds = "pop.ogg"', "bad-value", '"pop.ogg"', '["pop.ogg"]'],
  ['[declares]\nsounds = ["server.ts"]', "wrong-file-type", '"server.ts"', "browsers"],
  ['[[declares.action]]\nid = "a"\nkey = "spce"', "bad-value", '"spce"', '"space"'],
  ["[settings]\nspeed = 2", "bad-value", "2", "{ default = 2 }"],
  ["[settings.speed]\ndefault = 9\nmax = 4", "bad-value", "9", "at most 4"],
  ['[settings.mode]\ndefault = "c"\nchoices = ["a", "b"]', "bad-value", '"c"', '"a", "b"'],
])("the fault in %j is one %s error, at %s", (text, code, underlined, hint) => {
  expect(read(HEAD + text)).toMatchObject({
    diagnostics: [{ severity: "error", code, hint: expect.stringContaining(hint) }],
    underlined: [underlined],
  });
});

test.each([
  ["visible = false\ncontact = true", ["invisible-wall"]],
  ["visible = false\ncontact = true\nsolid = false", []],
  ["visible = false", []],
  ['body = "dynamic"\nreplication = "static"', ["static-body"]],
  ["mass = 2", ["no-effect"]],
  ['collider = "box"', ["no-effect"]],
])("an archetype with %j loads, with the warnings %j", (lines, codes) => {
  const { diagnostics, archetypes } = read(HEAD + archetype("a", lines));
  expect(diagnostics).toMatchObject(codes.map((code) => ({ severity: "warning", code })));
  expect(archetypes).toHaveLength(1);
});

test.each([
  ["description = “hi”", "straight quotes"],
  ["```toml", "backticks"],
  ["a =\u00a01", "invisible character"],
  ["// note", "starts with #"],
  ["a = True", "lower case"],
  ["a = #ff0000", "in quotes"],
  ["a = 1,5", "decimal point"],
  ["a = .5", "both sides"],
  ["a = box", "in quotes"],
  ['a:b = "1"', "id in quotes"],
  ['version = "2.0.0"', "once"],
  ["<<<<<<< HEAD", "merge"],
  [`a = ${"[".repeat(5000)}`, "32 deep"],
])("a syntax error has its line and a hint that fits it (%#)", (line, hint) => {
  const expected = { code: "toml-syntax", line: 3, hint: expect.stringContaining(hint) };
  expect(read(`${HEAD}${line}\n`).diagnostics).toMatchObject([expected]);
});

test.each([
  ["", "missing-key"],
  ["[mod]", "missing-key"],
  ['[mod]\nversion = "1.0"', "bad-version"],
  ["[mod]\nversion = 1", "bad-version"],
])("the manifest %j has no version", (text, code) => {
  expect(read(text)).toMatchObject({ version: null, diagnostics: [{ code }] });
});

test("all faults come at once, each on its own line", () => {
  const text = `[mod]\nversion = "x"\n${archetype("a", "sold = true\nmass = -1")}${box("[0, 1, 0]")}`;
  const found = read(text).diagnostics.map(({ code, line }) => `${line} ${code}`);
  expect(found).toEqual([
    "2 bad-version",
    "6 unknown-key",
    "7 bad-value",
    "10 bad-size",
    "10 bad-size",
    "9 duplicate-id",
  ]);
});

test("a flood of faults is cut short, and a flood of warnings hides no error", () => {
  const many = (lines: string) => Array.from({ length: 300 }, (_, index) => archetype(`a${index}`, lines)).join("");
  expect(
    read(HEAD + many("x = 1"))
      .diagnostics.map(({ code }) => code)
      .slice(199),
  ).toEqual(["unknown-key", "too-many-faults"]);
  expect(read(HEAD + many("mass = 1") + box("[0, 1, 1]")).diagnostics.at(-1).code).toBe("bad-size");
});

test("a mod with more archetypes than the limit is refused before any is read", () => {
  const { diagnostics } = read(`${HEAD}[declares]\narchetype = [${"{},".repeat(20_001)}]`);
  expect(diagnostics).toMatchObject([{ code: "mod-too-large" }]);
});

test("whatever value a key is given, reading ends in diagnostics and never in an exception", async () => {
  const lines = WHOLE.split("\n");
  const value = fc.constantFrom(
    "1",
    "-1",
    "nan",
    '""',
    '"x"',
    "true",
    "[]",
    "[[]]",
    "[{}]",
    "{}",
    "{ a = 1 }",
    "2020-01-01",
  );
  const edits = fc.array(fc.tuple(fc.nat(lines.length - 1), value), { minLength: 1, maxLength: 4 });
  const property = fc.property(edits, (changes) => {
    const edited = [...lines];
    for (const [index, to] of changes)
      edited[index] = edited[index].replace(/=.*/, `= ${to}`).replace(/^\[+(.*?)\]+/, `$1 = ${to}`);
    for (const { message, hint } of read(edited.join("\n")).diagnostics)
      expect(message + hint).not.toMatch(/undefined|\[object/);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a table that a feature declares is read, checked and hinted at like the engine's", () => {
  const pets = tableList("pet", table({ what: "a pet", fields: { id: bareName } }));
  const readPets = (text) => readManifest(new SourceText("mod.toml", HEAD + text), [pets]);
  expect(readPets("").get(pets)).toEqual([]);
  const manifest = readPets('[[declares.pet]]\nid = "cat"\n[[declares.pet]]\nid = "cat"\n[[pet]]\n');
  expect(manifest.get(pets)).toEqual([{ id: "cat" }]);
  expect(manifest.node.document.diagnostics).toMatchObject([
    { code: "duplicate-id", line: 6 },
    { code: "unknown-key", hint: "write [[declares.pet]]" },
  ]);
});
