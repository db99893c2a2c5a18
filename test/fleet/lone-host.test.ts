import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { joinSession } from "../../host/node-peer/index.ts";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { answerProbe } from "../../host/server/http/probes.ts";
import { AccessControl } from "../../host/server/peers/access-control.ts";
import { hostCommand } from "../support/processes.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const OPTIONAL = /colyseus|ioredis|prom-client/;
const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

/** `modyard host`, with a list of every module that it has loaded. */
async function host(...args: string[]) {
  const folder = folderWith({
    "spy.mjs": `import { appendFileSync } from "node:fs"; import { registerHooks } from "node:module";
      registerHooks({ load: (url, context, next) => (appendFileSync(import.meta.dirname + "/loaded", url + "\\n"), next(url, context)) });`,
  });
  const workshop = workshopWith(
    mod(
      "ada:boxes",
      '[[declares.archetype]]\nid = "box"\nshape = { kind = "box", size = [1, 1, 1] }',
      'import { Entity } from "modyard/sdk"; export function on_start() { Entity.spawn("box"); console.log("a\\nb"); }',
    ),
  );
  const running = hostCommand(["--workshop", workshop, "--port", "0", ...args], {
    NODE_OPTIONS: `--import ${pathToFileURL(join(folder, "spy.mjs"))}`,
  });
  const url = await until(() => /Open (\S+) to play/.exec(running.output)?.[1] ?? expect.unreachable(running.output));
  return { running, url, loaded: () => readFileSync(join(folder, "loaded"), "utf8") };
}

test("the fleet's packages are optional peers at the versions that are tested, and none is bundled", () => {
  const manifest = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  expect(Object.keys(manifest.peerDependencies)).toHaveLength(4);
  for (const [name, version] of Object.entries(manifest.peerDependencies)) {
    expect([version, manifest.peerDependenciesMeta[name]]).toEqual([
      manifest.devDependencies[name],
      { optional: true },
    ]);
    expect(version).toMatch(/^\d+\.\d+\.\d+$/);
  }
  expect(JSON.stringify([manifest.dependencies, manifest.optionalDependencies])).not.toMatch(OPTIONAL);
  expect(readFileSync(distFile("THIRD-PARTY-NOTICES.txt"), "utf8")).not.toMatch(OPTIONAL);
});

test("a host loads none of them, answers /healthz, and keeps its metrics off", async () => {
  const { url, loaded } = await host();
  expect(await (await fetch(`${url}healthz`)).json()).toEqual({ status: "ok" });
  expect((await fetch(`${url}metrics`)).status).toBe(404);
  expect(loaded()).toContain("/chunks/cli-");
  expect(loaded()).not.toMatch(OPTIONAL);
});

test("asked to, it serves tick times, peers and each mod's figures, and logs only JSON", async () => {
  const { running, url, loaded } = await host("--metrics", "--json-logs");
  const peer = await joinSession(url);
  await until(async () => {
    const text = await (await fetch(`${url}metrics`)).text();
    expect(text).toContain('modyard_peers{kind="default"} 1\n');
    expect(text).toContain('modyard_mod_entities{kind="default",mod="ada:boxes"} 1\n');
    expect(text).toMatch(/^modyard_tick_seconds_count\{kind="default"\} [1-9]/m);
    expect(text).toMatch(/^modyard_mod_heap_bytes\{kind="default",mod="ada:boxes"\} [1-9]/m);
    expect(text).toMatch(/^modyard_mod_cpu_seconds_total\{kind="default",mod="ada:boxes"\} \d/m);
  });
  await peer.leave();
  expect(loaded()).toContain("prom-client");
  expect(loaded()).not.toContain("colyseus");
  running.signalAll("SIGINT");
  expect(await running.status).toBe(0);
  const lines = running.output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual({
    time: expect.any(String),
    level: "info",
    mod: "ada:boxes",
    tick: 0,
    message: "a\\nb",
  });
});

test.each([
  ["127.0.0.1", {}, undefined, 200],
  ["192.0.2.1", {}, undefined, 403],
  ["127.0.0.1", { "x-forwarded-for": "127.0.0.1" }, undefined, 403],
  ["127.0.0.1", { host: "rebound.example" }, undefined, 403],
  ["127.0.0.1", {}, "token", 401],
  ["192.0.2.1", { authorization: "Bearer wrong" }, "token", 401],
  ["192.0.2.1", { authorization: "Bearer token" }, "token", 200],
])("metrics asked from %s with %j, where the token is %s, answer %i", async (remoteAddress, headers, token, status) => {
  const access = new AccessControl({ origins: [], proxies: [], bind: "0.0.0.0", banFile: null } as never, {
    tick: 0,
    log() {},
  });
  const request = {
    method: "GET",
    url: "/metrics",
    socket: { remoteAddress },
    headers: { host: "localhost", ...headers },
  };
  const metrics = { contentType: "text/plain", render: async () => "" };
  const answer = await answerProbe(request as never, { access, token, metrics } as never);
  expect(answer && (answer.status ?? 200)).toBe(status);
});
