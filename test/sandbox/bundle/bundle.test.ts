import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { describe, expect, test } from "vitest";
import { packageRoot } from "../../../host/runtime/package-paths.ts";
import { archetype, loadFolder, loadMods } from "../../support/loading.ts";
import { type Files, folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

async function bundle(source: string, files: Files = {}) {
  const reading = await loadMods([mod("a:b", "", source, files)]);
  return { ...reading, script: reading.modOf("a:b")?.script };
}

/** Runs a bundle of this file's own making. */
function exportsOf({ code }: { code: string }) {
  const module = { exports: {} as Record<string, () => unknown> };
  new Function("module", "exports", "require", code)(module, module.exports, (name: string) => ({ from: name }));
  return module.exports;
}

describe("a bundle", () => {
  test("holds the mod's own files, in the spellings that TypeScript allows, and leaves the SDK outside", async () => {
    const { script, codes } = await bundle(
      `import { from } from "modyard/sdk";
       import type { Gone } from "../../elsewhere.ts";
       import { a } from "./lib/a.js";
       import { c } from "./lib";
       import d from "./d.json" with { type: "json" };
       export const init = (): Gone => [from, a, c, d.value];`,
      {
        "lib/a.ts": 'export { b as a } from "../my café";',
        "my café.js": Buffer.from('\ufeffexport const b = "é";\r\n', "utf16le"),
        "lib/index.ts": "export const c: number = 3;",
        "d.json": '\ufeff{ "value": 4 }',
      },
    );
    expect(codes).toEqual([]);
    expect(exportsOf(script).init()).toEqual(["modyard/sdk", "é", 3, 4]);
    expect(JSON.parse(script.sourceMap).sources).toContain("a/b/my café.js");
  });

  test("takes only what it uses of zod/mini, and names no path of the machine", async () => {
    const { script } = await bundle(
      'import * as z from "zod/mini";\nexport const init = () => z.string().safeParse(1).success;',
    );
    expect(exportsOf(script).init()).toBe(false);
    expect(script.code).not.toContain("ZodMiniNumber");
    expect(script.code + script.sourceMap).not.toContain(packageRoot);
    expect(JSON.parse(script.sourceMap).sources).toEqual(["a/b/server.ts", "sdk:zod/mini for server.ts"]);
  });

  test("has zod's locales when it uses them", async () => {
    const { script } = await bundle(`import * as z from "zod/mini";
      export const init = () => z.string().safeParse(1, { error: z.locales.fr().localeError }).error.issues[0].message;`);
    expect(exportsOf(script).init()).toMatch(/^Entrée invalide/);
  });

  test("keeps functions' names, and maps back to the author's file and line", async () => {
    const { script } = await bundle('export { on_start } from "./hooks.ts";', {
      "hooks.ts":
        'type A = 1;\n\nconst explode = () => {\n  throw new Error("boom");\n};\nexport function on_start() { explode(); }',
    });
    expect(exportsOf(script).on_start).toThrow(
      expect.objectContaining({ stack: expect.stringMatching(/at explode.*\n.*on_start/) }),
    );
    const line = script.code.split("\n").findIndex((text) => text.includes("boom")) + 1;
    const position = originalPositionFor(new TraceMap(script.sourceMap), { line, column: 2 });
    expect(position).toMatchObject({ source: "a/b/hooks.ts", line: 4 });
  });

  test("comes from server.js when there is no server.ts", async () => {
    const { modOf, codes } = await loadMods([mod("a:b", "", undefined, { "server.js": "exports.init = () => 1;" })]);
    expect([exportsOf(modOf("a:b").script).init(), codes]).toEqual([1, []]);
  });

  test("is refused at the place of a syntax error, counted in characters", async () => {
    expect((await bundle('import "./x.ts";', { "x.ts": '\nconst é = "éé" 5;' })).places).toEqual([
      "script-error a/b/x.ts:2:16",
    ]);
    expect((await bundle("\nexport const init = () => /(/;")).places).toEqual(["script-error a/b/server.ts:2:27"]);
    expect((await bundle("await 1;\nexport {};")).diagnostics).toMatchObject([
      { hint: expect.stringContaining("on_start") },
    ]);
  });

  test("is refused when its files pass the limit together", async () => {
    const half = `//${"x".repeat(5 * 2 ** 20)}`;
    expect((await bundle(`import "./x.ts";\n${half}`, { "x.ts": half })).codes).toEqual(["mod-too-large"]);
  });
});

describe("confinement", () => {
  const outside = { "../secret.json": '"SECRET"', "../secret.ts": 'export default "SECRET";' };

  test.each([
    ['import "node:fs";', "forbidden-import", "storage"],
    ['require("child_process");', "forbidden-import", "without Node"],
    ['import "zod";', "forbidden-import", '"zod/mini"'],
    ['import "zod/mini/../../esbuild";', "forbidden-import", '"zod/mini"'],
    ['import "modyard";', "forbidden-import", '"modyard/sdk"'],
    ['import "lodash";', "missing-package", '"npm install lodash"'],
    ['import "#alias";', "forbidden-import", "by a relative path"],
    ['import "data:text/javascript,1";', "forbidden-import", "relative path"],
    ['import "../secret.json";', "outside-mod", "copy"],
    ['import "..";', "outside-mod", "copy"],
    ['export * from "./x/../../secret";', "outside-mod", "copy"],
    ['import("../secret.ts");', "outside-mod", "copy"],
    ['require("../secret.json");', "outside-mod", "copy"],
    ['import s from "../secret.json" with { type: "bytes" }; s;', "outside-mod", "copy"],
    ['import("../" + globalThis.x + ".json");', "forbidden-import", "by name"],
    ['require("./" + globalThis.x);', "forbidden-import", "by name"],
    ['import /**/ ("./" + globalThis.x);', "forbidden-import", "by name"],
    ['module.require("./" + globalThis.x);', "forbidden-import", "by name"],
    ['(true && requ\\u0069re as any)("./" + globalThis.x);', "forbidden-import", "by name"],
    ["import(globalThis.x);", "forbidden-import", "by name"],
    ["require(globalThis.x);", "forbidden-import", "by name"],
    ['import "./mod.toml";', "wrong-file-type", ".json"],
    ['import "./Server.ts";', "letter-case", "agree"],
    ['import "./gone";', "missing-file", "add the file"],
  ])("%s is refused as %s", async (source, code, hint) => {
    const { diagnostics, order } = await bundle(`\n${source}`, outside);
    expect(diagnostics).toMatchObject([{ severity: "error", code, line: 2, hint: expect.stringContaining(hint) }]);
    expect(order).toEqual([]);
  });

  test("a plain require, and a method that only has its name, are welcome", async () => {
    const source =
      'const quest = { require: (x) => x };\nexport const init = () => quest.require(require("./x.json"));';
    expect(exportsOf((await bundle(source, { "x.json": "7" })).script).init()).toBe(7);
  });

  test("an absolute path, a file URL and a link lead nowhere", async () => {
    const secret = join(folderWith({ "secret.ts": 'export default "SECRET";' }), "secret.ts");
    const imports = [secret, pathToFileURL(secret).href, "./link.ts"].map(
      (path) => `import ${JSON.stringify(path)};\n`,
    );
    const workshop = workshopWith(mod("a:b", "", imports.join("")), mod("a:c"));
    symlinkSync(secret, join(workshop, "a/b/link.ts"));
    symlinkSync(secret, join(workshop, "a/c/server.ts"));
    expect((await loadFolder(workshop)).codes).toEqual([
      "forbidden-import",
      "forbidden-import",
      "outside-mod",
      "outside-mod",
    ]);
  });

  test("tsconfig.json, package.json and source map comments are not followed", async () => {
    const workshop = folderWith({
      "tsconfig.json": "{ broken",
      "secret.map": JSON.stringify({ version: 3, sources: ["SECRET"], names: [], mappings: "AAAA;AACA" }),
    });
    const source = `export { init } from "./x.ts";\n//# sourceMappingURL=${pathToFileURL(join(workshop, "secret.map"))}`;
    writeFiles(
      workshop,
      mod("a:b", "", source, {
        "x.ts": "export const init = () => 1;\n/*@ sourceMappingURL=../../secret.map */",
        "tsconfig.json": JSON.stringify({
          extends: "../../tsconfig.json",
          compilerOptions: { paths: { "*": ["../*"] } },
        }),
        "package.json": "{ broken",
      }),
    );
    const { codes, modOf } = await loadFolder(workshop);
    expect(codes).toEqual([]);
    expect(JSON.parse(modOf("a:b").script.sourceMap).sources.sort()).toEqual(["a/b/server.ts", "a/b/x.ts"]);
  });
});

describe("hooks", () => {
  test.each([
    ["export function onTick() {}", "error unknown-hook", '"on_tick"'],
    ["export const on_interct = () => {};", "error unknown-hook", '"on_interact"'],
    ["export function on_jion() {}", "error unknown-hook", '"on_join"'],
    ["export function Init() {}", "error unknown-hook", '"init"'],
    ["export function on_update() {}", "warning unknown-hook", "the hooks are"],
    ["export function tick() {}", "warning unknown-hook", '"on_tick"'],
    ["export default { init() {} };", "warning unknown-hook", "by its name"],
    ["export async function on_tick() {}", "error async-hook", '"async"'],
    ["const a = async () => {}, b = a; export { b as init };", "error async-hook", '"async"'],
    ["export function* on_start() {}", "error async-hook", '"*"'],
    ["export const on_join = 5;", "error bad-hook", "export function on_join"],
  ])("%s gives the %s", async (source, expected, hint) => {
    const { diagnostics } = await bundle(`\n${source}`);
    const [severity, code] = expected.split(" ");
    expect(diagnostics).toMatchObject([{ severity, code, line: 2, hint: expect.stringContaining(hint) }]);
  });

  test("are checked where they are declared, without running the script", async () => {
    const { places } = await bundle('export * from "./x.ts";\nfor (;;);', {
      "x.ts": "\nexport async function init() {}",
    });
    expect(places).toEqual(["async-hook a/b/x.ts:2:23"]);
  });

  test("may be made by a call, and stand beside helpers", async () => {
    const source = `const wrap = (f) => f;
      export const on_tick = wrap(() => {}), ONLINE = true, unit = 1;
      export function score() {}
      export async function fetchAll() {}
      export function once() {}`;
    expect((await bundle(source)).codes).toEqual([]);
  });

  test("interact with no on_interact is a warning, unless a mod that may spawn it listens", async () => {
    const button = mod("a:b", archetype("button", "interact = true"));
    const listener = "export function on_interact() {}";
    expect(await loadMods([button, mod("a:c", "", listener)])).toMatchObject({
      order: ["a:b", "a:c"],
      places: ["missing-hook a/b/mod.toml:6:1"],
    });
    expect((await loadMods([button, mod("a:c", '[needs]\n"a:b" = "*"', listener)])).codes).toEqual([]);
    expect((await loadMods([{ ...button, "a/b/server.ts": listener }])).codes).toEqual([]);
  });
});
