import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { installMods, uninstallMods } from "../../host/load/sharing/install-mods.ts";
import { packMod } from "../../host/load/sharing/pack-mod.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { replaySession, startSession } from "../../host/testing/index.ts";
import { refusalOf, treeOf, zipOf } from "../load/sharing/support.ts";
import { editorErrors, modyardIn } from "../support/command.ts";
import { devOf } from "../support/dev.ts";
import { library, needs, npmPackage } from "../support/packages.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const filesIn = (folder: string) =>
  Object.entries(treeOf(folder))
    .flatMap(([path, text]) => (text === null ? [] : path))
    .sort();
const logsOf = (workshop: string) =>
  JSON.parse(modyardIn(workshop)("host", "--workshop", ".", "--ticks", "1", "--no-save", "--json").stdout).logs.map(
    ({ message }) => message,
  );

test("the example of docs/libraries.md, with real packages, is checked, tested, hosted, packed and installed", async () => {
  const [manifest, code, need, script] = Array.from(
    readFileSync(join(packageRoot, "docs/libraries.md"), "utf8").matchAll(/```(?:toml|ts)\n(.*?)```/gs),
    ([, text]) => text,
  );
  const workshop = workshopWith(
    { "ada/terrain/mod.toml": manifest, "ada/terrain/lib.ts": code },
    mod("bo:hills", need, script),
    mod(
      "bo:door",
      need,
      `import { heightAt } from "ada:terrain"; import { quadIn } from "eases"; import { createActor, createMachine } from "xstate";
export const wrong = () => [heightAt("a", 1), createActor(5)];
export function on_start() {
  const door = createActor(createMachine({ initial: "shut", states: { shut: { on: { push: "open" } }, open: {} } })).start();
  door.send({ type: "push" });
  console.log(door.getSnapshot().value, quadIn(3));
}`,
      {
        "a.test.ts": `import { expect, test } from "vitest"; import { heightAt } from "ada:terrain";
          test("imports", () => expect(heightAt(0, 0)).toBe(0));`,
        "node_modules/idle/a.test.js": "throw 1;",
        "node_modules/@types/eases/index.d.ts": "export function quadIn(t: number): Unknown;",
      },
    ),
  );
  for (const [folder, name] of [
    ["ada/terrain", "simplex-noise"],
    ["bo/door", "eases"],
    ["bo/door", "xstate"],
  ])
    cpSync(join(packageRoot, "node_modules", name), join(workshop, folder, "node_modules", name), { recursive: true });
  const faultsIn = (folder: string) =>
    JSON.parse(modyardIn(folder)("check", "--workshop", ".", "--json").stdout).diagnostics.map(
      ({ code, file, line, column }) => `${code} ${file}:${line}:${column}`,
    );
  const faults = ["type-warning bo/door/server.ts:2:38", "type-warning bo/door/server.ts:2:59"];
  expect(faultsIn(workshop)).toEqual(faults);
  const logs = logsOf(workshop);
  expect(logs).toEqual(["open 9", expect.stringMatching(/^-?\d+\.\d+$/)]);
  expect(modyardIn(join(workshop, "bo/door"))("test")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Files.*1 passed/),
  });

  const [out, friend] = [folderWith(), folderWith()];
  const packs = await Promise.all(["ada:terrain", "bo:door", "bo:hills"].map((id) => packMod(id, { workshop, out })));
  expect(packs.map(({ packages }) => packages)).toEqual([["simplex-noise"], ["@types/eases", "eases", "xstate"], []]);
  expect(
    packs[0].files.filter((path) => path.startsWith("node_modules/")).map((path) => path.split("/").slice(2).join("/")),
  ).toEqual(["LICENSE", "dist/esm/simplex-noise.d.ts", "dist/esm/simplex-noise.js", "package.json"]);
  expect(packs.flatMap(({ diagnostics }) => diagnostics)).toMatchObject([
    { code: "missing-license", severity: "warning", message: expect.stringContaining('"@types/eases"') },
  ]);
  await installMods(
    packs.map(({ file }) => file),
    { workshop: friend },
  );
  expect([faultsIn(friend), logsOf(friend)]).toEqual([faults, logs]);
  expect((await packMod("bo:door", { workshop: friend, out: folderWith() })).sha256).toBe(packs[1].sha256);
  modyardIn(friend)("types", "--workshop", ".");
  expect(editorErrors(join(friend, "bo/door")).map((line) => line.split(":")[0])).toEqual([
    "server.ts(2,38)",
    "server.ts(2,59)",
  ]);
  await uninstallMods(["ada:terrain", "bo:door", "bo:hills"], { workshop: friend });
  expect(readdirSync(friend)).toEqual([]);
});

test("pnpm's links are followed, and packed as plain folders with each version where its importer finds it", async () => {
  const store = (folder: string, name: string) => `node_modules/.pnpm/${folder}/node_modules/${name}`;
  const script = 'import a from "a"; import v from "v"; export const on_start = () => console.log(a, v);';
  const workshop = workshopWith(
    mod("ada:m", "", script, {
      ...npmPackage(
        store("a@1", "a"),
        { "index.js": 'require("./os"); module.exports = require("v") + require("w");', "os.js": 'require("os")' },
        { browser: { "./os.js": false } },
      ),
      ...npmPackage(store("v@1", "v"), "module.exports = 1;"),
      ...npmPackage(store("v@2", "v"), "module.exports = 2;"),
      ...npmPackage(store("w@1", "w"), "module.exports = 10;"),
    }),
  );
  for (const [link, target] of [
    ["node_modules/a", store("a@1", "a")],
    ["node_modules/v", store("v@2", "v")],
    [store("a@1", "v"), store("v@1", "v")],
    [store("a@1", "w"), store("w@1", "w")],
  ].map((pair) => pair.map((path) => join(workshop, "ada/m", path)))) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
  const [{ file, files }, friend] = [await packMod("ada:m", { workshop, out: folderWith() }), folderWith()];
  expect(files.filter((path) => path.endsWith("index.js"))).toEqual(
    ["a", "a/node_modules/v", "v", "w"].map((folder) => `node_modules/${folder}/index.js`),
  );
  await installMods([file], { workshop: friend });
  expect([logsOf(workshop), logsOf(friend)]).toEqual([["11 2"], ["11 2"]]);
});

test("of a zip with a whole node_modules, only what the mod uses is installed", async () => {
  const files = mod("ada:m", "", 'import "used";', {
    ...npmPackage("used", {
      "index.js": 'import "./.inner/a.js";',
      ".inner/a.js": "",
      "test.js": "",
      "aux.js": "",
      ".env": "",
    }),
    ...npmPackage("tool", { "index.js": "", "mod.toml": "" }),
  });
  const link = { "ada/m/node_modules/.bin/tool.js": ["../tool/index.js", { os: 3, attrs: 0o120777 * 0x10000 }] };
  const workshop = folderWith();
  await installMods([zipOf({ ...files, ...link })], { workshop });
  expect(filesIn(join(workshop, "ada/m/node_modules"))).toEqual(
    [".inner/a.js", "LICENSE", "index.js", "package.json"].map((path) => `used/${path}`),
  );
  const lacking = zipOf(mod("ada:m", "", 'import "used";'));
  expect(await refusalOf(() => installMods([lacking], { workshop }))).toContain('an archive made by "modyard pack"');
});

test("dev notices a package that is installed, and an edit of a library reloads and checks only its importers", async () => {
  const start = (word: string) => `export function on_start() { console.log(${word}); }`;
  const workshop = workshopWith(
    library("a:lib", "export const twice = (n: number) => 2 * n;"),
    mod("b:game", needs("a:lib"), `import { twice } from "a:lib"; ${start("twice(2)")}`),
    mod("b:other", "", start('"other"')),
  );
  let typeFaults = [];
  const { logs, reloads, loop } = await devOf(workshop, { onTypes: (faults) => (typeFaults = faults) });
  const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 10 });
  const edit = (files) => writeFiles(join(workshop, "a/lib"), files);
  await eventually(() => logs).toEqual(["4", "other"]);
  edit({ "lib.ts": "export const twice = (text: string) => text + text + 1;" });
  await eventually(() => logs).toEqual(["4", "other", "5"]);
  await eventually(() => reloads.at(-1)).toMatchObject({ edited: ["b:game"], rebuilt: false });
  await eventually(() => typeFaults).toMatchObject([{ file: join(workshop, "b/game/server.ts") }]);

  // The first package makes node_modules, the second a scope, and the third goes into that scope.
  for (const name of ["first", "@s/second", "@s/third"]) {
    edit({ "lib.ts": `export { twice } from "${name}";` });
    await eventually(() => loop.diagnostics.map(({ code }) => code)).toContain("missing-package");
    edit(npmPackage(name, `export const twice = () => "${name}";`));
    await eventually(() => logs.at(-1)).toBe(name);
  }
});

test("a replay names a mod as edited when a package of its library is", async () => {
  const workshop = workshopWith(
    library("a:lib", 'export { n } from "n";', "", npmPackage("n", "export const n = 1;")),
    mod("b:game", needs("a:lib"), 'import { n } from "a:lib"; export const on_start = () => console.log(n);'),
  );
  const record = join(folderWith(), "a.rec");
  const session = await startSession({ workshop, record });
  await session.step(2);
  await session.close();
  expect((await replaySession(record, { workshop })).edited).toEqual([]);
  writeFiles(join(workshop, "a/lib"), npmPackage("n", "export const n = 2;"));
  expect((await replaySession(record, { workshop })).edited).toEqual(["b:game"]);
});
