// `npm run check-install`: installs Modyard as a user would, on this Node, from a tarball and from git, and uses it.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../host/runtime/package-paths.ts";
import { runTsc } from "./dev-tools.ts";

const STEP_TIMEOUT_MS = 5 * 60_000;

const PROGRAM = `
import { startSession } from "modyard/testing";
const session = await startSession();
await session.step(1);
await session.close();
console.log("stepped");
`;

const LEVELS_PROGRAM = `
import { writeFileSync } from "node:fs";
import { Asset, LoaderScope } from "modyard/levels";
const level = { iid: "a", identifier: "Hall", pxWid: 16, pxHei: 16, layerInstances: [] };
writeFileSync("world.ldtk", JSON.stringify({ levels: [level] }));
const scope = new LoaderScope();
const project = await scope.load(Asset.type("ldtkProject", "world.ldtk"));
console.log((await project.createRuntime({ scope }).loadLevel("a")).map.name);
`;

const TYPED_PROGRAM = `
export { startHost } from "modyard";
export { MapWorldRuntime } from "modyard/levels";
export { joinSession } from "modyard/peer";
export { Entity } from "modyard/sdk";
export { startSession } from "modyard/testing";
`;

const scratch = mkdtempSync(join(tmpdir(), "modyard-install-"));
try {
  run("npm", ["pack", "--pack-destination", scratch], packageRoot);
  await checkInstall("tarball", join(scratch, ...readdirSync(scratch)));
  await checkInstall("git", `git+${pathToFileURL(packageRoot)}#${run("git", ["rev-parse", "HEAD"], packageRoot)}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

async function checkInstall(name: string, spec: string): Promise<void> {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  run("npm", ["install", spec], project);

  for (const optional of ["@colyseus", "ioredis", "prom-client"]) {
    assert(!existsSync(join(project, "node_modules", optional)), `a plain install must not bring ${optional}`);
  }
  await checkServes(project, ["host"], /WebSocket/);
  writeFileSync(join(project, "program.js"), PROGRAM);
  assert.equal(run(process.execPath, ["program.js"], project), "stepped");
  writeFileSync(join(project, "levels.js"), LEVELS_PROGRAM);
  assert.equal(run(process.execPath, ["levels.js"], project), "Hall");
  writeFileSync(join(project, "typed.ts"), TYPED_PROGRAM);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023"];
  assert(runTsc([...flags, "typed.ts"], project), "the published types must resolve with nothing else installed");
  checkAuthoring(project);
  if (name === "tarball") await checkFleet(project);
  console.log(`Installed from ${name} on Node ${process.versions.node}: the host, the harness and the tools work.`);
}

function checkAuthoring(project: string): void {
  run("npx", ["modyard", "new", "ada:gems"], project);
  assert.deepEqual(JSON.parse(run("npx", ["modyard", "check", "--json"], project)), { diagnostics: [] });
  assert.equal(JSON.parse(run("npx", ["modyard", "test", "--json"], project)).passed, 1);
  assert(runTsc([], join(project, "workshop", "ada", "gems")), "an editor must resolve all that a new mod imports");
  // Its tests are then confined, and must find every package where npm has put it.
  const { file } = JSON.parse(run("npx", ["modyard", "pack", "ada:gems", "--json"], project));
  run("npx", ["modyard", "install", file, "--workshop", "other"], project);
  assert.equal(
    JSON.parse(run("npx", ["modyard", "test", "ada:gems", "--workshop", "other", "--json"], project)).passed,
    1,
  );
}

/** Checks the fleet, after installing exactly what its own error message asks for. */
async function checkFleet(project: string): Promise<void> {
  const redis = process.env.MODYARD_TEST_REDIS;
  const args = ["fleet", "--metrics", ...(redis ? ["--redis", redis] : [])];
  const options = { cwd: project, env: userEnv(project), timeout: STEP_TIMEOUT_MS };
  const { stderr } = spawnSync("npx", ["modyard", ...args], { ...options, encoding: "utf8" });
  const install = /run: npm (install .+)/.exec(stderr)?.[1];
  assert(install, `without its packages, a fleet must say what to install, and it said: ${stderr}`);
  run("npm", install.split(" "), project);
  await checkServes(project, args, /lobby\.json/);
}

async function checkServes(project: string, args: readonly string[], inScript: RegExp): Promise<void> {
  // In a process group of its own, so that it can be stopped as Ctrl-C would.
  const host = spawn("npx", ["modyard", ...args, "--port", "0"], {
    cwd: project,
    env: userEnv(project),
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
  const closed = once(host, "close");
  const signal = (name: string) => host.pid && host.stdout.readable && process.kill(-host.pid, name);
  const deadline = setTimeout(() => signal("SIGKILL"), STEP_TIMEOUT_MS);
  try {
    const address = await readAddress(host.stdout);
    const script = /<script[^>]*\ssrc="([^"]+)"/.exec(await download(new URL(address), /html/))?.[1];
    assert(script, "the page must load a script");
    assert.match(await downloadScript(new URL(script, address)), inScript);
  } finally {
    signal("SIGINT");
    host.stdout.resume();
    await closed;
    clearTimeout(deadline);
  }
  assert.notEqual(host.signalCode, "SIGKILL", "Ctrl-C must stop the host");
}

async function readAddress(stdout: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(stdout)) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (address) return address;
  }
  throw new Error("the command ended without printing its address");
}

/** Downloads a script with the chunks that it imports. */
async function downloadScript(url: URL): Promise<string> {
  const code = await download(url, /javascript/);
  const chunks = [...code.matchAll(/from"(\.\/[^"]+)"/g)].map(([, path = ""]) => new URL(path, url));
  return code + (await Promise.all(chunks.map((chunk) => download(chunk, /javascript/)))).join("");
}

async function download(url: URL, type: RegExp): Promise<string> {
  const response = await fetch(url);
  assert.equal(response.status, 200, `GET ${url}`);
  assert.match(response.headers.get("content-type") ?? "", type);
  return response.text();
}

function run(program: string, args: readonly string[], cwd: string): string {
  const options = { cwd, env: userEnv(cwd), timeout: STEP_TIMEOUT_MS };
  return execFileSync(program, args, { ...options, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
}

/** An empty cache and data folder for each project, and no trace of the checkout from the `npm run` that started this. */
function userEnv(project: string): NodeJS.ProcessEnv {
  const inherited = /^(npm_(package_|lifecycle_|config_(local_prefix|allow_scripts))|MODYARD_)/;
  const kept = Object.entries(process.env).filter(([name]) => !inherited.test(name));
  return { ...Object.fromEntries(kept), MODYARD_CACHE: join(project, "cache"), MODYARD_HOME: join(project, "home") };
}
