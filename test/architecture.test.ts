import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { describe, expect, test } from "vitest";
import { type Import, parseImports, reachedFrom, readImports } from "./support/imports.ts";

// host/index.ts, the library's entry, counts as a folder of its own.
const ORDER = [
  ...["runtime", "formats", "content", "wire", "physics", "world", "sandbox", "saves", "checkpoints", "peer", "page"],
  ...["features", "levels", "load", "simulation", "server", "node-peer", "web", "builder", "testing", "fleet"],
  ...["index.ts", "cli"],
];
const LISTS = [
  "host/load/features.ts",
  "host/simulation/systems.ts",
  "host/web/player/layers.ts",
  "host/server/saves/features.ts",
];
/** Those that others build on, in order. Any other feature may use these, and none may use it. */
const BASE_FEATURES = ["system.ts", "maps", "worlds", "movement", "spawners", "grants"];
const FORMS = /\/(saved|recorded)-forms\.ts$/;
const SOCKETS = /^(ws|node:(net|https?|http2|tls|dgram))$/;
const { dependencies } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

const rank = (file: string) => (file.startsWith("host/") ? ORDER.indexOf(file.split("/")[1]) : -1);
const featureRank = (file: string) => (BASE_FEATURES.indexOf(file.split("/")[2]) + 1 || Infinity) - 1;
const packageOf = (name: string) => name.split("/", name.startsWith("@") ? 2 : 1).join("/");
const below = (folder: string, imports: Import[]) => imports.filter(({ from }) => from.startsWith(folder));

interface Rule {
  title: string;
  breaches(imports: Import[]): Import[];
  /** Sources that each break the rule, to show that it can fail. */
  examples: Record<string, string>[];
}

const rules: Rule[] = [
  {
    title: "a folder of host/ imports only from sdk/ and the folders before it",
    breaches: (imports) =>
      below("host/", imports).filter(
        ({ from, to, local }) =>
          rank(from) < 0 || (local && !to.startsWith("sdk/") && !(rank(to) >= 0 && rank(to) <= rank(from))),
      ),
    examples: [
      { "host/world/a.ts": 'import type { B } from "../sandbox/b.ts";' },
      { "host/wire/a.ts": 'const b = await import("../server/b.ts");' },
      { "host/cli/a.ts": 'import "../../test/b.ts";' },
      { "host/unlisted/a.ts": 'import "zod";' },
    ],
  },
  {
    title: "no file imports itself in a circle, not even for a type",
    breaches(imports) {
      // What is left once every file that imports nothing that is left has been taken away.
      for (let left = imports.filter(({ local }) => local); ; ) {
        const importers = new Set(left.map(({ from }) => from));
        const rest = left.filter(({ to }) => importers.has(to));
        if (rest.length === left.length) return rest;
        left = rest;
      }
    },
    examples: [
      { "sdk/a.ts": 'import "./b.ts";', "sdk/b.ts": 'export * from "./c.ts";', "sdk/c.ts": 'import "./a.ts";' },
      { "sdk/a.ts": 'import "./b.ts";', "sdk/b.ts": 'import type { A } from "./a.ts";' },
    ],
  },
  {
    title: "the loader, the simulation, the server and the page name features only in their lists",
    breaches: (imports) =>
      imports.filter(
        ({ from, to }) =>
          /^host\/(load|simulation|server|web)\//.test(from) &&
          to.startsWith("host/features/") &&
          !LISTS.includes(from),
      ),
    examples: [{ "host/simulation/a.ts": 'import type { B } from "../features/hud/system.ts";' }],
  },
  {
    title: "a feature imports only from the features before it",
    breaches: (imports) =>
      below("host/features/", imports).filter(
        ({ from, to }) =>
          to.startsWith("host/features/") &&
          to.split("/")[2] !== from.split("/")[2] &&
          featureRank(to) >= featureRank(from),
      ),
    examples: [{ "host/features/maps/a.ts": 'import "../spawners/b.ts";' }],
  },
  {
    title: "only the types of the stored forms are imported, so that no process pays for their schemas",
    breaches: (imports) => imports.filter(({ from, to, typeOnly }) => FORMS.test(to) && !typeOnly && !FORMS.test(from)),
    examples: [{ "host/checkpoints/a.ts": 'import { RECORDS } from "./saved-forms.ts";' }],
  },
  {
    title: "sdk/ imports nothing from host/ or from Node",
    breaches: (imports) =>
      below("sdk/", imports).filter(({ to, local }) => (local ? !to.startsWith("sdk/") : isBuiltin(to))),
    examples: [
      { "sdk/a.ts": 'import {\n  type B,\n  c,\n} from "../host/formats/b.ts";' },
      { "sdk/a.ts": 'import "fs";' },
    ],
  },
  {
    // Node's globals are caught by host/web/tsconfig.json, which leaves out their types.
    title: "whatever a page reaches imports nothing from Node",
    breaches: (imports) =>
      ["host/web/", "host/builder/page/"]
        .flatMap((folder) => reachedFrom(folder, imports))
        .filter(({ to }) => isBuiltin(to) || SOCKETS.test(to)),
    examples: [{ "host/web/a.ts": 'import "../wire/b.ts";', "host/wire/b.ts": 'import * as fs from "node:fs";' }],
  },
  {
    title: "world/ knows nothing of isolates or sockets",
    breaches: (imports) =>
      [...below("host/world/", imports), ...reachedFrom("host/world/", imports)].filter(
        ({ to }) => to === "isolated-vm" || SOCKETS.test(to),
      ),
    examples: [
      { "host/world/a.ts": 'import type ivm from "isolated-vm";' },
      { "host/world/a.ts": 'import "../wire/b.ts";', "host/wire/b.ts": 'import "ws";' },
    ],
  },
  {
    title: "a bundled mod imports only the SDK, zod/mini, its own files and mods' libraries",
    breaches: (imports) =>
      below("workshop/", imports).filter(({ from, to, local }) =>
        local
          ? !to.startsWith(`${from.split("/", 3).join("/")}/`)
          : !/^(modyard\/sdk|zod\/mini|(?!node:)[\w-]+:[\w-]+)$/.test(to),
      ),
    examples: [
      { "workshop/a/b/server.ts": 'import { z } from "zod";' },
      { "workshop/a/b/server.ts": 'import "node:fs";' },
      { "workshop/a/b/server.ts": 'import "../c/server.ts";' },
    ],
  },
  {
    // isolated-vm is not among them: it is loaded from the folder that resolveRuntime gives.
    title: "what runs on Node loads only packages that users are sure to have",
    breaches: (imports) =>
      below("host/", imports).filter(
        ({ from, to, local, typeOnly }) =>
          !(
            local ||
            typeOnly ||
            /^host\/web\/|\/page[/.]/.test(from) ||
            isBuiltin(to) ||
            packageOf(to) in dependencies
          ),
      ),
    examples: [{ "host/sandbox/a.ts": 'import ivm from "isolated-vm";' }, { "host/world/a.ts": 'import "three";' }],
  },
];

const imports = readImports(["host", "sdk", "workshop"]);

test("the source's imports are found", () => {
  expect(imports).toContainEqual({ from: "host/cli/main.ts", to: "commander", local: false, typeOnly: false });
});

describe.each(rules)("$title", ({ breaches, examples }) => {
  test("the source keeps to it", () => {
    expect(breaches(imports).map(({ from, to }) => `${from} imports ${to}`)).toEqual([]);
  });

  test("a breach is noticed", () => {
    for (const files of examples) {
      const example = Object.entries(files).flatMap(([file, source]) => parseImports(file, source));
      expect(breaches(example), JSON.stringify(files)).not.toEqual([]);
    }
  });
});
