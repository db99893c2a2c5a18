import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { folderWith, mod, writeFiles } from "../support/workshop.ts";

/** Windows allows neither "?" nor "*" in a name. */
const URL_LIKE = process.platform === "win32" ? "C# 100% a%20b $&" : "C# 100% a%20b $& what? *";
const GLOB_LIKE = "[old] (2) {a,b} new! c++ @home é 日本";

const TEST = `import { join } from "node:path";
import { startSession } from "modyard/testing";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { NAME } from "./lib/name";

test("joins", async () => {
  const session = await startSession({ workshop: join(import.meta.dirname, "../..") });
  expect((await session.join(z.string().parse(NAME))).name).toBe("ada");
  expect(session.mods.map(({ id }) => id)).not.toContain("bob:other");
});`;
const FILES = { "joins.test.ts": TEST, "lib/name.ts": 'export const NAME: string = "ada";' };
const PASSED = { mod: "ada:kites", file: "joins.test.ts", name: "joins", status: "passed", errors: [] };

function testsOf(modyard, workshop, ...args) {
  const temporary = folderWith();
  const command = [join(modyard, "dist/cli.js"), "test", "--json", "--workshop", workshop, ...args];
  const env = { ...process.env, TMPDIR: temporary };
  const { stdout, stderr, status } = spawnSync(process.execPath, command, { env, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  expect(readdirSync(temporary).filter((name) => name.startsWith("modyard-"))).toEqual([]);
  return JSON.parse(stdout).tests;
}

test.each([URL_LIKE, GLOB_LIKE])("modyard test runs one mod or all in a workshop below %s", (name) => {
  const workshop = join(folderWith(), name, "workshop");
  writeFiles(workshop, { ...mod("ada:kites", "", undefined, FILES), ...mod("bob:other") });
  const checkout = join(folderWith(), name);
  writeFiles(checkout, {
    "mod.toml": '[mod]\nversion = "1.0.0"',
    "a.test.ts": 'import { test } from "vitest"; test("linked", () => {});',
  });
  symlinkSync(checkout, join(workshop, "bob/linked"), "junction");

  expect(testsOf(packageRoot, workshop, "ada:kites")).toEqual([PASSED]);
  expect(testsOf(packageRoot, workshop).sort((a, b) => a.mod.localeCompare(b.mod))).toEqual([
    PASSED,
    { ...PASSED, mod: "bob:linked", file: "a.test.ts", name: "linked" },
  ]);
  expect(existsSync(join(workshop, "ada/kites/joins.test.ts"))).toBe(true);
});

test("modyard test runs when Modyard itself lies in such a folder", () => {
  const modyard = join(folderWith(), URL_LIKE, GLOB_LIKE);
  const copied = ["dist", "workshop", "package.json", "node_modules/vitest", "node_modules/zod"];
  mkdirSync(join(modyard, "node_modules"), { recursive: true });
  for (const path of copied) cpSync(join(packageRoot, path), join(modyard, path), { recursive: true });
  for (const name of readdirSync(join(packageRoot, "node_modules"))) {
    const path = `node_modules/${name}`;
    if (!copied.includes(path)) symlinkSync(join(packageRoot, path), join(modyard, path), "junction");
  }
  const workshop = folderWith({ ...mod("ada:kites", "", undefined, FILES), ...mod("bob:other") });
  expect(testsOf(modyard, workshop)).toEqual([PASSED]);
});
