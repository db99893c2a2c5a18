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
const SOCKETS = /^(ws|node:(net|https?|http2|tls|dgram))$/;
const { dependencies } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

const rank = (file: string) => (file.startsWith("host/") ? ORDER.indexOf(file.split("/")[1]) : -1);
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
    title: "no file imports itself in a circle",
    breaches: (imports) =>
      imports.filter(
        (edge) => edge.local && !edge.typeOnly && reachedFrom(edge.to, imports).some(({ to }) => to === edge.from),
      ),
    examples: [
      { "sdk/a.ts": 'import "./b.ts";', "sdk/b.ts": 'export * from "./c.ts";', "sdk/c.ts": 'import "./a.ts";' },
    ],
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
    title: "whatever web/ reaches imports nothing from Node",
    breaches: (imports) => reachedFrom("host/web/", imports).filter(({ to }) => isBuiltin(to) || SOCKETS.test(to)),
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
    title: "a bundled mod imports only the SDK, zod/mini and its own files",
    breaches: (imports) =>
      below("workshop/", imports).filter(({ from, to, local }) =>
        local ? !to.startsWith(`${from.split("/", 3).join("/")}/`) : !["modyard/sdk", "zod/mini"].includes(to),
      ),
    examples: [
      { "workshop/a/b/server.ts": 'import { z } from "zod";' },
      { "workshop/a/b/server.ts": 'import "../c/server.ts";' },
    ],
  },
  {
    // isolated-vm is not among them: it is loaded from the folder that resolveRuntime gives.
    title: "what runs on Node loads only packages that users are sure to have",
    breaches: (imports) =>
      below("host/", imports).filter(
        ({ from, to, local, typeOnly }) =>
          !(local || typeOnly || from.startsWith("host/web/") || isBuiltin(to) || packageOf(to) in dependencies),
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
