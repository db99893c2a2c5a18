import { join } from "node:path";
import { expect, test } from "vitest";
import { viewContent } from "../../../host/features/maps/load/preview-map.ts";
import { validateMods } from "../../../host/load/sharing/validate-mods.ts";
import { createLoader, loadWorkshop } from "../../../host/load/workshop/load-workshop.ts";
import { ScriptCache } from "../../../host/sandbox/bundle/script-cache.ts";
import { diagnoseRun } from "../../../host/server/runner/diagnose-run.ts";
import { town } from "../../features/maps/objects/support.ts";
import { loadFolder, loadMods } from "../../support/loading.ts";
import { library, needs, npmPackage } from "../../support/packages.ts";
import { sessionOf, takeLogs } from "../../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

test("a library runs as its importer, once in each bundle, and a stack names the file of each mod and package", async () => {
  const mods = [
    library(
      "ada:base",
      `import { settings } from "modyard/sdk"; import * as z from "zod/mini"; import { fail } from "deep";
export { count } from "./count.ts";
export const pace = () => z.number().parse(settings.pace);
const inner = () => fail();
export const explode = () => inner();`,
      "",
      {
        "count.ts": "let calls = 0; export const count = () => ++calls;",
        ...npmPackage("deep", 'const a = () => { throw new Error("boom") }, b = () => a();\nexports.fail = () => b();'),
      },
    ),
    library(
      "ada:more",
      'import { count } from "ada:base"; export const twice = () => count() + count();',
      needs("ada:base"),
    ),
    mod(
      "bo:game",
      `${needs("ada:base", "ada:more")}[settings.pace]\ndefault = 7`,
      `import { count, explode, pace } from "ada:base"; import { twice } from "ada:more";
export function on_start() { console.log(twice(), count(), pace()); explode(); }`,
    ),
    mod(
      "bo:other",
      needs("ada:base"),
      'import { count } from "ada:base"; export const on_start = () => console.log(count());',
    ),
  ];
  const session = await sessionOf(mods);
  await session.step(1);
  expect(takeLogs(session, "bo:game")).toEqual([
    "3 3 7",
    expect.stringMatching(
      /boom \(at \S+\/ada\/base\/node_modules\/deep\/index.js:1:\d+, called from \S+\/ada\/base\/lib.ts:4:\d+, called from \S+\/bo\/game\/server.ts:2:/,
    ),
  ]);

  const workshop = workshopWith(...mods);
  const { modOf } = await loadFolder(workshop);
  const file = join(workshop, "ada/base/lib.ts");
  expect(diagnoseRun("mod-fault", modOf("bo:game"), `boom (at ${file}:4:3, in on_start)`)).toMatchObject({
    file,
    line: 4,
  });
  expect(modOf("bo:other").script.code.match(/let calls|var calls/g)).toHaveLength(1);
  expect(modOf("ada:base")).toMatchObject({ script: null, files: [{ path: "mod.toml" }] });
});

test.each([
  ["a wanted mod", '[wants]\n"ada:lib" = "*"', "ada:lib", "forbidden-import", "from [wants] to [needs]"],
  ["a mod that is not listed", "", "ada:lib", "forbidden-import", 'add "ada:lib" = "*" under [needs]'],
  ["a misspelled mod", needs("ada:lib"), "ada:lob", "forbidden-import", 'did you mean "ada:lib"'],
  ["a mod that only a library needs", needs("ada:lib"), "ada:plain", "forbidden-import", "under [needs]"],
  ["a mod without a library", needs("ada:plain"), "ada:plain", "no-library", 'library = "lib.ts"'],
  ["another file of the library's mod", needs("ada:lib"), "ada:lib/secret.ts", "forbidden-import", 'write "ada:lib"'],
  ["that file by its path", needs("ada:lib"), "../../ada/lib/secret.ts", "outside-mod", "copy"],
  ["a package of the library's mod", needs("ada:lib"), "noise", "missing-package", "npm install noise"],
  ["the mod itself", "", "bo:game", "forbidden-import", "relative path"],
])("an import of %s is refused with a remedy", async (_, manifest, written, code, hint) => {
  const { diagnostics, order } = await loadMods([
    library("ada:lib", 'import "noise";', needs("ada:plain"), { "secret.ts": "", ...npmPackage("noise", "") }),
    mod("ada:plain"),
    mod("bo:game", manifest, `\nimport "${written}";`),
  ]);
  expect(diagnostics).toMatchObject([{ code, line: 2, column: 8, hint: expect.stringContaining(hint) }]);
  expect(order).toEqual(["ada:plain", "ada:lib"]);
});

test("a library's fault is reported once, in its own file, and leaves out its mod and those that need it", async () => {
  const importer = (id: string) => mod(id, needs("ada:lib"), 'import { x } from "ada:lib"; export const init = x;');
  const broken = library("ada:lib", "\nexport const x = ;", "", { "server.ts": 'import "./lib.ts";' });
  const { places, order } = await loadMods([broken, importer("bo:a"), importer("bo:b"), mod("bo:c")]);
  expect(places).toEqual([
    "script-error ada/lib/lib.ts:2:18",
    "broken-dependency bo/a/mod.toml:4:1",
    "broken-dependency bo/b/mod.toml:4:1",
  ]);
  expect(order).toEqual(["bo:c"]);
  const warned = library("ada:lib", "export const x = (n) => n === NaN;\nexport async function onTick() {}");
  expect((await loadMods([warned, importer("bo:a")])).places).toEqual(["script-warning ada/lib/lib.ts:1:27"]);
});

test("a library is checked with no importer, and its path where the manifest gives it", async () => {
  const { places } = await loadMods([
    library("a:gone", 'import "./gone.ts";'),
    mod("a:index", 'library = "index.ts"', undefined, { "index.ts": "" }),
    mod("a:none", 'library = "lib.ts"'),
    mod("a:out", 'library = "../gone/lib.ts"'),
    mod("a:toml", 'library = "mod.toml"'),
  ]);
  expect(places).toEqual([
    "missing-file a/gone/lib.ts:1:8",
    "missing-file a/none/mod.toml:3:11",
    "outside-mod a/out/mod.toml:3:11",
    "wrong-file-type a/toml/mod.toml:3:11",
  ]);
});

test("a library that is absent, of another version or in a circle gives only the fault of the need", async () => {
  const source = (id: string) => `import { nothing } from "${id}"; nothing();`;
  const { codes, order } = await loadMods([
    library("a:lib", "export {};"),
    mod("b:absent", needs("a:gone"), source("a:gone")),
    mod("b:newer", '[needs]\n"a:lib" = "^2"', source("a:lib")),
    library("c:one", source("c:two"), needs("c:two")),
    library("c:two", source("c:one"), needs("c:one")),
  ]);
  expect([codes, order]).toEqual([["missing-dependency", "wrong-version", "dependency-cycle"], ["a:lib"]]);
});

test("what is wrong only in an importer is the importer's fault, also when it is checked alone", async () => {
  const half = `//${"x".repeat(5 * 2 ** 20)}`;
  const workshop = workshopWith(
    library("a:lib", 'import "./big.ts";\nexport async function on_tick() {}', "", { "big.ts": half }),
    mod("b:big", needs("a:lib"), `import "a:lib";\n${half}`),
    mod("b:hook", needs("a:lib"), 'export { on_tick } from "a:lib";'),
    mod("b:name", needs("a:lib"), 'import { nothing } from "a:lib"; nothing();'),
  );
  const { places, order, diagnostics } = await loadFolder(workshop);
  expect(places).toEqual([
    "mod-too-large b/big/server.ts:1:8",
    "async-hook b/hook/server.ts:1:25",
    "script-error b/name/server.ts:1:10",
  ]);
  expect(diagnostics[1].message).toContain("(server.ts -> a/lib/lib.ts:2:23)");
  expect(diagnostics[2].message).toContain('in "a/lib/lib.ts"');
  expect(order).toEqual(["a:lib"]);
  expect((await validateMods({ workshop, mods: ["b:name"] }, createLoader())).diagnostics).toEqual([diagnostics[2]]);
});

test("the script cache follows edits of a library, of a package and of its package.json", async () => {
  const workshop = workshopWith(
    library("a:lib", 'export { word } from "words";', "", npmPackage("words", 'export const word = "first";')),
    mod("b:game", needs("a:lib"), 'import { word } from "a:lib"; export const init = () => word;'),
  );
  const cache = folderWith();
  async function after(files) {
    writeFiles(join(workshop, "a/lib"), files);
    const { loaded } = await loadWorkshop({ workshop }, { cache: new ScriptCache(cache, "1") });
    return /word = "(\w+)"/.exec(loaded.content.mods.find(({ id }) => id === "b:game")?.script.code)?.[1];
  }
  expect([await after({}), await after({})]).toEqual(["first", "first"]);
  expect(await after(npmPackage("words", 'export const word = "second";'))).toBe("second");
  expect(await after(npmPackage("words", { "b.js": 'export const word = "third";' }, { main: "b.js" }))).toBe("third");
  expect(await after({ "lib.ts": 'export const word = "fourth";' })).toBe("fourth");
  expect(await after({ "mod.toml": '[mod]\nversion = "1.0.0"' })).toBeUndefined();
});

test("map objects are built and drawn by code of a library and of a package, and a fault names its file", async () => {
  const posts = (height: string) =>
    library(
      "a:posts",
      `import { box, defineMapObject } from "modyard/sdk"; import tall from "tall";
const shape = box({ size: [1, ${height}, 1] });
export const definePost = () => defineMapObject("post", { build: () => ({ collider: { shape } }), view: () => [{ shape }] });`,
      "",
      npmPackage("tall", "module.exports = () => 4.25;"),
    );
  const user = town(
    'import { definePost } from "a:posts"; definePost();',
    { p: { kind: "post", position: [3, 3] } },
    needs("a:posts"),
  );
  const { codes, content, loaded } = await loadMods([posts("tall()"), user], { map: "green" });
  expect(codes).toEqual([]);
  expect(content.archetypes.map(({ form }) => form.pieces?.[0]?.shape.size[1])).toContain(4.25);
  expect(JSON.stringify(await viewContent({ content, rules: loaded.config }, createLoader()))).toContain("4.25");
  for (const bytes of loaded.files.values()) expect(Buffer.from(bytes).toString()).not.toMatch(/definePost|exports/);
  expect((await loadMods([posts("tall.no()"), user])).places[0]).toMatch(/^script-error a\/posts\/lib.ts:2:/);
});
