import { join } from "node:path";
import { expect, test } from "vitest";
import { SaveFile } from "../../../host/saves/save-file.ts";
import { replaySession } from "../../../host/testing/index.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { labOf, near } from "../../support/lab.ts";
import { childOf } from "../../support/processes.ts";
import { sessionOf } from "../../support/session.ts";
import { folderWith, workshopWith } from "../../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../../support/world.ts";
import { ARCHETYPES, jointMod } from "./support.ts";

const positionOf = async (session, id) => (await session.entities()).find((entity) => entity.id === id)?.position;

test("a joint lasts through a reload, a crash and a save without snapping, and replays exactly", async () => {
  const hooks = `
    export function init() {
      put("door", "crate", [1, 5, 0]);
      joints.add("lamp", { kind: "rope", a: put("lamp", "crate", [9, 5, 0]), b: put("hook", "block", [9, 7, 0]) });
    }
    export function on_start() {
      joints.add("door", { kind: "hinge", a: $("door"), anchor: [0, 5, 0], limits: [0, 1], motor: { speed: 0.5 } });
    }`;
  const workshop = workshopWith(jointMod("test:lab", hooks));
  const [record, save] = [join(folderWith(), "play.rec"), join(folderWith(), "world.db")];
  const atRest = [near([Math.cos(1), 5, -Math.sin(1)], 1), near([9, 5, 0], 1)];
  const places = async (session) => [await positionOf(session, "door"), await positionOf(session, "lamp")];
  const first = await sessionOf([], { workshop, record, save });
  await first.step(60);
  await first.reload();
  await first.step(30);
  process.kill(childOf(process.pid, "simulation"), "SIGKILL");
  await first.step(180);
  expect(await places(first)).toEqual(atRest);
  await first.close();
  expect((await replaySession(record, { workshop })).differences).toEqual([]);

  const second = await sessionOf([], { workshop, save });
  await second.step(120);
  expect(await places(second)).toEqual(atRest);
});

test("a joint sleeps while an end's mod is away, and goes with its own mod or its grant", async () => {
  const workshop = workshopWith(jointMod(), jointMod("test:other"));
  const save = join(folderWith(), "world.db");
  const grants = [{ mod: "test:lab", change_entities_of: ["test:other"] }];
  const open = (mods, config = { grants }) => labOf([], { workshop, save, mods, config });
  const both = ["test:lab", "test:other"];
  const pin = (z) => `joints.add("j${z}", { kind: "fixed", a: Entity.find({ near: [0, 5, ${z}], within: 1 })[0] })`;
  const floating = (id, z) => `put("${id}", "crate", [0, 5, ${z}], { gravityScale: 0 })`;
  async function heights({ session }, ...ids) {
    await session.step(90);
    const found = await Promise.all(ids.map((id) => positionOf(session, id)));
    await session.close();
    return found.map((position) => position && Math.round(position[1] * 2) / 2);
  }

  let lab = await open(both);
  await lab.run(floating("theirs", 0), "other");
  await lab.run(`${floating("own", 9)}; ${pin(0)}`);
  await lab.run(`${pin(9)}; for (const each of Entity.find({ near: [0, 5, 5], within: 6 })) each.gravityScale = 1`);
  expect(await heights(lab, "own", "theirs")).toEqual([5, 5]);
  expect(await heights(await open(["test:lab"]), "own", "theirs")).toEqual([5, undefined]);
  expect(await heights(await open(both), "own", "theirs")).toEqual([5, 5]);
  expect(await heights(await open(["test:other"]), "own", "theirs")).toEqual([undefined, 0.5]);
  lab = await open(both);
  await lab.run('$("theirs").position = [0, 5, 20]; $("theirs").gravityScale = 0', "other");
  await lab.run(`${pin(20)}; Entity.find({ near: [0, 5, 20], within: 1 })[0].gravityScale = 1`);
  expect(await heights(lab, "own", "theirs")).toEqual([5, 5]);
  expect(await heights(await open(both, { grants: [] }), "own", "theirs")).toEqual([5, 0.5]);
});

test("the joints of a mod that is disabled let go at once", async () => {
  const config = { grants: [{ mod: "test:lab", change_entities_of: ["test:other"] }] };
  const { session, run } = await labOf([jointMod(), jointMod("test:other")], { config });
  await run('put("theirs", "crate", [0, 5, 0])', "other");
  await run('joints.add("j", { kind: "fixed", a: Entity.find({ near: [0, 5, 0], within: 1 })[0] })');
  await run("kept.everyTick = () => { for (;;); }");
  const isStopped = () => session.logs.some(({ message }) => message.includes("is disabled"));
  for (let round = 0; round < 9 && !isStopped(); round++) await run("for (;;);");
  await session.step(90);
  expect((await positionOf(session, "theirs"))[1]).toBeCloseTo(0.5, 1);
});

test("a joint sleeps while its end's level is unloaded", async () => {
  const levels = [room("A", [0, 0], [thing("lamp", "Lamp", [8, 10])]), room("B", [200, 0])];
  const manifest = ARCHETYPES + worldToml('load_radius = 4\nkinds = { Lamp = "crate" }');
  const files = { "land.ldtk": worldFile(levels), "stone.png": "" };
  const { session, director, run } = await labOf(jointMod("test:lab", "", manifest, files), { map: "land" });
  await director.teleport([4, 0, 4]);
  await run('$("a/lamp").position = [8, 3, 10]; joints.add("j", { kind: "rope", a: $("a/lamp"), anchor: [8, 5, 10] })');
  await director.teleport([204, 0, 4]);
  await session.stepUntil(async () => !(await positionOf(session, "a/lamp")), { every: 30 });
  await session.reload();
  await director.teleport([4, 0, 4]);
  await session.step(90);
  expect(await positionOf(session, "a/lamp")).toEqual(near([8, 3, 10], 1));
});

test("in a world of levels, a joint goes with a dormant end whose mod is reset, and not with an unloaded one", async () => {
  const levels = [room("A", [0, 0], [thing("lamp", "Lamp", [8, 10])]), room("B", [200, 0])];
  const manifest = ARCHETYPES + worldToml('load_radius = 4\nkinds = { Lamp = "crate" }');
  const files = { "land.ldtk": worldFile(levels), "stone.png": "" };
  const lab = jointMod("test:lab", "", manifest, files);
  const save = join(folderWith(), "world.db");
  const config = { grants: [{ mod: "test:lab", change_entities_of: ["test:other"] }] };
  const first = await labOf([lab, jointMod("test:other")], { save, config, map: "land" });
  await first.director.teleport([4, 0, 4]);
  await first.run('put("theirs", "crate", [4, 5, 12], { gravityScale: 0 })', "other");
  await first.run(`joints.add("lamp", { kind: "fixed", a: $("a/lamp") });
    joints.add("theirs", { kind: "fixed", a: Entity.find({ near: [4, 5, 12], within: 1 })[0] })`);
  await first.director.teleport([204, 0, 4]);
  await first.session.stepUntil(async () => !(await positionOf(first.session, "a/lamp")), { every: 30 });
  await first.session.close();

  const file = new SaveFile(save, false);
  const records = file.read();
  file.close();
  // Without its archetype, the crate is dormant.
  const start = await simulationsOf([lab, jointMod("test:other", "", "")], { ...config, session: { map: "land" } });
  expect(start.content.map.ground.kind).toBe("levels");
  function droppedBy(reset) {
    const { step, changes } = start({ records, reset });
    step(120);
    return changes().flatMap(([kind, key, value]) => (kind === "joint" && !value ? JSON.parse(key)[1] : []));
  }
  expect([droppedBy([]), droppedBy(["test:other"])]).toEqual([[], ["theirs"]]);
});
