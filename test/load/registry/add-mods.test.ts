import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readLock } from "../../../host/load/registry/lock-file.ts";
import { mockRegistry } from "../../support/registry/mock-registry.ts";
import { npmUser } from "../../support/registry/npm-user.ts";
import { integrityOf, packageOf, ranges } from "../../support/registry/package-of.ts";
import { folderWith, mod, writeFiles } from "../../support/workshop.ts";
import { manifest, treeOf, zipOf } from "../sharing/support.ts";

const needs = (byId) => ranges("needs", byId);
const locked = ({ workshop }) =>
  [...readLock(workshop)].map(([id, { version, range = "" }]) => `${id} ${version} ${range}`.trim());
const codes = ({ status, diagnostics }) => [status, ...diagnostics.map(({ code }) => code)];

async function userOf(...packages) {
  const registry = await mockRegistry(...packages);
  return { registry, ...npmUser(folderWith(), registry.url) };
}

test("update and outdated refuse a workshop that is not there", async () => {
  const user = await userOf();
  for (const command of ["update", "outdated"])
    expect(codes(await user.json(command, "--workshop", "wrokshop"))).toEqual([1, "missing-workshop"]);
});

test("add goes back to older versions for needs, conflicts and the SDK, and keeps what is locked", async () => {
  const user = await userOf(
    packageOf("ada:lib@1.0.0"),
    packageOf("ada:game@1.0.0", needs({ "ada:lib": "^1", "modyard:greybox": "*" })),
    packageOf("ada:game@1.1.0", needs({ "ada:lib": "^1", "ada:gone": "*" })),
    packageOf("ada:game@1.2.0", ranges("conflicts", { "me:mine": "*" })),
    packageOf("ada:game@1.3.0", 'sdk = "^99"'),
  );
  writeFiles(user.workshop, mod("me:mine"));
  expect((await user.modyard("add", "ada:game@%")).status).toBe(2);
  expect(codes(await user.json("add", "ada:game"))).toEqual([0]);
  expect(locked(user)).toEqual(["ada:game 1.0.0 ^1.0.0", "ada:lib 1.0.0"]);

  user.registry.packages.push(packageOf("ada:lib@1.5.0"), packageOf("ada:lib@2.0.0"));
  user.registry.packages.push(
    packageOf("bob:hats@1.0.0", needs({ "ada:lib": "*" })),
    packageOf("bob:hats@2.0.0", needs({ "ada:lib": "^2" })),
  );
  expect((await user.json("add", "@bob/modyard-hats@>=1")).mods).toEqual([
    { id: "bob:hats", version: "1.0.0", previous: null },
  ]);

  const before = treeOf(user.workshop);
  const { status, stderr } = await user.modyard("add", "bob:hats@2", "ada:game@1.0.0");
  expect(stderr).toContain("no version of ada:lib fits: bob:hats 2.0.0 needs ^2; ada:game 1.0.0 needs ^1");
  expect([status, treeOf(user.workshop)]).toEqual([1, before]);
  expect((await user.modyard("add", "ada:game@1.3.0")).stderr).toMatch(/this is the SDK .*: ada:game 1.3.0 needs \^99/);
});

test("a mod of the user's own is never replaced or asked for, and its needs limit the added ones", async () => {
  const user = await userOf(
    ...["me:lib@2.0.0", "ada:tool@1.0.0", "ada:tool@2.0.0"].map((spec) => packageOf(spec)),
    packageOf("ada:game@1.0.0", needs({ "me:lib": "^1", "ada:tool": "*" })),
    packageOf("ada:game@2.0.0", needs({ "me:lib": "^2" })),
  );
  writeFiles(user.workshop, mod("me:lib"));
  writeFiles(user.workshop, mod("me:other", needs({ "ada:tool": "^1", "me:missing": "*" })));
  expect(codes(await user.json("add", "me:lib", "modyard:greybox"))).toEqual([
    1,
    "not-from-registry",
    "not-from-registry",
  ]);
  expect((await user.modyard("add", "ada:game@2")).stderr).toContain(
    "me:lib 1.0.0 does not fit, and is not replaced because it did not come from a registry: ada:game 2.0.0 needs ^2",
  );
  await user.json("add", "ada:game");
  expect(locked(user)).toEqual(["ada:game 1.0.0 ^1.0.0", "ada:tool 1.0.0"]);
  expect(user.registry.requests.filter(({ path }) => path.startsWith("@me/"))).toEqual([]);
});

test("a mod that comes with Modyard is copied from there, and never asked of the registry", async () => {
  const user = await userOf(
    packageOf("games:football@1.9.0"),
    packageOf("games:football@99.0.0"),
    packageOf("ada:flags@1.0.0", needs({ "games:football": "^1" })),
    packageOf("ada:flags@2.0.0", needs({ "games:football": "^99" })),
  );
  expect((await user.modyard("add", "ada:flags@2")).stderr).toMatch(/comes with Modyard: ada:flags 2.0.0 needs \^99/);
  expect(codes(await user.json("add", "ada:flags"))).toEqual([0]);
  expect([...readLock(user.workshop).keys()]).toEqual(["ada:flags", "games:ball", "games:football"]);
  const { mods } = await user.json("host", "--ticks", "2");
  expect(mods).toContainEqual(expect.objectContaining({ id: "games:football", status: "running" }));

  // As if the lock file and the copy were from another release.
  const tree = treeOf(user.workshop);
  const { integrity } = readLock(user.workshop).get("games:ball");
  for (const path of ["modyard.lock", "games/ball/.modyard-receipt.json"]) {
    const text = readFileSync(join(user.workshop, path), "utf8");
    writeFiles(user.workshop, { [path]: text.replace(integrity, integrityOf("other")) });
  }
  const lock = readFileSync(join(user.workshop, "modyard.lock"));
  const clone = npmUser(folderWith({ "workshop/modyard.lock": lock }), user.registry.url);
  expect((await clone.modyard("install")).stderr).toContain("came with another release of Modyard");
  expect((await user.json("update")).mods).toMatchObject([{ id: "games:ball" }]);
  expect(treeOf(user.workshop)).toEqual(tree);
  expect(codes(await user.json("publish", "games:ball", "--dry-run"))).toEqual([1, "built-in-mod"]);
  expect(user.registry.requests.filter(({ path }) => path.startsWith("@games/"))).toEqual([]);
});

test("outdated and update keep within the ranges, point out a new ask, and remove what is no longer needed", async () => {
  const user = await userOf(
    packageOf("ada:old@1.0.0"),
    packageOf("ada:game@1.0.0", needs({ "ada:old": "*" })),
    packageOf("bob:hats@1.0.0"),
  );
  await user.json("add", "ada:game", "bob:hats");
  const later = ["ada:game@1.1.0", "ada:game@1.2.0-beta.1", "ada:game@2.0.0", "bob:hats@1.0.1"];
  user.registry.packages.push(...later.map((spec) => packageOf(spec, '[asks]\nmoderate = "Chat\\u001b[2J"')));

  expect((await user.modyard("outdated")).stdout.split("\n").slice(0, 5)).toEqual([
    "Mod        Current   Wanted   Latest",
    "ada:game   1.0.0     1.1.0    2.0.0",
    "ada:old    1.0.0     none     1.0.0",
    "bob:hats   1.0.0     1.0.1    1.0.1",
    expect.stringMatching(/^New ask: ada:game 1.1.0 asks for moderate, .*"Chat\\u001b\[2J"$/),
  ]);
  expect((await user.modyard("update", "ada:game")).stdout).toMatch(
    /ada:game 1.1.0 in workshop, in place of 1.0.0.\nUninstalled ada:old 1.0.0.*\nNew ask: ada:game.*\n.*modyard grant ada:game\n$/,
  );
  expect(locked(user)).toEqual(["ada:game 1.1.0 ^1.0.0", "bob:hats 1.0.0 ^1.0.0"]);
  expect(existsSync(join(user.workshop, "server.toml"))).toBe(false);
  expect(codes(await user.json("update", "ada:gam"))).toEqual([1, "unknown-mod"]);

  user.registry.tags = { beta: "1.2.0-beta.1" };
  user.registry.packages.find(({ manifest }) => manifest.version.includes("beta")).manifest.deprecated = "Too windy";
  expect(codes(await user.json("add", "ada:game@beta"))).toEqual([0, "deprecated-version"]);
  expect(locked(user)[0]).toBe("ada:game 1.2.0-beta.1 ^1.2.0-beta.1");
});

test("an edited or deleted file is never overwritten by update, add or install", async () => {
  const versions = (version) =>
    ["a", "b", "c"].map((name) => packageOf(`ada:${name}@${version}`, "", { "notes.txt": `${version}\n` }));
  const user = await userOf(...versions("1.0.0"));
  await user.json("add", "ada:a", "ada:b", "ada:c");
  writeFiles(user.workshop, { "ada/a/notes.txt": "mine", "ada/c/notes.txt": "1.0.0\r\n" });
  rmSync(join(user.workshop, "ada/b/notes.txt"));
  const edits = () => ["a", "b"].map((name) => treeOf(join(user.workshop, "ada", name)));
  const before = edits();
  user.registry.packages.push(...versions("1.1.0"));

  expect(codes(await user.json("update"))).toEqual([0, "local-edits", "local-edits"]);
  expect(locked(user)).toEqual(["ada:a 1.0.0 ^1.0.0", "ada:b 1.0.0 ^1.0.0", "ada:c 1.1.0 ^1.0.0"]);
  expect((await user.modyard("add", "ada:b@1.1.0")).stderr).toMatch(
    /is not replaced because it has local edits, first in "notes.txt".*hint: to take the registry's/s,
  );
  expect((await user.modyard("update", "ada:a")).stderr).toContain('ada:a has local edits, first in "notes.txt"');
  expect(codes(await user.json("install"))).toEqual([0, "local-edits", "local-edits"]);

  const friend = npmUser(folderWith(), user.registry.url);
  await friend.json("add", "ada:a", "ada:b");
  writeFiles(user.workshop, { "modyard.lock": readFileSync(join(friend.workshop, "modyard.lock")) });
  expect(codes(await user.json("install"))).toEqual([1, "local-edits", "local-edits"]);
  expect(edits()).toEqual(before);
});

test("install makes a workshop match its lock file, offline from the cache, and refuses another hash", async () => {
  const user = await userOf(
    packageOf("ada:lib@1.0.0"),
    packageOf("ada:game@1.0.0", needs({ "ada:lib": "*" })),
    packageOf("bob:hats@1.0.0"),
  );
  expect(codes(await user.json("install"))).toEqual([1, "missing-lock"]);
  await user.json("add", "ada:game");
  const [tree, lock] = [treeOf(user.workshop), readFileSync(join(user.workshop, "modyard.lock"))];
  const cloneOf = () => npmUser(folderWith({ "workshop/modyard.lock": lock }), user.registry.url);
  user.registry.packages.push(packageOf("ada:lib@1.1.0"));
  const clone = cloneOf();
  await clone.json("install");
  expect(treeOf(clone.workshop)).toEqual(tree);

  user.registry.packages[0] = packageOf("ada:lib@1.0.0", "", { "other.txt": "" });
  const cheated = cloneOf();
  expect(codes(await cheated.json("install"))).toEqual([1, "wrong-integrity"]);
  expect(codes(await cheated.json("add", "bob:hats"))).toEqual([1, "wrong-integrity"]);
  expect(Object.keys(treeOf(cheated.workshop))).toEqual(["modyard.lock"]);

  await user.json("add", "bob:hats");
  user.registry.close();
  writeFiles(user.workshop, { "modyard.lock": lock });
  rmSync(join(user.workshop, "ada"), { recursive: true });
  expect(codes(await user.json("install"))).toEqual([0]);
  expect(treeOf(user.workshop)).toEqual(tree);
});

test("uninstall, and a zip over an added mod, keep the lock file true", async () => {
  const user = await userOf(
    packageOf("ada:lib@1.0.0"),
    packageOf("ada:game@1.0.0", needs({ "ada:lib": "*" })),
    packageOf("bob:hats@1.0.0"),
  );
  await user.json("add", "ada:game", "bob:hats");
  expect((await user.modyard("uninstall", "ada:game")).stdout).toContain(
    "Uninstalled ada:lib 1.0.0 from workshop, since no mod needs it now.",
  );
  await user.json("install", zipOf({ "bob/hats/mod.toml": manifest("0.5.0") }));
  expect(locked(user)).toEqual([]);
  expect(await user.json("update")).toMatchObject({ status: 0, mods: [], diagnostics: [] });
});

test("uninstall keeps a need that was asked for, is edited, or is needed by another mod", async () => {
  const libraries = ["ada:asked", "ada:edited", "ada:shared"];
  const user = await userOf(
    ...libraries.map((id) => packageOf(`${id}@1.0.0`)),
    packageOf("ada:game@1.0.0", needs(Object.fromEntries(libraries.map((id) => [id, "*"])))),
  );
  await user.json("add", "ada:game", "ada:asked");
  writeFiles(user.workshop, { "ada/edited/notes.txt": "", ...mod("me:mine", needs({ "ada:shared": "*" })) });
  await user.json("uninstall", "ada:game");
  expect(locked(user)).toEqual(["ada:asked 1.0.0 ^1.0.0", "ada:edited 1.0.0", "ada:shared 1.0.0"]);
  expect(await user.json("update")).toMatchObject({ status: 0, mods: [] });
});

test("a fresh clone is told to install, and no second workshop is made inside it", async () => {
  const user = await userOf(packageOf("ada:game@1.0.0", '[asks]\nmoderate = "Chat"'));
  await user.json("add", "ada:game");
  rmSync(join(user.workshop, "ada"), { recursive: true });
  for (const command of [["check"], ["list"], ["host", "--ticks", "1"]]) {
    const { status, stdout, stderr } = await user.modyard(...command);
    expect([status, stdout + stderr]).toEqual([0, expect.stringMatching(/"ada:game", which is not.*modyard install/s)]);
  }
  expect(await user.json("outdated")).toMatchObject({
    mods: [{ current: null, wanted: "1.0.0", newAsks: [] }],
    diagnostics: [{ code: "not-installed" }],
  });
  const inside = npmUser(user.workshop, user.registry.url);
  expect((await inside.modyard("install")).stderr).toContain('"--workshop ."');
  expect(existsSync(inside.workshop)).toBe(false);
});

test("a wrong version or hash in the lock file is blamed on that file, with a remedy that works", async () => {
  const user = await userOf(packageOf("ada:game@1.0.0"), packageOf("ada:game@1.1.0"), packageOf("ada:lib@1.0.0"));
  await user.json("add", "ada:game@1.0.0", "ada:lib");
  const text = readFileSync(join(user.workshop, "modyard.lock"), "utf8");
  const [game, lib] = [...readLock(user.workshop).values()].map(({ integrity }) => integrity);
  for (const [from, to] of [
    ['version = "1.0.0"', 'version = "1.1.0"'],
    [game, integrityOf("other")],
    [game, lib],
  ]) {
    writeFiles(user.workshop, { "modyard.lock": text.replace(from, to) });
    expect((await user.modyard("install")).stderr).toMatch(/modyard.lock may have been edited.*"modyard add ada:game"/);
  }
  writeFiles(user.workshop, { "modyard.lock": text.replace(/\[mods."ada:game"\][^[]*/, "") });
  expect(codes(await user.json("add", "ada:game"))).toEqual([0]);
});

test("a command that cannot work names the one that does", async () => {
  const user = await userOf(
    ...["ada:gems@0.1.0", "ada:gems@0.2.0"].map((spec) => packageOf(spec)),
    packageOf("ada:rubies@1.0.0", needs({ "ada:gems": "^0.1" })),
  );
  await user.json("add", "ada:gems");
  for (const [command, hint] of Object.entries({
    "install ada:gems": "modyard add ada:gems",
    "add ./x.zip": "modyard install ./x.zip",
    "add gems": "modyard search gems",
    "add modyard:greybox": "modyard:greybox is built in\n  workshop\n",
    "add ada:rubies": "run: modyard add ada:gems@0.1 ada:rubies\n",
  }))
    expect((await user.modyard(...command.split(" "))).stderr).toContain(hint);
  expect(codes(await user.json("add", "ada:gems@0.1", "ada:rubies"))).toEqual([0]);
});

test("a mod that fails its checks, or that the registry describes falsely, stops the whole change", async () => {
  const liar = packageOf("ada:liar@1.0.0", '[asks]\nmoderate = "To spy"');
  liar.manifest.modyard.asks = [];
  const user = await userOf(
    packageOf("ada:good@1.0.0"),
    packageOf("ada:bad@1.0.0", "", { "server.ts": "export {" }),
    liar,
  );
  expect((await user.json("add", "ada:good", "ada:bad")).diagnostics).toMatchObject([
    { severity: "error", file: "@ada/modyard-bad@1.0.0/ada/bad/server.ts" },
  ]);
  expect((await user.modyard("add", "ada:good", "ada:liar")).stderr).toContain('differs from its metadata in "asks"');
  expect(existsSync(user.workshop)).toBe(false);
});

test("update --rehearse changes nothing if a new version has a new error", async () => {
  const script = (body) => ({ "server.ts": `export function on_tick() { ${body} }` });
  const user = await userOf(
    packageOf("ada:game@1.0.0", "", script("")),
    packageOf("bob:idle@1.0.0"),
    packageOf("ada:lib@1.0.0"),
  );
  await user.json("add", "ada:game", "bob:idle");
  expect((await user.modyard("host", "--mods", "ada:game", "--ticks", "10", "--record", "play.rec")).status).toBe(0);
  const before = treeOf(user.workshop);

  user.registry.packages.push(packageOf("ada:game@1.1.0", "", script('throw new Error("torn");')));
  const { status, stdout } = await user.modyard("update", "--rehearse", "play.rec");
  expect(stdout).toMatch(/torn.*Nothing was updated/s);
  expect(stdout).toContain("(at @ada/modyard-game@1.1.0/ada/game/server.ts:1:");
  expect([status, treeOf(user.workshop)]).toEqual([1, before]);
  expect(await user.json("update", "--rehearse", "none.rec")).toMatchObject({
    status: 1,
    error: expect.stringContaining("none.rec"),
  });

  user.registry.packages.push(packageOf("ada:game@1.2.0", needs({ "ada:lib": "*" }), script("")));
  user.registry.packages.push(packageOf("bob:idle@1.1.0", "", script('throw new Error("not played");')));
  const passed = await user.json("update", "--rehearse", "play.rec");
  expect(passed.rehearsal).toMatchObject({ passed: true, updated: ["ada:game", "ada:lib"] });
  expect(codes(passed)).toEqual([0, "not-rehearsed"]);
  expect(locked(user)).toEqual(["ada:game 1.2.0 ^1.0.0", "ada:lib 1.0.0", "bob:idle 1.1.0 ^1.0.0"]);
});
