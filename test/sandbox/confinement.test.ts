import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { resolveRuntime } from "../../host/runtime/resolve-runtime.ts";
import { simulationLaunch } from "../../host/server/runner/simulation-launch.ts";
import { sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod } from "../support/workshop.ts";

test("a process launched as the simulation is reads only its own code, writes nothing and has no secrets", async () => {
  vi.stubEnv("MODYARD_TEST_SECRET", "swordfish");
  const folder = folderWith({ "secret.txt": "swordfish" });
  const runtime = await resolveRuntime();
  const { flags, env } = simulationLaunch(runtime);
  vi.unstubAllEnvs();
  const probe = `
    const [secret, created, own] = process.argv.slice(1);
    const fs = process.getBuiltinModule("node:fs");
    const attempts = {
      readOwn: () => fs.readFileSync(own),
      read: () => fs.readFileSync(secret),
      write: () => fs.writeFileSync(created, ""),
      spawn: () => process.getBuiltinModule("node:child_process").execFileSync(process.execPath, ["--version"]),
      sqlite: () => new (require("node:sqlite").DatabaseSync)(created),
      generate: () => new Function("return 1"),
    };
    const outcomes = Object.entries(attempts).map(([name, attempt]) => {
      try { attempt(); return [name, "allowed"]; } catch (error) { return [name, error.code ?? error.name]; }
    });
    console.log(JSON.stringify({ ...Object.fromEntries(outcomes), env: Object.keys(process.env).sort() }));`;
  const paths = [join(folder, "secret.txt"), join(folder, "created"), distFile("guest.js")];
  const output = execFileSync(runtime.node, [...flags, "-e", probe, ...paths], { env, encoding: "utf8" });
  expect(JSON.parse(output)).toEqual({
    readOwn: "allowed",
    read: "ERR_ACCESS_DENIED",
    write: "ERR_ACCESS_DENIED",
    spawn: "ERR_ACCESS_DENIED",
    sqlite: "ERR_UNKNOWN_BUILTIN_MODULE",
    generate: "EvalError",
    env: ["LC_ALL", "MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_", "TZ"],
  });
  expect(readdirSync(folder)).toEqual(["secret.txt"]);
});

test("a confined simulation runs mods, and leaves them their eval", async () => {
  const session = await sessionOf(
    mod("t:a", "", 'export function init() { console.log("hi"); console.log(eval("1+1")); }'),
  );
  expect(takeLogs(session)).toEqual(["hi", "2"]);
});
