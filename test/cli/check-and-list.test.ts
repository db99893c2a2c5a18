import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { archetype } from "../support/loading.ts";
import { type Files, folderWith, mod, writeFiles } from "../support/workshop.ts";

/** Runs the command in a folder whose ./workshop holds these mods. */
function modyardWith(...mods: Files[]) {
  const workshop = join(folderWith(), "workshop");
  writeFiles(workshop, Object.assign({}, ...mods));
  return (...args: string[]) =>
    spawnSync(process.execPath, [distFile("cli.js"), ...args], { cwd: dirname(workshop), encoding: "utf8" });
}

const warned = mod("a:wall", archetype("x", "visible = false\ncontact = true"));
const broken = mod("a:broken", archetype("x", "interactive = true"));

test("check fails on an error even of a mod that a session would leave out, and prints only JSON with --json", () => {
  const { status, stdout, stderr } = modyardWith(broken)("check", "--json");
  expect([status, stderr]).toEqual([1, ""]);
  expect(JSON.parse(stdout)).toEqual({
    diagnostics: [
      {
        ...{ severity: "error", code: "unknown-key", file: "workshop/a/broken/mod.toml", line: 6, column: 1 },
        ...{ message: 'an archetype has no key "interactive"', hint: 'did you mean "interact"?' },
      },
    ],
  });
});

test("check passes with warnings, and looks only at the mods that --mods enables", () => {
  const { status, stdout } = modyardWith(warned, broken)("check", "--mods", "a:wall");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^warning\[invisible-wall\].*Checked 3 mods: 0 errors, 1 warning\.\n$/s);
});

test("list says of each installed mod whether it is enabled, and why", () => {
  const modyard = modyardWith(warned, broken, mod("a:off"), { "server.toml": '[session]\nexclude = ["a:off"]' });
  const { status, stdout } = modyard("list");
  expect(status).toBe(1);
  expect(stdout).toMatch(/a:wall +1\.0\.0 +mod +enabled +installed\n/);
  expect(stdout).toMatch(/a:broken +1\.0\.0 +mod +broken +an archetype has no key/);
  expect(JSON.parse(modyard("list", "--json").stdout).mods.at(-1)).toEqual({
    ...{ id: "a:off", version: "1.0.0", kind: "mod", description: "" },
    ...{ status: "disabled", reason: "excluded in server.toml" },
  });
});

test("a workshop that is not there is the content's fault, and an unknown flag is wrong usage", () => {
  const modyard = modyardWith(warned);
  const { status, stdout } = modyard("list", "--workshop", "gone", "--json");
  expect([status, JSON.parse(stdout).diagnostics[0].code]).toEqual([1, "missing-workshop"]);
  expect(modyard("check", "--nonsense").status).toBe(2);
});

test("a command says so when it falls back on the bundled workshop", () => {
  const options = { cwd: folderWith(), encoding: "utf8" };
  expect(spawnSync(process.execPath, [distFile("cli.js"), "list"], options).stderr).toContain(
    "the bundled one is used",
  );
  expect(modyardWith(warned)("list").stderr).toBe("");
});

test("a run of so many ticks logs the mods that it left out, and check warns of a script under another name", () => {
  const modyard = modyardWith(broken, mod("a:idle", "", undefined, { "index.ts": "export function init() {}" }));
  const { status, stdout, stderr } = modyard("host", "--ticks", "3", "--json");
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    ticks: 3,
    entities: 0,
    tickMs: { p50: expect.any(Number), p99: expect.any(Number) },
    mods: expect.arrayContaining([{ id: "a:idle", status: "running" }]),
    logs: [{ mod: "", level: "error", message: expect.stringContaining("a/broken/mod.toml:6:1"), tick: 0 }],
  });
  expect(stderr).toContain("index.ts is never run");
  expect(modyard("--version").stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});
