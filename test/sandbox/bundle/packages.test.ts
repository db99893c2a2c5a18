import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFolder, loadMods } from "../../support/loading.ts";
import { npmPackage } from "../../support/packages.ts";
import { sessionOf, takeLogs } from "../../support/session.ts";
import { type Files, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

const says = (word: string) => `export default "${word}";`;

test("packages are found as bundlers find them, and run in the isolate", async () => {
  const forms: [written: string, files: Files][] = [
    ["bare", { "node_modules/bare/index.js": 'module.exports = "ok";' }],
    [
      "main",
      npmPackage("main", { "lib/index.js": 'module.exports = require("./a")', "lib/a.json": '"ok"' }, { main: "lib" }),
    ],
    ["esm", npmPackage("esm", { "index.js": says("main"), "m.js": says("ok") }, { main: "index.js", module: "m.js" })],
    ["@s/sub/x", npmPackage("@s/sub", { "d/x.js": says("ok") }, { exports: { "./*": "./d/*.js" } })],
    ["dir/part", npmPackage("dir", { "part/package.json": '{"main":"../p.js"}', "p.js": says("ok") })],
    ["cond", npmPackage("cond", says("ok"), { exports: { node: "./n.js", browser: "./b.js", default: "./index.js" } })],
    ["two", npmPackage("two", says("ok"), { exports: { node: "./n.js", browser: "./index.js" } })],
    [
      "alias",
      npmPackage(
        "alias",
        { "index.js": 'export { default } from "#a";', "a.js": says("ok") },
        { imports: { "#a": "./a.js" } },
      ),
    ],
    [
      "outer",
      {
        ...npmPackage("outer", 'export { default } from "x";'),
        ...npmPackage("x", says("top")),
        ...npmPackage("node_modules/outer/node_modules/x", says("ok")),
      },
    ],
    ["events", npmPackage("events", says("ok"))],
    ["name.js", npmPackage("name.js", says("ok"), { main: 5, exports: null, browser: [] })],
    ["env", npmPackage("env", 'module.exports = process.env.NODE_ENV === "production" ? "ok" : require("fs");')],
    ["tries", npmPackage("tries", 'try { require("crypto"); require("gone"); } catch { module.exports = "ok"; }')],
    [
      "swaps",
      npmPackage(
        "swaps",
        {
          "index.js": 'require("fs"); module.exports = require("./n");',
          "n.js": 'require("os")',
          "b.js": 'module.exports = "ok"',
        },
        { browser: { fs: false, "./n.js": "./b.js" } },
      ),
    ],
    [
      "umd",
      npmPackage(
        "umd",
        '(function (root, process) { root.x = process.pid; module.exports = "ok"; })(typeof window === "object" ? window : {}, {});',
      ),
    ],
    [
      "guards",
      npmPackage(
        "guards",
        '(function () { if (typeof document === "undefined") return; document.title = ""; })();\nexport const later = () => window.x; export default "ok";',
      ),
    ],
    [
      "shaken",
      npmPackage(
        "shaken",
        { "index.js": 'export * from "./dom.js"; export default "ok";', "dom.js": "export const a = window.a();" },
        { sideEffects: false },
      ),
    ],
    [
      "shimmed",
      { "shim.js": "globalThis.self = globalThis;", ...npmPackage("shimmed", 'self.a = 1; export default "ok";') },
    ],
    ["warns", npmPackage("warns", 'export default Math.random() === NaN ? "" : "ok";')],
  ];
  const source = `import "./shim.js";${forms.map(([written], at) => `import p${at} from "${written}";`).join("")}
    export function on_start() { ${forms.map(([written], at) => `console.log("${written}", p${at});`).join("")} }`;
  const files = mod("a:b", "", source, Object.assign({}, ...forms.map(([, files]) => files)));
  expect((await loadMods([files])).diagnostics).toEqual([]);
  const session = await sessionOf(files);
  await session.step(1);
  expect(takeLogs(session, "a:b")).toEqual(forms.map(([written]) => `${written} ok`));
});

test.each([
  ['import "node:fs"; import "os";', {}, "unsupported-package", 'needs Node: it imports "node:fs"'],
  ['exports.a = () => require("path");', {}, "unsupported-package", 'needs Node: it imports "path"'],
  ['require("./build/a.node");', {}, "unsupported-package", "native addon"],
  ['import "./a.css";', { "a.css": "" }, "unsupported-package", "not JavaScript"],
  ["export const debug = process.env.DEBUG;", {}, "unsupported-package", "needs Node: it uses process as it loads"],
  ["(function (w) { w.a = typeof window; })(window);", {}, "unsupported-package", "needs a browser: it uses window"],
  ["(function () { document.title; }).call(this);", {}, "unsupported-package", "needs a browser: it uses document"],
  ['require("./" + Math.random());', {}, "forbidden-import", "while it runs"],
  ['import "ada:lib";', {}, "forbidden-import", 'cannot import "ada:lib"'],
  ['import "gone";', {}, "missing-package", '"gone" is not installed'],
  ['import "./gone.js";', {}, "missing-file", 'the package "inner" has no file "gone.js"'],
  ['import "../../server.ts";', {}, "outside-mod", 'leads outside the package "inner"'],
  ["let 5;", {}, "script-error", "Expected"],
])(
  "a package with %s is refused once, at the author's import, with the chain",
  async (code, more, expected, message) => {
    const packages = {
      ...npmPackage("outer", 'import "inner";'),
      ...npmPackage("inner", { "index.js": `\n${code}`, ...more }),
    };
    const { places, diagnostics } = await loadMods([
      mod("a:b", "", 'import "./x.ts";', { "x.ts": '\nimport "outer";', ...packages }),
    ]);
    expect(places).toEqual([`${expected} a/b/x.ts:2:8`]);
    expect(diagnostics[0].message).toContain(message);
    expect(diagnostics[0].message).toMatch(
      /\(server.ts -> x.ts -> node_modules\/outer\/index.js -> node_modules\/inner\/index.js:2:\d+\)$/,
    );
  },
);

test.each([
  ["p", { exports: { node: "./index.js" } }, "unsupported-package a/b/server.ts:1:8"],
  ["p/index.js", { exports: "./index.js" }, "forbidden-import a/b/server.ts:1:8"],
  ["p", { main: "../../../secret.js" }, "outside-mod a/b/server.ts:1:8"],
  ["p", { exports: "./../../../secret.js" }, "outside-mod a/b/server.ts:1:8"],
  ["p/../../../secret.js", {}, "outside-mod a/b/server.ts:1:8"],
  ["p/a.js", { browser: { "./a.js": "../../../secret.js" } }, "outside-mod a/b/server.ts:1:8"],
  ["p", [], "bad-package a/b/node_modules/p/package.json:1:1"],
  ["above", {}, "missing-package a/b/server.ts:1:8"],
  ["modyard", {}, "forbidden-import a/b/server.ts:1:8"],
])("an import of %s, with the package.json %j, gives %s", async (written, fields, place) => {
  const files = { ...npmPackage("p", { "a.js": "" }, fields), ...npmPackage("modyard", ""), "../secret.js": "" };
  const { places } = await loadMods([mod("a:b", "", `import "${written}";`, files), npmPackage("above", "")]);
  expect(places).toEqual([place]);
});

test("no link leads out of the mod: not node_modules, a package, or a file of one", async () => {
  const ids = ["a:all", "a:file", "a:package"];
  const workshop = workshopWith(...ids.map((id) => mod(id, "", 'import "p";')), npmPackage("p", ""));
  const outside = join(workshop, "node_modules");
  symlinkSync(outside, join(workshop, "a/all/node_modules"));
  writeFiles(workshop, { "a/file/node_modules/p/package.json": '{"main":"index.js"}' });
  symlinkSync(join(outside, "p/index.js"), join(workshop, "a/file/node_modules/p/index.js"));
  mkdirSync(join(workshop, "a/package/node_modules"));
  symlinkSync(join(outside, "p"), join(workshop, "a/package/node_modules/p"));
  expect((await loadFolder(workshop)).codes).toEqual(ids.map(() => "outside-mod"));
});
