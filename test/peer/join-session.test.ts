import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startHost } from "../../host/index.ts";
import { load } from "../../host/load/load.ts";
import { pageAddress, tokenForHost } from "../../host/node-peer/host-address.ts";
import { JoinRefused, joinSession } from "../../host/node-peer/index.ts";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { distFile } from "../../host/runtime/package-paths.ts";
import { gateWith, SOON } from "../server/support.ts";
import { glbOf } from "../support/glb.ts";
import { reachedFrom, readImports } from "../support/imports.ts";
import { box, script, sessionOf } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const BUTTON = mod(
  "a:button",
  box("button", [4, 3, 1], "interact = true"),
  script(`
    export function init() { Entity.spawn("button", { position: [0, 1.5, 3] }); }
    export function on_join({ player }) { player.say("hello " + player.name); }
    export function on_interact({ entity }) { entity.label = "pressed"; }`),
);
const STATUE = '[[declares.archetype]]\nid = "statue"\nscene = "statue.glb"\n';
const statue = (name: string) => mod("a:statue", STATUE, undefined, { "statue.glb": glbOf([{ name }]) });

async function hostOf(workshop: string, config = {}) {
  const logs = [];
  const host = await startHost({ workshop, config, port: 0, onLog: ({ message }) => logs.push(message) });
  onTestFinished(() => host.close());
  return { host, logs };
}

function emptyCache() {
  const folder = folderWith();
  vi.stubEnv("MODYARD_CACHE", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(folder, "content-1");
}

test("a program joins, walks, presses and chats, is the same player with its token, and hears the host go", async () => {
  const { host } = await hostOf(workshopWith(BUTTON));
  const events = [];
  const token = "a secret that ada keeps";
  const ada = await joinSession(host.url, { name: " ada ", token, onEvent: (event) => events.push(event) });
  expect(ada.entities()).toContainEqual(expect.objectContaining({ archetype: "a:button/archetype/button" }));
  expect(await ada.walkTo([1, 0, 1])).toBe(true);
  expect(ada.position[0]).toBeCloseTo(1, 0);
  expect(await ada.walkTo([1, 0, 6])).toBe(false);
  ada.use([1, 1.5, 3]);
  await expect.poll(() => ada.entities().map(({ label }) => label), SOON).toContain("pressed");

  const bob = await joinSession(`127.0.0.1:${host.port}`, { name: "bob" });
  expect(bob.players().map(({ name }) => name)).toEqual(["ada", "bob"]);
  bob.chat("<b>hi</b>");
  await expect.poll(() => events.length, SOON).toBe(3);
  await bob.leave();
  expect(await bob.closed).toBeNull();
  await expect
    .poll(() => events, SOON)
    .toEqual([
      { type: "say", mod: "a:button", text: "hello ada" },
      { type: "join", id: bob.id, name: "bob" },
      { type: "chat", name: "bob", text: "<b>hi</b>" },
      { type: "leave", id: bob.id, name: "bob" },
    ]);

  const again = await joinSession(host.url, { name: "ada", token });
  expect(await ada.closed).toBeInstanceOf(JoinRefused);
  expect([again.id, again.players().length]).toEqual([ada.id, 1]);
  await host.close();
  expect((await again.closed).message).toBe("The host has ended the session.");
  await expect(joinSession(host.url)).rejects.toThrow("No host answers");
});

test("a refusal lists every difference at both ends; fetch mends them all, and touches no workshop", async () => {
  const cache = emptyCache();
  const { host, logs } = await hostOf(workshopWith(BUTTON, statue("new"), mod("a:absent", "# absent"), mod("a:old")));
  const crlf = `\ufeff${String(BUTTON["a/button/mod.toml"]).replaceAll("\n", "\r\n")}`;
  const own = { "a/button/mod.toml": crlf, "a/old/mod.toml": '[mod]\nversion = "0.9.0"', "a/extra/mod.toml": "broken" };
  const workshop = workshopWith(own, statue("old"));
  const listing = () =>
    readdirSync(workshop, { recursive: true }).map((path) => statSync(join(workshop, path)).mtimeMs);
  const before = listing();

  const { details } = await joinSession(host.url, { workshop }).catch((error) => error);
  expect(details).toEqual([
    "a:absent: missing; the host has 1.0.0",
    "a:old: the peer has version 0.9.0, and the host 1.0.0",
    "a:statue: statue.glb differs",
  ]);
  expect(logs.at(-1)).toContain(details.join(" | "));

  async function fetchedBytes() {
    const counts = [0];
    const onProgress = ({ done }) => counts.push(done);
    await (await joinSession(host.url, { workshop, fetch: true, onProgress })).leave();
    return counts.at(-1);
  }
  const first = await fetchedBytes();
  const files = readdirSync(cache).map((name) => join(cache, name));
  expect(files).toHaveLength(3);
  expect(first).toBe(files.reduce((sum, file) => sum + statSync(file).size, 0));
  expect(await fetchedBytes()).toBe(0);
  const whole = readFileSync(files[0]);
  writeFileSync(files[0], Buffer.alloc(whole.length));
  expect(await fetchedBytes()).toBe(whole.length);
  expect(readFileSync(files[0])).toEqual(whole);
  expect(listing()).toEqual(before);
});

test('under "version", what the peer cannot resolve is dropped with one warning for each name', async () => {
  const spawns = 'for (const id of ["old", "new", "new", "newer"]) Entity.spawn(id, { position: [5, 0, 5] });';
  const boxes = (...ids: string[]) => ids.map((id) => box(id, [1, 1, 1])).join("");
  const hosted = mod("a:b", boxes("old", "new", "newer"), script(`export function on_join() { ${spawns} }`));
  const session = await sessionOf(hosted, { config: { session: { content_check: "version" } } });
  const ada = await session.join("ada", { workshop: workshopWith(mod("a:b", boxes("old"))) });
  const bob = await session.join("bob");
  const seenBy = (player) => player.entities().filter(({ archetype }) => archetype.startsWith("a:b"));
  expect([seenBy(ada).length, seenBy(bob).length]).toEqual([2, 8]);
  expect(ada.warnings.map((text) => /archetype\/(\w+)/.exec(text)[1])).toEqual(["new", "newer"]);
  const stale = workshopWith({ "a/b/mod.toml": '[mod]\nversion = "2.0.0"' });
  await expect(session.join("eve", { workshop: stale })).rejects.toThrow("the peer has version 2.0.0");
});

test("a peer follows a reload: with fetch it gets the new files, and with only its own it is warned", async () => {
  const cache = emptyCache();
  const [workshop, stale] = [workshopWith(statue("old")), workshopWith(statue("old"))];
  const { listener } = await gateWith({}, { loaded: await load({ workshop }) });
  const warnings = [];
  const onNotice = ({ text }) => warnings.push(text);
  const peers = await Promise.all(
    [true, false].map((fetch) => NodePeer.join(listener.url, { name: "ada", workshop: stale, fetch, onNotice })),
  );
  writeFiles(workshop, statue("new"));
  listener.announce(await load({ workshop }));
  await Promise.all(peers.map((peer) => peer.sync()));
  expect(readdirSync(cache)).toHaveLength(1);
  expect(warnings).toEqual([expect.stringContaining("statue.glb differs")]);
  expect(peers.map(({ isJoined }) => isJoined)).toEqual([true, true]);
});

test("a join that waits for its first view can be given up", async () => {
  const { listener, until } = await gateWith();
  const giveUp = new AbortController();
  const joining = joinSession(listener.url, { signal: giveUp.signal });
  await until("join");
  giveUp.abort(new Error("enough"));
  await expect(joining).rejects.toThrow("enough");
  await until("leave");
});

test("each host is told a token of its own, however its address is typed", () => {
  const told = (address: string) => tokenForHost("a secret that ada keeps", pageAddress(address));
  const hosts = ["a.example", "b.example", "a.example:81", "a.example/other", "localhost:1"];
  expect(new Set(hosts.map(told)).size).toBe(hosts.length);
  for (const typed of ["http://A.example/?name=ada", " ws://a.example:80 ", "a.example/index.html"])
    expect(told(typed)).toBe(told("a.example"));
  expect(told("[::1]:2")).toBe(told("localhost:1"));
  expect(() => tokenForHost("short", pageAddress("a.example"))).toThrow("at least 16");
  expect(() => pageAddress("ftp://a.example")).toThrow("not a host's address");
});

test("the public types reach no package and nothing of Node's", () => {
  const imports = readImports(["host", "sdk"]);
  const reached = ["host/node-peer/peer.ts", "host/peer/join-refused.ts"].flatMap((file) => [
    ...imports.filter(({ from }) => from === file),
    ...reachedFrom(file, imports),
  ]);
  expect(reached.length).toBeGreaterThan(0);
  expect(reached.filter(({ to }) => !to.startsWith("sdk/"))).toEqual([]);
});

test("modyard join reports a refusal, fetches, and is the same player the next time", async () => {
  const { host } = await hostOf(workshopWith(BUTTON), { network: { password: "open sesame" } });
  const env = { ...process.env, MODYARD_HOME: folderWith(), MODYARD_CACHE: folderWith(), MODYARD_PASSWORD: "" };
  const run = (...flags: string[]) =>
    new Promise((resolve) => {
      const args = [distFile("cli.js"), "join", host.url, "--name", "ada", ...flags];
      execFile(process.execPath, args, { env, cwd: env.MODYARD_HOME, timeout: 40_000 }, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, stdout, stderr }),
      );
    });
  expect(await run()).toMatchObject({ status: 1, stderr: expect.stringContaining("--password") });
  env.MODYARD_PASSWORD = "open sesame";
  const refusal = await run("--json");
  expect([refusal.status, JSON.parse(refusal.stdout).details]).toEqual([1, ["a:button: missing; the host has 1.0.0"]]);
  const fetched = await run("--fetch", "--json");
  expect(fetched.stderr).toContain("100%");
  const { id, events } = JSON.parse(fetched.stdout);
  expect(events).toEqual([{ type: "say", mod: "a:button", text: "hello ada" }]);
  const again = await run("--fetch", "--seconds", "0");
  expect(again).toMatchObject({ status: 0, stderr: "", stdout: expect.stringContaining(`with the id ${id}.`) });
});
