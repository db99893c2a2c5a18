import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createFileSystemLayer } from "typescript/fs";
import { API, SymbolFlags } from "typescript/sync";
import { afterAll, expect, test } from "vitest";
import { COMPILER_OPTIONS, packageFolder, SDK_TYPES } from "../../host/load/typings/project.ts";
import { CHARACTER } from "../../host/physics/character-size.ts";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { REACH } from "../../host/world/presses.ts";
import { HOOK_NAMES } from "../../sdk/abi.ts";
import { MAX_COORDINATE } from "../../sdk/checks.ts";
import * as sdk from "../../sdk/index.ts";
import * as rules from "../../sdk/rules.ts";
import { codeBlocks, readPage } from "../support/pages.ts";

const api = new API();
afterAll(() => api.close());

/** What examples may use without saying where it came from. */
const SCENERY = `import * as sdk from "modyard/sdk";
import * as zod from "zod/mini";
const fields = zod.strictObject({ height: zod._default(zod.number(), 3) });
const post = sdk.defineMapObject("post", { fields, build: () => ({ bounds: { size: [1, 1, 1] } }) });
declare module "modyard/sdk" {
  interface State { round?: number; scores?: Record<string, number> }
}
declare global {
  const lamppost: typeof post, lamppostFields: typeof fields, railFields: typeof fields;
  const player: sdk.Player, other: sdk.Thing, eye: sdk.Vec3, end: sdk.Vec3, x: number, z: number, time: number, team: number;
  const ${"ball balloon bomb door entity flag goal guard lift platform sheep tower".replaceAll(" ", ": sdk.Entity, ")}: sdk.Entity;
}`;
const SETTINGS = 'declare module "modyard/sdk" { interface Declarations { settings: { speed: number } } }\nexport {};';

/** A project of these modules, with the SDK as authors get it. */
function compile(modules: Record<string, string>) {
  const folder = join(packageRoot, "examples-in-memory");
  const paths = {
    "modyard/sdk": [join(SDK_TYPES, "index.d.ts")],
    "modyard/testing": [distFile("types/host/testing/index.d.ts")],
    "zod/mini": [join(packageFolder("zod"), "mini/index.d.ts")],
    vitest: [join(packageFolder("vitest"), "dist/index.d.ts")],
  };
  const config = { compilerOptions: { ...COMPILER_OPTIONS, skipLibCheck: true, paths }, files: Object.keys(modules) };
  const files = Object.entries({ ...modules, "tsconfig.json": JSON.stringify(config) });
  const fileSystem = createFileSystemLayer(files.map(([name, text]) => [join(folder, name), text]));
  const [project] = api.createSnapshot({ fileSystem, openProjects: [join(folder, "tsconfig.json")] }).getProjects();
  const { program } = project;
  const faults = () => [...program.getSyntacticDiagnostics(), ...program.getSemanticDiagnostics()];
  return {
    checker: project.checker,
    errors: () => faults().map((each) => `${each.text} in ${each.sourceLines?.[0]?.text}`),
  };
}

const { checker } = compile({ "sdk.ts": 'import "modyard/sdk";' });
const exported = checker.getExportsOfModule(checker.getSymbolOfSourceFile(join(SDK_TYPES, "index.d.ts")));

function errorsIn(examples: string[]) {
  const prelude = `import { ${exported.map(({ name }) => name)} } from "modyard/sdk";\n`;
  // One that adds to the SDK's types would change them for the others.
  const alone = examples.filter((code) => code.includes("declare module"));
  const together = examples
    .filter((code) => !alone.includes(code))
    .map((code, index) => [
      `${index}.ts`,
      prelude + (/\bz\.\w/.test(code) ? 'import * as z from "zod/mini";\n' : "") + code,
    ]);
  return [
    ...compile({ "scenery.ts": SCENERY, "settings.ts": SETTINGS, ...Object.fromEntries(together) }).errors(),
    ...alone.flatMap((code) => compile({ "alone.ts": prelude + code }).errors()),
  ];
}

test("every export of the SDK has TSDoc with an example", () => {
  const isBare = (symbol) => {
    const target = symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return (
      target.getDocumentationComment(checker) === "" ||
      !target.getJsDocTags(checker).some(({ name }) => name === "example")
    );
  };
  expect(exported.map(({ name }) => name)).toEqual(expect.arrayContaining([...Object.keys(sdk), "ContactEvent"]));
  expect(exported.filter(isBare).map(({ name }) => name)).toEqual([]);
});

test("the examples in the TSDoc and in the reference pages compile, strictly", () => {
  const sources = readdirSync(join(packageRoot, "sdk"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const inTsdoc = sources.flatMap((name) =>
    [...readPage(`sdk/${name}`).matchAll(/@example\n(.*?)\*\//gs)].map(([, code]) => code.replace(/^ *\* ?/gm, "")),
  );
  const inPages = [
    "sdk",
    "events",
    "types",
    "testing",
    "components",
    "spawners",
    "saves",
    "worlds",
    "environment",
    "effects",
    "cameras",
    "forms",
    "navigation",
    "physics",
    "seats",
  ].flatMap((page) => codeBlocks(`docs/${page}.md`).filter(({ info }) => info === "ts"));
  expect(inTsdoc.length).toBeGreaterThanOrEqual(exported.length);
  expect(
    errorsIn([
      ...inTsdoc,
      ...inPages.map(({ code }) => code.replace(/^import .* "modyard\/sdk";$/m, "")),
      "player.fly();",
    ]),
  ).toEqual([expect.stringContaining("'fly'")]);
});

test("docs/sdk.md names every hook, every export that runs, and all that they have", () => {
  const own = (holder: object) => Object.getOwnPropertyNames(holder);
  const membersOf = (kind) => [...own(kind), ...own(kind.prototype), ...own(Object.getPrototypeOf(kind.prototype))];
  const { Entity, Player, mods, signals, storage, timers, vec } = sdk;
  const names = [
    ...HOOK_NAMES,
    ...[sdk, mods, signals, storage, timers, vec].flatMap(Object.keys),
    ...[Entity, Player].flatMap(membersOf).filter((name) => !(name in Function)),
  ];
  const quoted = readPage("docs/sdk.md")
    .replace(/^```[\s\S]*?^```/gm, "")
    .match(/`[^`]+`/g)
    .join(" ");
  expect(names.filter((name) => !new RegExp(`\\b${name}\\b`).test(quoted))).toEqual([]);
});

test("docs/sdk.md has the world's real numbers", () => {
  const table = readPage("docs/sdk.md").split("## Constants")[1];
  const stated = [...table.matchAll(/^\|.*\| ([\d,.]+)/gm)].map(([, figure]) => Number(figure.replaceAll(",", "")));
  const { height, radius, eyeHeight, walkSpeed, stepHeight, maxSlope, jumpSpeed, gravity } = CHARACTER;
  expect(stated).toEqual([
    ...[height, radius, eyeHeight, walkSpeed, stepHeight, Math.round((maxSlope * 180) / Math.PI), jumpSpeed, gravity],
    ...[
      REACH,
      MAX_COORDINATE,
      rules.MAX_RAY_LENGTH,
      rules.MAX_SAY_LENGTH,
      rules.MAX_MESSAGE_KB,
      rules.MAX_PUBLISHED_KB,
    ],
    ...[rules.MAX_TIMER_DATA_KB, rules.MAX_UI_VIEWS_PER_PLAYER, rules.MAX_UI_VIEW_KB, rules.MAX_ATTACHMENT_DEPTH],
  ]);
});
