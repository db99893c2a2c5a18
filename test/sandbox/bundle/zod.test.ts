import { runInNewContext } from "node:vm";
import { describe, expect, onTestFinished, test } from "vitest";
import * as zod from "zod/mini";
import { WarmLoader } from "../../../host/load/process/warm-loader.ts";
import { linkZod, withoutZod } from "../../../host/sandbox/bundle/link-zod.ts";
import { ScriptPlaces } from "../../../host/sandbox/script-places.ts";
import { SCRIPT_FILENAME } from "../../../sdk/abi.ts";
import { loadMods } from "../../support/loading.ts";
import { type Files, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

const Z = 'import * as z from "zod/mini";';

async function bundle(source: string, files: Files = {}) {
  const { modOf, diagnostics } = await loadMods([mod("a:b", "", source, files)]);
  const { script } = modOf("a:b") ?? {};
  const init = () => {
    const module = { exports: {} as { init(): unknown } };
    runInNewContext(script.code, { module }, { filename: SCRIPT_FILENAME });
    return module.exports.init();
  };
  return { script, diagnostics, init };
}

test("each export of zod/mini can be linked alone", () => {
  for (const [name, value] of Object.entries(zod)) {
    const call = `__modyard_zod("${name}");\n`;
    const linked = runInNewContext(linkZod(call));
    expect(typeof linked, name).toBe(typeof value);
    if (typeof value === "object") expect(Object.keys(linked).sort(), name).toEqual(Object.keys(value).sort());
    expect(withoutZod(linkZod(call))).toBe(call);
  }
});

describe("a script gets the exports that it reaches", () => {
  test.each<[string, string, Files?]>([
    ["by name", 'import { string as text } from "zod/mini"; const schema = text();'],
    ["through z", 'import { z } from "zod/mini"; const schema = z.string();'],
    ["by a computed key", `${Z} const schema = z[["str", "ing"].join("")]();`],
    ["by a key that esbuild folds", `${Z} const schema = z["str" + "ing"]();`],
    ["by an escaped name", 'import { \\u0073tring as text } from "zod/mini"; const schema = text();'],
    ["by require", 'const schema = require("zod/mini").string();'],
    [
      "through another file's namespace",
      'import { z } from "./lib.ts"; const schema = z.string();',
      { "lib.ts": `${Z} export { z };` },
    ],
    [
      "through another file's export *",
      'import * as lib from "./lib.ts"; const schema = lib.string();',
      { "lib.ts": 'export * from "zod/mini";' },
    ],
    [
      "in a cycle of imports",
      'import { schema } from "./a.ts";',
      {
        "a.ts": `export { schema } from "./b.ts"; ${Z} export function text() { return z.string(); }`,
        "b.ts": `${Z} import { text } from "./a.ts"; export const schema = z.optional(text());`,
      },
    ],
    [
      "in a package",
      'import { schema } from "text";',
      { "node_modules/text/index.js": `${Z} export const schema = z["str" + "ing"]();` },
    ],
  ])("%s", async (_, source, files) => {
    const { init, diagnostics } = await bundle(
      `${source}\nexport const init = () => ["a", 1].map((value) => schema.safeParse(value).success).join();`,
      files,
    );
    expect([diagnostics, init()]).toEqual([[], "true,false"]);
  });
});

test("a script's files share one zod", async () => {
  const { init } = await bundle(
    `${Z} import { schema } from "./lib.ts"; export const init = () => schema.constructor === z.ZodMiniString;`,
    { "lib.ts": `${Z} export const schema = z.string();` },
  );
  expect(init()).toBe(true);
});

test("a script's own names hide no global from zod", async () => {
  const { init } = await bundle(`${Z}
    const [Object, Set, Symbol, Error, __modyard_zod] = [1, 2, 3, 4, 5];
    const schema = z.object({ a: z.enum(["x"]) });
    export const init = () => [schema.safeParse({ a: "x" }).success, Object, Set, Symbol, Error, __modyard_zod].join();`);
  expect(init()).toBe("true,1,2,3,4,5");
});

test("a script that does not use zod has none of it", async () => {
  const { script } = await bundle(`${Z} const unused = () => z.string(); export const init = () => 1;`);
  expect(script.code).not.toMatch(/zod/i);
});

test.each([
  ['import { objetc } from "zod/mini"; export const init = () => objetc({});', "script-error"],
  [`${Z} export const init = () => z.objetc({});`, "script-warning"],
])("a misspelt export is reported with the right spelling: %s", async (source, code) => {
  const { diagnostics } = await bundle(source);
  expect(diagnostics).toMatchObject([{ code, message: expect.stringContaining('in "zod/mini"'), hint: "try object" }]);
});

test("a default import of zod is told the right form", async () => {
  const { diagnostics } = await bundle('import z from "zod/mini"; export const init = () => z.string();');
  expect(diagnostics).toMatchObject([{ code: "script-error", hint: `write ${Z.slice(0, -1)}` }]);
});

test("an error inside zod is placed at the author's line", async () => {
  const { script, init } = await bundle(`${Z}\n\nexport function init() {\n  z.parse(z.string(), 1);\n}`);
  const places = new ScriptPlaces({ id: "a:b", folder: "a/b" }, script);
  expect(init).toThrow(
    expect.toSatisfy(({ stack }: Error) => places.show(places.find(stack as string)) === "a/b/server.ts:4:5"),
  );
});

test("init does not count as edited when another hook uses more of zod", async () => {
  const code = (kind: string) => `${Z} export const init = () => z.string(); export const on_tick = () => z.${kind}();`;
  const workshop = workshopWith(mod("a:b", "", code("number")));
  const loader = new WarmLoader({ workshop });
  onTestFinished(() => loader.close());
  const first = await loader.load();
  writeFiles(workshop, { "a/b/server.ts": code("boolean") });
  expect((await loader.load()).initHashes.get("a:b")).toBe(first.initHashes.get("a:b"));
});
