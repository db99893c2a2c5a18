import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installMods, uninstallMods } from "../../../host/load/sharing/install-mods.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";
import { manifest, refusalOf, treeOf, zipOf } from "./support.ts";

const wind = (version, more = {}) => zipOf({ "bo/wind/mod.toml": manifest(version), ...more });
const needsWind = (range) => `[needs]\n"bo:wind" = "${range}"`;
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("an upgrade leaves no old file, and uninstalling leaves nothing at all", async () => {
  const workshop = folderWith();
  await installMods([wind("1.0.0", { "bo/wind/old.txt": "" })], { workshop });
  expect(await installMods([wind("1.1.0")], { workshop })).toMatchObject({
    mods: [{ version: "1.1.0", previous: "1.0.0" }],
    diagnostics: [],
  });
  expect(Object.keys(treeOf(workshop)).sort()).toEqual([
    "bo",
    "bo/wind",
    "bo/wind/.modyard-receipt.json",
    "bo/wind/mod.toml",
  ]);
  await uninstallMods(["bo:wind"], { workshop });
  expect(treeOf(workshop)).toEqual({});
});

test("one broken mod stops them all, is shown within its archive, and no workshop is made", async () => {
  const folder = folderWith();
  const broken = zipOf(mod("ada:kites", "colour = 1"));
  const message = await refusalOf(() => installMods([wind("1.0.0"), broken], { workshop: join(folder, "a/b") }));
  expect(message).toContain("a.zip/ada/kites/mod.toml:3:1");
  expect(treeOf(folder)).toEqual({});
});

test("a mod is installed only with what it needs", async () => {
  const workshop = folderWith();
  const kites = zipOf(mod("ada:kites", needsWind("^1")));
  expect(await refusalOf(() => installMods([kites], { workshop }))).toContain("missing-dependency");
  expect((await installMods([kites, wind("1.0.0")], { workshop })).mods).toHaveLength(2);
});

test("a mod that another needs, even a disabled one, changes only together with it", async () => {
  const config = { "server.toml": '[session]\nmods = ["bo:wind"]' };
  const workshop = workshopWith(mod("bo:wind"), mod("ada:kites", needsWind("^1")), config);
  const before = treeOf(workshop);
  expect(await refusalOf(() => installMods([wind("2.0.0")], { workshop }))).toContain(
    "ada:kites needs bo:wind ^1, which would become 2.0.0",
  );
  expect(await refusalOf(() => uninstallMods(["bo:wind"], { workshop }))).toContain("still-needed");
  expect(treeOf(workshop)).toEqual(before);
  await installMods([wind("2.0.0"), zipOf(mod("ada:kites", needsWind("^2")))], { workshop });
  expect(codesOf(await uninstallMods(["bo:wind", "ada:kites"], { workshop }))).toEqual(["unknown-mod"]);
});

test("an upgrade that closes a circle of needs is refused", async () => {
  const workshop = workshopWith(mod("bo:wind"), mod("ada:kites", needsWind("*")));
  const circular = zipOf(mod("bo:wind", '[needs]\n"ada:kites" = "*"'));
  expect(await refusalOf(() => installMods([circular], { workshop }))).toContain("dependency-cycle");
});

test("a conflict and a second gamemode are warned of, and an unrelated broken mod is not", async () => {
  const gamemode = '[declares]\nroles = ["gamemode"]\n';
  const workshop = workshopWith(mod("ada:race", `${gamemode}[conflicts]\n"bo:tag" = "*"`), mod("cy:junk", "[[["));
  const report = await installMods([zipOf(mod("bo:tag", gamemode))], { workshop });
  expect(codesOf(report)).toEqual(["conflict", "several-gamemodes"]);
});

test.each([
  ["mod.toml", (options) => installMods([wind("2.0.0")], options)],
  [".git/HEAD", (options) => uninstallMods(["bo:wind"], options)],
])("a folder in which the user wrote %s is kept, and they are told where", async (path, change) => {
  const workshop = folderWith();
  await installMods([wind("1.0.0")], { workshop });
  writeFiles(join(workshop, "bo/wind"), { [path]: manifest("1.0.1") });
  const [kept] = (await change({ workshop })).diagnostics;
  expect(kept.code).toBe("folder-kept");
  expect(readFileSync(join(kept.file, path), "utf8")).toBe(manifest("1.0.1"));
});

test("uninstalling a linked mod removes only the link", async () => {
  const source = folderWith({ "mod.toml": manifest() });
  const workshop = workshopWith(mod("bo:other"));
  symlinkSync(source, join(workshop, "bo/wind"));
  await uninstallMods(["bo:wind"], { workshop });
  expect([existsSync(join(workshop, "bo/wind")), treeOf(source)]).toEqual([false, { "mod.toml": manifest() }]);
});

test("a workshop that a running process is changing is left alone", async () => {
  const workshop = folderWith({ [`.modyard/preparing-${process.ppid}/file`]: "" });
  const before = treeOf(workshop);
  expect(await refusalOf(() => installMods([wind("1.0.0")], { workshop }))).toContain("workshop-busy");
  expect(treeOf(workshop)).toEqual(before);
});

test("what is not installed, or is built in, cannot be uninstalled", async () => {
  const message = await refusalOf(() => uninstallMods(["bo:wind", "modyard:greybox"], { workshop: folderWith() }));
  expect(message).toMatch(/unknown-mod.*built-in-mod/s);
});

test("the bundled workshop is not changed unless it is named", async () => {
  expect(await refusalOf(() => uninstallMods(["bo:wind"], {}))).toContain("bundled-workshop");
});
