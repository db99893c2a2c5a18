import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { installMods, uninstallMods } from "../../../host/load/sharing/install-mods.ts";
import { openArchive } from "../../../host/load/sharing/open-archive.ts";
import { packMod } from "../../../host/load/sharing/pack-mod.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";
import { manifest, refusalOf, treeOf, zipOf } from "./support.ts";

const MOD = { "ada/kites/mod.toml": manifest() };
const LINK = { os: 3, attrs: 0o120777 * 0x10000 };
const contentsOf = (zip, as) => openArchive(zip, as).map(({ id, files }) => [id, ...files.keys()]);

/** A zip with one name in code page 866, and a Unicode Path field that was made for the name `madeFor`. */
function zipWithRussianName(madeFor) {
  const stored = (name) => Buffer.from(`ada/kites/${name}.txt`, "latin1");
  const field = Buffer.concat([Buffer.from([1, 0, 0, 0, 0]), Buffer.from("ada/kites/мир.txt")]);
  field.writeUInt32LE(crc32(stored(madeFor)), 1);
  const files = { ...MOD, "ada/kites/###.txt": ["peace", { extra: { 21589: Buffer.alloc(5), 28789: field } }] };
  return zipOf(files, (zip) => Buffer.from(zip.toString("latin1").replaceAll("###", "\xac\xa8\xe0"), "latin1"));
}

test("a name in a local code page is read from its Unicode Path field", async () => {
  const workshop = folderWith();
  const { diagnostics } = await installMods([zipWithRussianName("\xac\xa8\xe0")], { workshop });
  expect([treeOf(workshop)["ada/kites/мир.txt"], diagnostics]).toEqual(["peace", []]);
});

test("a Unicode Path field from before a rename is passed over, and the guessed name gets a warning", async () => {
  const workshop = folderWith();
  const { diagnostics } = await installMods([zipWithRussianName("old")], { workshop });
  expect(treeOf(workshop)["ada/kites/¼¿α.txt"]).toBe("peace");
  expect(diagnostics).toMatchObject([
    { severity: "warning", code: "guessed-name", message: expect.stringContaining("¼¿α.txt") },
  ]);
});

const fromGit = (files, digits = 40) =>
  zipOf(files, (zip) => {
    zip.writeUInt16LE(digits, zip.length - 2);
    return Buffer.concat([zip, Buffer.alloc(digits, "c0ffee")]);
  });

test.each([
  ["kite-mods-develop", 40],
  ["ada-kite-mods-1a2b3c4", 40],
  ["kitemods", 64],
])("the folder %s of a Git host's download is not taken for an author", async (top, digits) => {
  const zip = fromGit({ [`${top}/`]: "", [`${top}/kites/mod.toml`]: "" }, digits);
  expect(await refusalOf(() => openArchive(zip))).toContain("--as author:kites");
  expect(contentsOf(zip, "ada:kites")).toEqual([["ada:kites", "mod.toml"]]);
});

test("a Git archive of a workshop keeps its authors, in a folder or not", () => {
  for (const files of [{ "mods-develop/ada/kites/mod.toml": "" }, { ...MOD, ".gitignore": "" }]) {
    expect(contentsOf(fromGit(files))).toEqual([["ada:kites", "mod.toml"]]);
  }
});

test.each(["team-42:kites", "mods:kites"])(
  "a packed %s installs, though its author looks like a wrapper",
  async (id) => {
    const { file } = await packMod(id, { workshop: workshopWith(mod(id)), out: folderWith() });
    expect(contentsOf(file)).toEqual([[id, "mod.toml"]]);
  },
);

test("what lies outside any mod is skipped, be it a link or more files than a mod may have", () => {
  const pages = Array.from({ length: 10_001 }, (_, at) => [`site/${at}`, ["", { level: 0 }]]);
  const zip = zipOf({ ...MOD, "README.md": ["ada/kites/README.md", LINK], ...Object.fromEntries(pages) });
  expect(contentsOf(zip)).toEqual([["ada:kites", "mod.toml"]]);
});

test("a manifest that is a link is refused", async () => {
  const zip = zipOf({ "ada/kites/mod.toml": ["../../other.toml", LINK] });
  expect(await refusalOf(() => openArchive(zip))).toContain("is a symbolic link");
});

const JUNK = ["Icon\r", "art/Icon\uf00d", "mod.toml:Zone.Identifier", "a.png\uf03aZone.Identifier", "ehthumbs.db"];
const junkIn = (folder) => Object.fromEntries(JUNK.map((name) => [folder + name, "junk"]));

test("what operating systems leave behind is not installed, and a file that is merely called Icon is", () => {
  const zip = zipOf({ ...MOD, ...junkIn("ada/kites/"), "ada/kites/Icon": "" });
  expect(contentsOf(zip)).toEqual([["ada:kites", "mod.toml", "Icon"]]);
});

test.skipIf(process.platform === "win32")("such files are neither packed nor kept as the user's own", async () => {
  const workshop = folderWith();
  await installMods([zipOf(MOD)], { workshop });
  writeFiles(workshop, junkIn("ada/kites/"));
  expect((await packMod("ada:kites", { workshop, out: folderWith() })).files).toEqual(["mod.toml"]);
  expect((await uninstallMods(["ada:kites"], { workshop })).diagnostics).toEqual([]);
});

test("entries past a count that has wrapped are read too", () => {
  const zip = zipOf({ ...MOD, "ada/kites/last.txt": "" }, (bytes) =>
    bytes.fill(0, bytes.length - 14, bytes.length - 10),
  );
  expect(contentsOf(zip)).toEqual([["ada:kites", "mod.toml", "last.txt"]]);
});

test("a size in a Zip64 field is read", () => {
  const size = Buffer.from(new BigUint64Array([4n]).buffer);
  const zip = zipOf({ ...MOD, "ada/kites/a.txt": ["text", { extra: { 26214: size } }] }, (bytes) => {
    // fflate does not let a caller write the field 1.
    bytes.writeUInt16LE(1, bytes.lastIndexOf("ff\x08\0"));
    bytes.writeUInt32LE(0xffffffff, bytes.lastIndexOf("PK\x01\x02") + 24);
    return bytes;
  });
  expect(String(openArchive(zip)[0].files.get("a.txt"))).toBe("text");
});

test.each([
  ["one part of a split archive", () => zipOf(MOD, (zip) => zip.with(-18, 2))],
  ['install the "ada-kites-1.0.0.zip" inside', () => zipOf({ "ada-kites-1.0.0.zip": "" })],
  ['"ada/kites/mod.toml" is there twice', () => zipOf({ ...MOD, "./ada/kites/mod.toml": "" })],
])("an archive that cannot be installed names the cause: %s", async (message, zip) => {
  expect(await refusalOf(() => installMods([zip()], { workshop: join(folderWith(), "new") }))).toContain(message);
});
