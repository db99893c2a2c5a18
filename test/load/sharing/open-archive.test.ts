import { expect, test } from "vitest";
import { openArchive } from "../../../host/load/sharing/open-archive.ts";
import { refusalOf, zipOf } from "./support.ts";

const MOD = { "ada/kites/mod.toml": "m" };
const contentsOf = (zip, as) => openArchive(zip, as).map(({ id, files }) => [id, ...files.keys()]);
const directoryOf = (zip) => zip.lastIndexOf("PK\x01\x02");
const patched = (offset, value) => (zip) => {
  zip.writeUInt32LE(value, directoryOf(zip) + offset);
  return zip;
};

test.each([
  ["as in a workshop", "ada/kites/", "/"],
  ["in a wrapping folder", "My Mods (2)/workshop/ada/kites/", "/"],
  ["with backslashes", "ada\\kites\\", "\\"],
  ["from ./", "./ada/kites/", "/"],
])("a zip made by hand %s gives the mod without its junk", (_, folder, slash) => {
  const zip = zipOf({
    [folder]: "",
    [`${folder}mod.toml`]: "m",
    [`${folder}art${slash}cafe\u0301.png`]: "",
    [`${folder}.DS_Store`]: "",
    [`${folder}.git${slash}config`]: "",
    [`${folder}node_modules${slash}x${slash}mod.toml`]: "",
    [`__MACOSX/${folder}._mod.toml`]: "",
    "README.txt": "",
  });
  expect(contentsOf(zip)).toEqual([["ada:kites", "mod.toml", "art/café.png"]]);
});

test.each([
  ["mod.toml", "author:mod"],
  ["Kites/mod.toml", "author:kites"],
  ["kites-main/mod.toml", "author:kites"],
  ["workshop/kites/mod.toml", "author:kites"],
])("a zip with only %s asks for the id, and takes it", async (path, example) => {
  const zip = zipOf({ [path]: "m" });
  expect(await refusalOf(() => openArchive(zip))).toContain(`--as ${example}`);
  expect(contentsOf(zip, "ada:kites")).toEqual([["ada:kites", "mod.toml"]]);
});

test("a zipped workshop gives each of its mods, and a manifest inside a mod is just a file", () => {
  const zip = zipOf({ ...MOD, "ada/kites/example/mod.toml": "", "bo/wind/mod.toml": "" });
  expect(contentsOf(zip)).toEqual([
    ["ada:kites", "mod.toml", "example/mod.toml"],
    ["bo:wind", "mod.toml"],
  ]);
});

test("a name in Windows' code page is read", () => {
  const zip = zipOf({ ...MOD, "ada/kites/caf#.png": "" }, (bytes) => bytes.with(bytes.lastIndexOf("#.png"), 0x82));
  expect(contentsOf(zip)[0]).toContain("café.png");
});

test.each([
  ["unsafe-archive", { "ada/kites/../../../x": "" }],
  ["unsafe-archive", { "ada\\kites\\..\\x": "" }],
  ["unsafe-archive", { "/x": "" }],
  ["unsafe-archive", { "C:\\x": "" }],
  ["is a symbolic link", { "ada/kites/link": ["..", { os: 3, attrs: 0o120777 * 0x10000 }] }],
  ["name-clash", { "ada/kites/a.png": "", "ada/kites/A.png": "" }],
  ["name-clash", { "ada/kites/art/a": "", "ada/kites/Art/b": "" }],
  ["name-clash", { "ada/kites/art": "", "ada/kites/art/b": "" }],
  ["name-clash", { "ada/kites/é": "", "ada/kites/e\u0301": "" }],
  ["name-clash", { "ada\\kites\\mod.toml": "" }],
  ["unportable-name", { "ada/kites/aux.png": "" }],
  ["unportable-name", { "ada/kites/a:b": "" }],
  ["path-too-deep", { [`ada/kites/${"a/".repeat(33)}b`]: "" }],
  ["newer-archive", { "modyard-pack.json": '{ "format": 2 }' }],
  ["cannot be told apart", { "copy/ada/kites/mod.toml": "" }],
  [
    "more files than the limit",
    Object.fromEntries(Array.from({ length: 10_000 }, (_, at) => [`ada/kites/${at}`, ["", { level: 0 }]])),
  ],
])("an archive is refused with %s (case %#)", async (message, more) => {
  expect(await refusalOf(() => openArchive(zipOf({ ...MOD, ...more })))).toContain(message);
});

test.each([
  ["the limit is 256 MB", patched(24, 300 * 2 ** 20)],
  ["inflates past the 10 bytes", patched(24, 10)],
  ['"ada/kites/zeros" is damaged', patched(16, 1)],
  ["is encrypted", patched(8, 0x80001)],
  ["list of files is damaged", patched(42, 2 ** 30)],
  ["cut short", (zip) => zip.subarray(0, -30)],
  ["not a zip archive", () => "<html>"],
  ["not a zip archive", () => ""],
])("a damaged archive is refused with: %s", async (message, damage) => {
  const zip = zipOf({ ...MOD, "ada/kites/zeros": new Uint8Array(2 ** 20) }, damage);
  expect(await refusalOf(() => openArchive(zip))).toContain(message);
});

test("an archive with no manifest says so", async () => {
  expect(await refusalOf(() => openArchive(zipOf({ "a.txt": "" })))).toContain("missing-manifest");
});
