import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readLock } from "../../../host/load/registry/lock-file.ts";
import { REGISTRY_LIMITS } from "../../../host/load/registry/registry-limits.ts";
import { distFile } from "../../../host/runtime/package-paths.ts";
import { mockRegistry } from "../../support/registry/mock-registry.ts";
import { npmUser } from "../../support/registry/npm-user.ts";
import { integrityOf, packageOf, ranges } from "../../support/registry/package-of.ts";
import { runProgram } from "../../support/running-command.ts";
import { folderWith } from "../../support/workshop.ts";

const kites = () => packageOf("ada:kites@1.0.0");
const answer =
  (status, headers = {}, body = "{}") =>
  (_, response) =>
    response.writeHead(status, headers).end(body);
const forTarball = (intercept) => (path, response) => path.endsWith(".tgz") && intercept(path, response);
const GZIP = { "content-encoding": "gzip" };
/** 16 GB of zeros. */
const bomb = () => Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 24))));

test.each([
  ["sends a gzip bomb", (path, response) => answer(200, GZIP, bomb())(path, response), /sent over 32 MB/],
  ["never ends an error's body", (_, response) => [response.writeHead(401).write("x")], /registry-denied/],
  ["redirects for ever", answer(302, { location: "/again" }), /redirected over 20 times/],
  ["answers 401", answer(401), /registry-denied.*401.*npm login --registry http/s],
  ["answers 404", answer(404), /unknown-package.*has no ada:kites \(the package @ada\/modyard-kites\)/],
  ["answers 429 for an hour", answer(429, { "retry-after": "3600" }), /registry-busy.*again in 3600 s/s],
  ["answers 503", answer(503), /bad-registry-answer.*503/],
  ["sends a web page", answer(200, {}, "<html>"), /bad-registry-answer.*something else/],
  ["sends too much", answer(200, {}, " ".repeat(REGISTRY_LIMITS.metadataBytes + 1)), /sent over 32 MB/],
  [
    "has a package that is no mod",
    answer(200, {}, '{"versions":{"1.0.0":{}}}'),
    /no version of ada:kites that this Modyard can read/,
  ],
  ["never answers", () => true, /registry-unreachable.*too slow/],
  ["stalls in a package", forTarball((_, response) => [response.write("x")]), /registry-unreachable.*too slow/],
  [
    "hangs up in a package",
    forTarball((_, response) => [response.write("x", () => response.destroy())]),
    /registry-unreachable/,
  ],
  ["has lost a package", forTarball(answer(404)), /lists @ada\/modyard-kites@1.0.0, but answered 404/],
  ["sends another package", forTarball(answer(200)), /wrong-integrity/],
])("a registry that %s gets a clear message, and nothing changes", async (_, intercept, message) => {
  const registry = Object.assign(await mockRegistry(kites()), { intercept });
  const timeout = `fetch-timeout=${message.source.includes("slow") ? 500 : 30_000}`;
  const { modyard, workshop } = npmUser(folderWith(), registry.url, ["fetch-retries=0", timeout]);
  expect(await modyard("add", "ada:kites")).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
  expect(existsSync(workshop)).toBe(false);
});

test("a registry that is down is named without its password", async () => {
  const registry = await mockRegistry();
  registry.close();
  const { stderr } = await npmUser(folderWith(), `http://ada:secret@${registry.host}/`, ["fetch-retries=0"]).modyard(
    "search",
    "x",
  );
  expect(stderr).toContain(`cannot be reached for a search (ECONNREFUSED)\n  ${registry.url}`);
  expect(stderr).not.toContain("secret");
});

test("Ctrl-C while a registry is slow leaves no workshop behind", async () => {
  const registry = await mockRegistry();
  const { home, env, workshop } = npmUser(folderWith(), registry.url);
  const { child, exited } = runProgram([distFile("cli.js"), "add", "ada:kites"], { cwd: home, env });
  registry.intercept = () => child.kill("SIGINT");
  expect([await exited, existsSync(workshop)]).toEqual([[null, "SIGINT"], false]);
});

test("a request is tried again, no sooner than Retry-After says", async () => {
  const registry = await mockRegistry(kites());
  const times = [];
  registry.intercept = (path, response) =>
    times.push(performance.now()) === 1 && answer(429, { "retry-after": "1" })(path, response);
  expect((await npmUser(folderWith(), registry.url).json("add", "ada:kites")).status).toBe(0);
  expect(times[1] - times[0]).toBeGreaterThan(950);
});

test("a scope's registry gets its own token, and metadata cannot send a request elsewhere", async () => {
  const [main, scoped] = [await mockRegistry(), await mockRegistry(kites())];
  const { manifest, bytes } = scoped.packages[0];
  // Some registries give only the SHA-1.
  manifest.dist = { shasum: manifest.dist.shasum, tarball: `${main.url}elsewhere.tgz` };
  const tokens = [`//${main.host}/:_authToken=main`, `//${scoped.host}/:_authToken=scoped`];
  const { json, workshop } = npmUser(folderWith(), main.url, [`@ada:registry=${scoped.url}`, ...tokens]);
  expect((await json("add", "ada:kites")).status).toBe(0);
  expect(readLock(workshop).get("ada:kites").integrity).toBe(integrityOf(bytes));
  expect(scoped.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer scoped", "Bearer scoped"]);
  expect(main.requests).toEqual([]);

  expect((await json("outdated", "--registry", main.url)).diagnostics).toMatchObject([{ code: "unknown-package" }]);
  expect(main.requests).toMatchObject([{ headers: { authorization: "Bearer main" } }]);
});

test("a need that the user may not read matters only for a version that has it", async () => {
  const secret = ranges("needs", { "bob:secret": "*" });
  const registry = await mockRegistry(packageOf("ada:kites@0.1.0", secret), kites());
  registry.intercept = (path, response) => path.startsWith("@bob/") && answer(401)(path, response);
  const { json } = npmUser(folderWith(), registry.url);
  expect((await json("add", "ada:kites")).status).toBe(0);
  registry.packages.push(packageOf("ada:kites@1.1.0", secret));
  expect((await json("update")).diagnostics).toMatchObject([{ code: "registry-denied" }]);
});

test("gzip is read, and a redirect to another port gets no login", async () => {
  const [registry, store] = [await mockRegistry(kites()), await mockRegistry()];
  registry.intercept = forTarball(answer(302, { location: `${store.url}file` }));
  store.intercept = answer(200, GZIP, gzipSync(kites().bytes));
  const { json } = npmUser(folderWith(), registry.url, [`//${registry.host}/:_auth=YTpi`]);
  expect((await json("add", "ada:kites")).status).toBe(0);
  const logins = [...registry.requests, ...store.requests].map(({ headers }) => headers.authorization);
  expect(logins).toEqual(["Basic YTpi", "Basic YTpi", undefined]);
});

test("metadata is limited for each version, and over all mods", async () => {
  const ids = ["a", "b", "c", "d", "e"].map((name) => `ada:${name}`);
  const registry = await mockRegistry(kites());
  const { modyard } = npmUser(folderWith(), registry.url);
  registry.packages[0].manifest.modyard.asks = [{ grant: "moderate", reason: "x".repeat(2 ** 17) }];
  expect((await modyard("add", "ada:kites")).stderr).toContain("no version of ada:kites that this Modyard can read");
  registry.intercept = answer(200, GZIP, gzipSync("{}".padEnd(REGISTRY_LIMITS.metadataBytes)));
  expect((await modyard("add", ...ids)).stderr).toContain("sent over 128 MB of metadata in all");
});

test("npm's proxy is used, and its offline setting is obeyed", async () => {
  const [registry, proxy] = [await mockRegistry(kites()), await mockRegistry()];
  await npmUser(folderWith(), registry.url, [`proxy=${proxy.url}`]).json("add", "ada:kites");
  expect(proxy.requests).toMatchObject([{ headers: { host: registry.host } }]);
  const { stderr } = await npmUser(folderWith(), registry.url, ["offline=true"]).modyard("add", "ada:kites");
  expect([stderr, registry.requests]).toEqual([expect.stringContaining("settings say offline"), []]);
});

test("search reads every page, shows only mods, keeps their text as text, and stops at a limit", async () => {
  const found = (name, more = {}) => ({ package: { name, version: "1.0.0", keywords: ["modyard-mod"], ...more } });
  const objects = [
    found("@ada/modyard-kites", { description: "Kites\u001b[2J\nfly" }),
    found("kites"),
    found("@ada/modyard-tools", { keywords: ["kites"] }),
    null,
    found("@bob/modyard-wind"),
  ];
  const registry = await mockRegistry();
  registry.intercept = (path, response) => {
    const from = Number(/from=(\d+)/.exec(path)[1]);
    return response.end(JSON.stringify({ objects: objects.slice(from, from + 2), total: objects.length }));
  };
  const { modyard, json } = npmUser(folderWith(), registry.url);
  expect((await modyard("search", "kites")).stdout).toBe("ada:kites   1.0.0   Kites[2J fly\nbob:wind    1.0.0\n");
  expect(registry.requests[0].path).toContain("text=keywords:modyard-mod+kites");

  objects.push(...Array.from({ length: 50 }, (_, index) => found(`@cy/modyard-m${index}`)));
  expect((await json("search", "kites")).diagnostics).toMatchObject([{ code: "more-results" }]);
});
