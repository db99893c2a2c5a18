import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveRuntime } from "../../host/runtime/resolve-runtime.ts";
import { Store } from "../../host/saves/store.ts";
import { operateOn } from "../../host/server/saves/open-save.ts";
import { rollBackStore } from "../../host/server/saves/roll-back-store.ts";
import { replaySession } from "../../host/testing/index.ts";
import { ARCHETYPES, jointMod } from "../features/joints/support.ts";
import { labOf, near } from "../support/lab.ts";
import { childOf } from "../support/processes.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../support/world.ts";

const MINUTE = 3600;
const GAMEMODE = '[declares]\nroles = ["gamemode"]\n';
const PURSE = '[[declares.component]]\nid = "purse"\nfields = { coins = 0, gems = 0 }\nwrite = "dependents"\n';
const LOG_EVENTS = `
  import { environment } from "modyard/sdk";
  sdk.environment = environment;
  export function on_join({ player }) { console.log("join", player.name); }
  export function on_leave({ player }) { console.log("leave", player.name); }
  export function on_timer({ name }) { console.log("timer", name); }
  export function on_spawn({ entity, by }) { console.log("spawn", entity.position[0], by); }
  export function on_despawn({ entity }) { console.log("despawn", entity.position[0]); }
  export function on_arrive({ blockedBy }) { console.log("arrive", blockedBy); }
  export function on_action({ pressed }) { console.log("key", pressed); }`;

/** A lab session with a save, which the test rolls back as `modyard save` does. */
async function savedLab(mods, options = {}) {
  const save = join(folderWith(), "world.db");
  const workshop = workshopWith(...mods);
  const lab = await labOf([], { workshop, save, ...options });
  const { session } = lab;
  return {
    ...lab,
    save,
    workshop,
    /** Plays until the next snapshot is written, and returns its tick. */
    async snapshot() {
      await session.step(Math.ceil(session.tick / MINUTE) * MINUTE - session.tick);
      takeLogs(session);
      return (await operateOn(save, "inspect")).snapshots.at(-1).tick;
    },
    rollback(to: number | string, only?: string) {
      takeLogs(session);
      return operateOn(save, "rollback", { to, only });
    },
    ids: async () => (await session.entities()).map(({ id }) => id),
  };
}

test("the whole world goes back under connected players, can be undone, and replays exactly across a crash", async () => {
  const record = join(folderWith(), "play.rec");
  const key = '[[declares.action]]\nid = "wave"\nkey = "G"\n';
  const mods = [jointMod("test:lab", LOG_EVENTS, GAMEMODE + ARCHETYPES + PURSE + key)];
  const { session, director, run, heard, snapshot, rollback, ids, workshop } = await savedLab(mods, { record });
  const bob = await session.join("bob");
  await bob.leave();
  const ada = await session.join("ada");
  await run('state.day = 1; storage.set("a", 1); put("old", "block", [5, 0, 0]); player.set("purse", { coins: 7 })');
  await run("environment.set({ hour: 6, daySeconds: 1440 })");
  await director.act("wave", { pressed: true });
  await session.step(MINUTE - 61 - session.tick);
  await run('timers.after("bell", 11); put("brief", "ghost", [9, 0, 0], { lifetime: 11 })');
  const to = await snapshot();
  const { hour } = director.environment;

  await run('state.day = 2; storage.set("a", 2); storage.set("b", 2); $("old").despawn(); player.remove("purse")');
  const newest = await run('return put("new", "block", [7, 0, 0]).uid');
  await director.act("wave", { pressed: false });
  await director.teleport([-10, 0, -10]);
  await ada.leave();
  const [cy, bobAgain] = [await session.join("cy"), await session.join("bob")];
  await session.step(1200);
  const { tick } = session;
  const { undo } = await rollback("10s");
  expect([to, undo, session.tick]).toEqual([MINUTE, tick, tick]);

  expect(await heard("test:lab")).toEqual(["key false", "leave ada", "join cy", "join bob"]);
  expect([director, cy, bobAgain].map(({ refusal }) => refusal)).toEqual([null, null, null]);
  expect(cy.entities().map(({ id }) => id)).toEqual(["old", "brief"]);
  expect(director.position).toEqual(near([-20, 0, -20], 1));
  expect(director.environment.hour).toBeCloseTo(hour, 2);
  const view =
    'return [state.day, storage.get("a"), storage.get("b"), player.get("purse")?.coins, Player.all().length]';
  expect(await run(view)).toEqual([1, 1, null, 7, 3]);
  expect(await run('return put("newer", "block", [7, 0, 0]).uid')).toBeGreaterThan(newest);

  if (process.platform === "linux") process.kill(childOf(process.pid, "simulation"), "SIGKILL");
  await session.step(tick + 595 - session.tick);
  expect([await ids(), takeLogs(session, "test:lab")]).toEqual([["old", "brief", "newer"], []]);
  await session.step(10);
  expect([await ids(), takeLogs(session, "test:lab")]).toEqual([
    ["old", "newer"],
    ["timer bell", "despawn 9"],
  ]);

  await rollback(undo);
  expect([await run(view), await ids()]).toEqual([[2, 2, 2, null, 3], ["new"]]);
  await director.walkTo([-12, 0, -12]);
  await session.close();
  expect((await replaySession(record, { workshop })).differences).toEqual([]);
});

test("--only takes back one mod, mends what the others had done with its entities, and replays exactly", async () => {
  const needs = '[needs]\n"test:lab" = "*"\n';
  const mine = `${needs}${ARCHETYPES}${PURSE}[[declares.archetype]]\nid = "copy"\nextends = "test:lab/archetype/block"\n`;
  const grants = [
    { mod: "test:lab", change_entities_of: ["test:bad"] },
    { mod: "test:bad", change_entities_of: ["test:lab"], environment: true },
  ];
  const mods = [
    jointMod("test:lab", LOG_EVENTS, GAMEMODE + ARCHETYPES + PURSE),
    jointMod("test:bad", LOG_EVENTS, mine),
  ];
  const options = { config: { grants }, record: join(folderWith(), "play.rec") };
  const { session, director, run, heard, snapshot, rollback, ids, workshop } = await savedLab(mods, options);
  const bad = (code: string) => run(code, "bad");
  const at = (x: number) => `Entity.find({ near: [${x}, 5, 0], within: 0.5 })[0]`;
  const BANK = '"test:lab/component/purse"';
  await run('put("post", "block", [0, 5, 0]).set("purse", { coins: 3 }); player.set("purse", { coins: 7 })');
  await bad(`state.n = 1; storage.set("a", 1); put("kept", "block", [3, 5, 0]); put("lost", "copy", [6, 5, 0])`);
  await bad(`${at(0)}.data.seen = 1; player.set("purse", { gems: 1 }); environment.set({ sky: "#111111" })`);
  await bad(
    'joints.add("old", { kind: "rope", a: put("lamp", "crate", [3, 3, 0]), b: $("kept") }); player.showHud("h", { items: [{ text: "old" }] })',
  );
  const to = await snapshot();

  await bad(
    'state.n = 2; storage.set("b", 2); $("lost").despawn(); put("new", "copy", [9, 5, 0]); joints.remove("old")',
  );
  await bad(
    `for (const each of [player, ${at(0)}]) each.set(${BANK}, { coins: 0 }); player.set("purse", { gems: 9 }); timers.after("t", 1)`,
  );
  await bad(
    `${at(0)}.data.seen = 2; ${at(0)}.light = { kind: "point" }; environment.set({ sky: "#222222" }); player.hide("h")`,
  );
  await run(`state.n = 2; player.set("purse", { gems: 5 }); environment.set({ ambient: 0.5 }); ${at(3)}.data.mark = 1`);
  await run(`put("flag", "ghost", [0, 0, 0]).attach(${at(9)}, { offset: [0, 2, 0] }); player.sit(${at(9)}, [0, 1, 0])`);
  await run(
    `joints.add("gone", { kind: "rope", a: put("c1", "crate", [9, 3, 0]), b: ${at(9)} }); player.camera = { mode: "follow", target: ${at(9)} }`,
  );
  await run(
    `joints.add("stays", { kind: "rope", a: put("c2", "crate", [3, 5, 2]), b: ${at(3)} }); put("dog", "ghost", [30, 0, 0]).navigateTo(${at(9)})`,
  );
  await bad('$("kept").position = [3, 5.2, 0]');
  const { undo } = await rollback(to, "test:bad");

  expect((await heard("test:lab")).sort()).toEqual(["arrive no-path", "despawn 9", "spawn 6 test:bad"]);
  expect(await ids()).toEqual(["post", "kept", "lost", "lamp", "flag", "c1", "c2", "dog"]);
  expect(
    await bad(`return [state.n, storage.keys(), $("kept").position, ${at(0)}.data.seen, player.get("purse").gems]`),
  ).toEqual([1, ["a"], [3, 5, 0], 1, 1]);
  expect(
    await run(
      `return [state.n, player.get("purse"), $("post").get("purse").coins, ${at(3)}.data.mark, $("flag").attachedTo]`,
    ),
  ).toEqual([2, { coins: 7, gems: 5 }, 3, 1, null]);
  expect(director).toMatchObject({
    seat: null,
    camera: { mode: expect.not.stringMatching("follow") },
    environment: { sky: "#111111", ambient: 0.5 },
  });
  expect([director.viewText("h"), director.entity("post").light]).toEqual(["old", undefined]);
  await session.step(90);
  expect(takeLogs(session)).toEqual([]);
  const hanging = (await session.entities()).filter(
    ({ archetype, position }) => archetype.endsWith("crate") && position[1] > 2,
  );
  expect(hanging.map(({ id }) => id)).toEqual(["lamp", "c2"]);

  await rollback(undo, "test:bad");
  expect(await bad(`return [state.n, $("new") != null, $("lost") != null, player.get("purse").gems]`)).toEqual([
    2,
    true,
    false,
    9,
  ]);
  await expect(rollback(to, "test:bod")).rejects.toThrow(/no mod "test:bod"; did you mean "test:bad"/);
  await session.command("disable test:bad");
  await rollback(to, "test:bad");
  await session.step(60);
  await session.close();
  expect(await replaySession(options.record, { workshop })).toMatchObject({ ticks: session.tick, differences: [] });
});

test("a mod that goes back alone learns who and what came and went, and gets one reply to each request", async () => {
  const asks = `${LOG_EVENTS}
    export function on_reply({ name, error }) { console.log("reply", name, error); }
    export function on_signal({ name, reply }) { console.log("asked", name); reply(1); }`;
  const mods = [jointMod("test:lab", asks), jointMod("test:other", asks, '[needs]\n"test:lab" = "*"')];
  const { session, run, snapshot, rollback } = await savedLab(mods);
  const ada = await session.join("ada");
  await run('put("a", "test:lab/archetype/block", [1, 0, 0])', "other");
  await session.step(MINUTE - 1 - session.tick);
  await run('mods.request("test:other", "early")');
  expect(session.tick).toBe(MINUTE);
  await snapshot();
  await session.step(3);
  await ada.leave();
  await session.join("bob");
  await run('$("a").despawn(); put("b", "test:lab/archetype/block", [2, 0, 0])', "other");
  await run('mods.request("test:lab", "late")', "other");
  await rollback(MINUTE, "test:lab");
  await session.step(3);
  expect(takeLogs(session, "test:lab").sort()).toEqual([
    "asked late",
    "despawn 1",
    "join bob",
    "leave ada",
    "reply early failed",
    "spawn 2 test:other",
  ]);
});

test("a world's levels go back with its mod, and another mod takes back its share in unloaded ones", async () => {
  const levels = [
    room("West", [0, 0], [thing("a", "Chest", [4, 4])]),
    room("East", [300, 0], [thing("b", "Chest", [4, 4])]),
  ];
  const files = { "land.ldtk": worldFile(levels), "stone.png": "" };
  const hooks = "export function on_level({ id, edge }) { console.log(id, edge); }";
  const world = `${GAMEMODE}${box("chest", [1, 1, 1])}${worldToml('kinds = { Chest = "chest" }')}`;
  const mods = [jointMod("test:lab", hooks, world, files), jointMod("test:other", hooks, '[needs]\n"test:lab" = "*"')];
  const { session, director, run, heard, snapshot, rollback, ids } = await savedLab(mods, { map: "land" });
  const chest = 'Entity.find("test:lab/archetype/chest")[0]';
  async function goTo(x: number, id: string) {
    await director.teleport([x, 0, 2]);
    await session.stepUntil(async () => `${await ids()}` === id, { every: 60 });
  }
  await goTo(2, "west/a");
  await run(`${chest}.data.gold = 1`);
  await run(`${chest}.data.mark = 1`, "other");
  await goTo(302, "east/b");
  const to = await snapshot();
  await goTo(2, "west/a");
  await run(`${chest}.data.gold = 2`);
  await run(`${chest}.data.mark = 2`, "other");
  await goTo(302, "east/b");
  await rollback(to, "test:other");
  await goTo(2, "west/a");
  expect([await run(`return ${chest}.data.gold`), await run(`return ${chest}.data.mark`, "other")]).toEqual([2, 1]);

  await rollback(to, "test:lab");
  await goTo(2, "west/a");
  expect((await heard("test:other")).sort()).toEqual(["east loaded", "east unloaded", "west loaded", "west unloaded"]);
  expect(await run(`return ${chest}.data.gold`)).toBe(1);
});

test("a rollback to data that a mod cannot start from changes nothing", async () => {
  const save = join(folderWith(), "world.db");
  const shop = (version: string, body: string) => ({
    ...mod("a:shop", "", script(`export function on_start({ previousVersion }) { ${body} }`)),
    "a/shop/mod.toml": `[mod]\nversion = "${version}"`,
  });
  await (await sessionOf(shop("1.0.0", "state.n = 1"), { save })).close();
  await (await sessionOf(shop("2.0.0", "state.n = 2"), { save })).close();
  const workshop = workshopWith(
    shop("3.0.0", 'if (previousVersion === "1.0.0") throw new Error("too old"); state.n++'),
  );
  const record = join(folderWith(), "play.rec");
  const session = await sessionOf([], { workshop, save, record });
  const before = await operateOn(save, "inspect");
  await expect(operateOn(save, "rollback", { to: 0 })).rejects.toThrow(
    /Nothing was rolled back, because a:shop .*too old.*Disable a:shop first/,
  );
  expect(await operateOn(save, "inspect")).toEqual(before);
  await session.step(60);
  expect(session.mods).toContainEqual({ id: "a:shop", status: "running" });
  await session.close();
  expect(await replaySession(record, { workshop })).toMatchObject({ ticks: session.tick, differences: [] });
});

test("--only takes back a removal unless the component has been set since, and its undo removes it again", async () => {
  const mods = [jointMod("test:lab", "", ARCHETYPES + PURSE), jointMod("test:bad", "", '[needs]\n"test:lab" = "*"')];
  const { session, run, snapshot, rollback } = await savedLab(mods);
  await run('for (const id of "abc") put(id, "block", [0, 0, 0]).set("purse", { coins: 3 })');
  const to = await snapshot();
  await run('$("c").remove("purse")');
  await run(
    'for (const each of Entity.find("test:lab/archetype/block")) each.remove("test:lab/component/purse")',
    "bad",
  );
  await run('$("b").set("purse", { coins: 1 })');
  const coins = () => run('return [..."abc"].map((id) => $(id).get("purse")?.coins)');
  expect(await session.command(`rollback ${to + 2} --only test:bad`)).toContain("earlier than you asked for");
  expect(await coins()).toEqual([3, 1, null]);
  await expect(rollback("undo", "test:lab")).rejects.toThrow("the last rollback was of test:bad");
  await rollback("undo");
  expect(await coins()).toEqual([null, 1, null]);
});

test("the save is untouched until the world has started on a rollback and its snapshot is taken", async () => {
  const { session, run, save } = await savedLab([jointMod("test:lab", "")]);
  await run("state.n = 1");
  await session.close();
  const store = new Store((await resolveRuntime()).node, save, () => {});
  onTestFinished(() => store.close());
  await store.begin();
  const contents = async () => [await store.snapshots(), await store.read()];
  const before = await contents();
  const restart = vi.fn(async () => {
    store.write([["mod", "test:new", Buffer.from("{}")]]);
    expect(await contents()).toEqual(before);
    return [];
  });
  vi.spyOn(store, "snapshotBeforeRollback").mockRejectedValue(new Error("the disk is full"));
  await expect(rollBackStore(store, { to: 0 }, restart)).rejects.toThrow("the disk is full");
  expect(restart).toHaveBeenLastCalledWith(before[1]);
});
