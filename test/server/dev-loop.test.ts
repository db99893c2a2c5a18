import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { devOf } from "../support/dev.ts";
import { box, script } from "../support/session.ts";
import { mod, workshopWith, writeFiles } from "../support/workshop.ts";

const model = (path: string) => readFileSync(join(packageRoot, "workshop/tutorial", path));
const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 10 });
const post = (url, body) => fetch(new URL("dev", url), { method: "POST", body: JSON.stringify(body) });

/** A peer, and the latest notice of each type that it has had. */
async function visit(url: string, name: string) {
  const notices = {};
  const onNotice = (notice) => Object.assign(notices, { [notice.type]: notice });
  const peer = await NodePeer.join(url, { name, onNotice });
  onTestFinished(() => peer.leave());
  return {
    peer,
    notices,
    errors: () => notices.diagnostics?.diagnostics.map(({ code, file, line }) => `${code} ${file}:${line}`),
  };
}

const talker = (body = "", init = "") => `import words from "./words.json";
export function init() { console.log("init"); ${init} }
export function on_start() { console.log(words.word, settings.pace); }
${body}`;

test("dev follows each kind of file, however it is saved", async () => {
  const manifest = `[settings.pace]\ndefault = 1\n[[declares.archetype]]\nid = "m"\nscene = "m.glb"\n`;
  const more = { "tsconfig.json": "{}", "words.json": '{"word":"one"}', "m.glb": model("balloons/balloon.glb") };
  const workshop = workshopWith(mod("a:talk", manifest, script(talker()), more));
  const { logs, reloads, url } = await devOf(workshop);
  const { peer, notices, errors } = await visit(url, "ada");
  const path = (name: string) => join(workshop, "a/talk", name);

  for (const word of ["two", "three"]) {
    writeFileSync(path(".draft"), JSON.stringify({ word }));
    renameSync(path(".draft"), path("words.json"));
    await eventually(() => logs.at(-1)).toBe(`${word} 1`);
  }
  for (let save = 0; save <= 50; save++) writeFileSync(path("words.json"), `{"word":"burst ${save}"}`);
  await eventually(() => logs.at(-1)).toBe("burst 50 1");
  writeFiles(workshop, { "server.toml": '[settings."a:talk"]\npace = 3' });
  await eventually(() => logs.at(-1)).toBe("burst 50 3");

  const door = model("doors/door.glb");
  writeFileSync(path("m.glb"), door.subarray(0, 500));
  await eventually(errors).toEqual([expect.stringContaining("m.glb")]);
  writeFileSync(path("m.glb"), door);
  await eventually(() => peer.offer.mods.flatMap(({ files }) => files).find((file) => file.path === "m.glb").size).toBe(
    door.length,
  );
  await eventually(errors).toEqual([]);

  writeFiles(workshop, mod("a:talk", manifest + box("fresh", [1, 1, 1])));
  await eventually(() => readFileSync(path(".modyard/types.d.ts"), "utf8")).toContain("fresh");

  writeFiles(workshop, mod("b:new", "", `export function on_join({ player }) { console.log("hello", player.name); }`));
  await eventually(() => logs).toContain("hello ada");
  rmSync(join(workshop, "b"), { recursive: true });
  await eventually(() => peer.offer.mods.map(({ id }) => id)).not.toContain("b:new");
  expect(reloads.flatMap(({ staleInits }) => staleInits)).toEqual([]);

  writeFileSync(path("server.ts"), script(talker("", `console.log("new init");`)));
  await eventually(() => notices.dev).toMatchObject({ staleInits: ["a:talk"], resetTarget: "a:talk" });
  expect(logs).not.toContain("new init");
  expect((await post(url, { type: "reset", mod: "a:talk", pass: "guess" })).status).toBe(400);
  await post(url, { type: "reset", mod: "a:talk", pass: notices.dev.pass });
  expect(logs).toContain("new init");
  await eventually(() => notices.dev.staleInits).toEqual([]);
});

test("dev starts with a broken mod, shows each fault to any peer until it is mended, and revives a disabled mod", async () => {
  const good = (word: string, more = "") =>
    mod("a:good", "", `export function on_start() { console.log("${word}"); }\n${more}`);
  const workshop = workshopWith(good("one"), mod("a:bad", "", "export function ("));
  const { loop, logs, url } = await devOf(workshop, { mods: ["a:bad", "a:good"] });
  const { errors } = await visit(url, "ada");
  await eventually(errors).toContainEqual(expect.stringMatching(/^script-error .*a\/bad\/server.ts:1$/));

  writeFiles(workshop, mod("a:bad", "", `\nthrow new Error("early");`));
  await eventually(errors).toEqual([`mod-fault ${workshop}/a/bad/server.ts:2`]);
  expect([logs.at(-1), [...loop.hosting.session.disabled]]).toEqual(["one", ["a:bad"]]);
  writeFiles(workshop, mod("a:bad", "", `export function init() { console.log("mended"); }`));
  await eventually(errors).toEqual([]);
  expect(logs).toContain("mended");

  writeFiles(workshop, good("two", `export function on_tick({ tick }) { throw new Error("at " + tick); }`));
  await eventually(errors).toEqual([`mod-fault ${workshop}/a/good/server.ts:2`]);
  writeFiles(workshop, good("three"));
  await eventually(errors).toEqual([]);
  writeFiles(workshop, good("four", "null.x;"));
  await eventually(errors).toEqual([`start-failed ${workshop}/a/good/server.ts:2`]);
  await eventually((await visit(url, "bob")).errors).toEqual([`start-failed ${workshop}/a/good/server.ts:2`]);
  writeFiles(workshop, good("three"));
  await eventually(errors).toEqual([]);
  expect(logs.at(-1)).toBe("three");
});

test("a wrong type shows on the page, and stays while its script cannot be checked", async () => {
  const typed = (code: string) => mod("a:typed", "", code);
  const workshop = workshopWith(
    typed("export const count: number = true;"),
    mod("b:gone", "", "export const b: 1 = 2;"),
  );
  const checks = [];
  const onTypes = (faults) => checks.push(faults.map(({ file }) => file.split("/").at(-2)).join());
  const { url } = await devOf(workshop, { onTypes });
  const { errors } = await visit(url, "ada");
  await eventually(errors).toEqual(["a/typed", "b/gone"].map((path) => `type-warning ${workshop}/${path}/server.ts:1`));
  const before = checks.length;
  writeFiles(workshop, typed("export function ("));
  await eventually(() => checks.length).toBeGreaterThan(before);
  // One write can be noticed twice, so a check may repeat the one before it.
  rmSync(join(workshop, "b"), { recursive: true });
  await eventually(() => checks.at(-1)).toBe("typed");
  writeFiles(workshop, typed("export const count: number = 1;"));
  await eventually(() => checks.at(-1)).toBe("");
  expect(checks.filter((check, at) => check !== checks[at - 1])).toEqual(["typed,gone", "typed", ""]);
  await eventually(errors).toEqual([]);
});

test.each([
  ["loads without the broken mod", undefined],
  ["does not load", ["a:wall", "b:bad"]],
])("where the workshop %s, only an edit that changes the session is held back", async (_, mods) => {
  const wall = (height: number) => ({
    "a/wall/mod.toml": mod("a:wall", box("wall", [1, height, 1]))["a/wall/mod.toml"],
  });
  const workshop = workshopWith(wall(1), mod("b:bad", "", "export {};"));
  const { loop, reloads } = await devOf(workshop, { mods });
  const heldAfter = async (files) => {
    const before = reloads.length;
    writeFiles(workshop, files);
    await eventually(() => reloads.length).toBeGreaterThan(before);
    return loop.status.state.diagnostics.flatMap(({ code, message }) => (code === "edit-held-back" ? message : []));
  };
  expect(await heldAfter({ "b/bad/server.ts": "export function (" })).toEqual([]);
  for (const path of ["a/wall/README.md", "a/wall/server.test.ts", "notes.json", "a/notes.json"])
    expect(await heldAfter({ [path]: "{}" })).toEqual([]);
  const held = ["this edit of a:wall is not running yet"];
  expect(await heldAfter(wall(2))).toEqual(held);
  expect(await heldAfter({ "a/wall/README.md": "more" })).toEqual(held);
  expect(reloads.flatMap(({ pendingEdits }) => pendingEdits)).toHaveLength(1);
  // With no load there is nothing to compare, so an edit that was undone still counts.
  expect(await heldAfter(wall(1))).toEqual(mods ? held : []);
  expect(await heldAfter({ "server.toml": "[limits]\ncpu_ms = 3" })).toContainEqual(
    expect.stringContaining("server.toml"),
  );
  expect(await heldAfter({ "b/bad/server.ts": "export {};" })).toEqual([]);
});

test("dev tells what physics has and what is under the aim, and a plain host tells nothing", async () => {
  const manifest = [
    box("zone", [2, 2, 2], "solid = false", "contact = true", "visible = false"),
    box("decor", [1, 1, 1], "solid = false"),
    ...["mesh", "hull", "box"].map(
      (kind) => `[[declares.archetype]]\nid = "${kind}"\nscene = "m.glb"\ncollider = "${kind}"\n`,
    ),
  ].join("");
  const spawns = script(`export function init() {
    Entity.spawn("zone", { position: [0, 1, 5], scale: [2, 1, 1] }).setId("gate");
    Entity.spawn("decor", { position: [0, 1, -5] });
    ["mesh", "hull", "box"].forEach((kind, index) => Entity.spawn(kind, { position: [10 + 5 * index, 1, 0] }));
  }`);
  const workshop = workshopWith(mod("a:seen", manifest, spawns, { "m.glb": model("balloons/balloon.glb") }));
  const { url } = await devOf(workshop);
  const { notices } = await visit(url, "ada");
  await eventually(() => notices.dev).toBeDefined();
  const ask = (request) => post(url, { ...request, pass: notices.dev.pass });
  const look = async (direction, known = []) => (await ask({ type: "sight", eye: [0, 1, 0], direction, known })).json();

  const { colliders, shapes, aimed } = await look([0, 0, 1]);
  expect(aimed).toMatchObject({ archetype: "a:seen/archetype/zone", id: "gate", spawner: "a:seen", distance: 4 });
  expect(colliders[0]).toMatchObject({ kind: "zone", invisible: true, aimed: true, position: [0, 1, 5] });
  expect(shapes[colliders[0].shape]).toEqual({ kind: "box", size: [4, 2, 2], center: [0, 0, 0] });
  const drawn = (x) =>
    colliders.filter(({ position }) => Math.abs(position[0] - x) < 2).map(({ shape }) => shapes[shape]);
  for (const x of [10, 15]) expect(drawn(x).some(({ indices }) => indices?.length > 36)).toBe(true);
  expect(new Set(drawn(20).map(({ kind }) => kind))).toEqual(new Set(["box"]));
  expect(await look([0, 0, -1], Object.keys(shapes))).toMatchObject({
    aimed: { archetype: "a:seen/archetype/decor", distance: 4.5 },
  });
  expect((await look([1, 0, 0], Object.keys(shapes))).shapes).toEqual({});
  expect((await ask({ type: "sight", eye: [0, null, 0], direction: [0, 0, 1], known: [] })).status).toBe(400);
  const figures = async () => (await (await ask({ type: "profile" })).json()).mods.find(({ id }) => id === "a:seen");
  await eventually(async () => (await figures()).entities).toContain(5);
  await eventually(async () => Math.max(...(await figures()).wireBytes)).toBeGreaterThan(0);

  const host = await startHost({ workshop, port: 0 });
  onTestFinished(() => host.close());
  const plain = await visit(host.url, "ada");
  await plain.peer.arrived;
  expect((await post(host.url, { type: "profile" })).status).toBe(405);
  expect(Object.keys(plain.notices)).toEqual(["roster"]);
});
