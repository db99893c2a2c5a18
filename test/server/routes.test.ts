import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { load } from "../../host/load/load.ts";
import { loadMods } from "../support/loading.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";
import { gateWith, PROXIED } from "./support.ts";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const bearer = (password: string) => ({ authorization: `Bearer ${encodeURIComponent(password)}` });

test("only hashed content is served, and what was offered before a reload stays", async () => {
  const script = 'import answers from "./answers.json"; export function init() { console.log(answers, "hush"); }';
  const hidden = { "answers.json": '["hush"]', "notes.txt": "hush" };
  const workshop = workshopWith(mod("a:quiz", "", script, hidden), { "server.toml": "# hush" });
  const loaded = await load({ workshop });
  const { get, listener } = await gateWith({}, { loaded });
  const { body } = await get("/session.json");
  const { mods, catalog } = JSON.parse(String(body));
  const hashes = [catalog, ...mods.flatMap(({ files }) => files.map(({ hash }) => hash))];
  expect(mods.find(({ id }) => id === "a:quiz").files).toMatchObject([{ path: "mod.toml" }]);
  for (const hash of hashes) {
    const file = await get(`/content/${hash}`);
    expect(sha256(file.body)).toBe(hash);
    expect(`${body}${file.body}`).not.toContain("hush");
  }
  const bundle = loaded.content.mods.find(({ id }) => id === "a:quiz").script.code;
  const paths = [script, bundle, "# hush", ...Object.values(hidden)].map((text) => `/content/${sha256(text)}`);
  paths.push("/a/quiz/server.ts", "/content/a/quiz/mod.toml", "/server.toml", "/content/", "/content/__proto__");
  paths.push("/../cli.js", "/%2e%2e/cli.js", "/..\\cli.js", "/content/../../package.json", `/${workshop}/server.toml`);
  for (const path of paths) expect((await get(path)).status, path).toBe(404);
  expect((await get("/session.json", {}, "POST")).status).toBe(405);

  listener.announce({ ...loaded, files: new Map(), content: { ...loaded.content, mods: [] } });
  expect(JSON.parse(String((await get("/session.json")).body)).mods).toEqual([]);
  for (const hash of hashes) expect((await get(`/content/${hash}`)).status).toBe(200);
});

test("the page is compressed for those who ask, and is not sent twice", async () => {
  const { get } = await gateWith();
  const plain = await get("/player.js", { "accept-encoding": "gzip;q=0" });
  const packed = await get("/player.js", { "accept-encoding": "br, gzip;q=0.5" });
  expect(gunzipSync(packed.body).equals(plain.body)).toBe(true);
  expect((await get("/player.js", { "if-none-match": plain.headers.etag })).status).toBe(304);
  expect((await get("/?name=ada", { "if-none-match": plain.headers.etag })).status).toBe(200);
});

test("another site's page, and a name that was pointed at this machine, are turned away unless listed", async () => {
  const { get, open, listener } = await gateWith({ origins: ["https://play.example"] });
  for (const host of ["localhost:1", "[::1]:1", "192.0.2.1", "PLAY.example"])
    expect((await get("/session.json", { host })).status, host).toBe(200);
  for (const host of ["other.example", "127.0.0.1.other.example", "localhost.other.example:1"]) {
    const { status, body } = await get("/session.json", { host });
    expect([status, JSON.parse(String(body)).reason]).toEqual([403, expect.stringContaining("origins")]);
    await expect(open({ headers: { host }, origin: `http://${host}` })).rejects.toThrow("403");
  }
  for (const origin of ["http://other.example", "null", "http://127.0.0.1:1", "http://play.example"])
    await expect(open({ origin }), origin).rejects.toThrow("403");
  for (const origin of [new URL(listener.url).origin, "https://play.example"]) await open({ origin });
});

test("a password guards the offer, the content and the socket, but not the page; the environment's wins", async () => {
  const password = "pä ss%/🔑";
  const { get, greet, logs } = await gateWith({ password: "in the file" }, { env: { MODYARD_PASSWORD: password } });
  expect((await get("/")).status).toBe(200);
  for (const headers of [{}, bearer("in the file"), { authorization: "Bearer %" }])
    expect((await get("/session.json", headers)).status).toBe(401);
  const { catalog } = JSON.parse(String((await get("/session.json", bearer(password))).body));
  expect((await get(`/content/${catalog}`)).status).toBe(401);
  expect((await get(`/content/${catalog}`, bearer(password))).headers["cache-control"]).toContain("private");
  expect((await greet("ada")).answer.reason).toBe("This session needs a password.");
  expect((await greet("ada", { password: password.normalize("NFD") })).answer.type).toBe("welcome");
  expect(logs.join()).not.toMatch(/in the file|🔑/u);
});

test("after ten wrong passwords an address learns nothing more, by either way in, and others are not held up", async () => {
  const { get, greet } = await gateWith({ ...PROXIED, password: "right" });
  const ask = async (password: string, from: string) =>
    (await get("/session.json", { ...bearer(password), "x-forwarded-for": from })).status;
  for (let guess = 0; guess < 10; guess++) expect(await ask(`wrong ${guess}`, "192.0.2.1")).toBe(401);
  expect(await ask("right", "192.0.2.1")).toBe(429);
  expect((await greet("eve", { password: "right" }, { from: "192.0.2.1" })).answer.reason).toContain("Too many");
  expect(await ask("right", "192.0.2.2")).toBe(200);
});

test("with a certificate and its key, peers join over TLS", async ({ skip }) => {
  const folder = folderWith();
  const tls = { cert: join(folder, "cert.pem"), key: join(folder, "key.pem") };
  await expect(gateWith({ tls })).rejects.toThrow(/Cannot serve TLS.*cert\.pem/);
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", tls.cert, "-keyout", tls.key];
  if (spawnSync("openssl", [...kind.split(" "), ...names]).error) skip("openssl is not on PATH");
  const { greet, listener } = await gateWith({ tls });
  expect(listener.url).toMatch(/^https:/);
  expect((await greet("ada", {}, { ca: readFileSync(tls.cert) })).answer.type).toBe("welcome");
});

test("[network] reads paths from server.toml's folder, and names each bad value", async () => {
  const good = 'origins = ["HTTPS://Play.Example:443/game/"]\ntls = { cert = "tls\\\\c.pem", key = "k.pem" }';
  const workshop = workshopWith({ "server.toml": `[network]\n${good}` });
  expect((await load({ workshop, mods: [] })).config.network).toMatchObject({
    origins: ["https://play.example"],
    tls: { cert: join(workshop, "tls", "c.pem"), key: join(workshop, "k.pem") },
    banFile: join(workshop, "bans.toml"),
  });
  const bad = '[network]\norigins = ["play.example"]\nproxies = ["10.0.0.0/33"]\n[network.tls]\ncert = "c.pem"';
  const { codes } = await loadMods([{ "server.toml": bad }]);
  expect(codes.map((code) => code.split(" ")[0]).sort()).toEqual(["bad-value", "bad-value", "missing-key"]);
});
