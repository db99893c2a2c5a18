import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { load } from "../../host/load/load.ts";
import { replay } from "../../host/server/recording/replay.ts";
import { HostSession } from "../../host/server/session.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const ZONE = box("zone", [4, 4, 4], "solid = false", "contact = true");

const zone = (word: string, manifest = "", more = "") =>
  mod(
    "a:zone",
    ZONE + manifest,
    script(`
      export function init() { Entity.spawn("zone", { position: [0, 1, 10] }).setId("z"); }
      export function on_start({ reason }) { state.starts = (state.starts ?? 0) + 1; console.log("${word}", reason, state.starts); ${more} }
      export function on_contact({ edge, target }) { console.log("${word}", edge, target); }`),
  );

test("session.reload() keeps entities, state and open touches, and a broken edit changes nothing", async () => {
  const workshop = workshopWith(zone("one"), mod("a:bare"));
  const session = await sessionOf([], { workshop, config: { limits: { call_ms: 50 } } });
  const ada = await session.join("ada");
  await ada.teleport([0, 0, 10]);
  await session.step(3);
  await session.reload();
  expect(takeLogs(session)).toEqual(["one new 1", "one started z", "one reload 2"]);

  const refusals = [
    [zone("two", "", "if ("), /error\[script-error\]/],
    [zone("two", "wrong = 1"), /no key "wrong"/],
    [
      zone("two", box("b", [1, 1, 1]), `Entity.spawn("b"); throw new Error("no");`),
      /Error: no \(at \S+\/a\/zone\/server.ts:3/,
    ],
    [zone("two", "", "new Array(2 ** 32 - 1).indexOf(1);"), /start-failed.*a:zone: it /],
  ];
  for (const [files, error] of refusals) {
    writeFiles(workshop, files);
    await expect(session.reload()).rejects.toThrow(error);
  }
  await session.step(1);
  // The last of them ended the process, and the old version was restored.
  expect(takeLogs(session)).toEqual(["one restore 3"]);

  writeFiles(workshop, zone("three", box("b", [1, 1, 1]), `Entity.ensure("b", "b", { position: [3, 1, 10] });`));
  const late = `export function init() { console.log("init"); } export function on_join({ player }) { console.log("join", player.name); }`;
  writeFiles(workshop, mod("a:bare", "", late));
  await session.reload();
  await session.step(3);
  expect(takeLogs(session)).toEqual(["init", "three reload 4", "join ada"]);
  expect(
    ada
      .entities()
      .flatMap(({ archetype, id }) => (archetype.startsWith("a:") ? id : []))
      .sort(),
  ).toEqual(["b", "z"]);
  await ada.teleport([0, 0, 0]);
  await session.step(3);
  expect(takeLogs(session)).toEqual(["three ended z"]);
});

test("a reset takes a mod's entities, state, timers and player settings, leaves its storage, and is replayed", async () => {
  const game = mod(
    "a:game",
    `[declares]\nroles = ["gamemode"]\n${box("thing", [1, 1, 1])}`,
    script(`
      export function init() {
        console.log("init", state.score ?? "no score", storage.get("best") ?? "no best");
        Entity.spawn("thing", { position: [5, 1, 5] }).setId("only");
      }
      export function on_join({ player }) {
        console.log("join", player.speed);
        if (storage.get("best")) return;
        state.score = 7; storage.set("best", 7); player.speed = 2; timers.after("late", 1);
      }
      export function on_timer() { console.log("timer"); }`),
  );
  const [workshop, record, logs] = [workshopWith(game), join(folderWith(), "run.rec"), []];
  const session = await HostSession.open({ workshop, record, onLog: ({ message }) => logs.push(message) });
  onTestFinished(() => session.close());
  const things = async () => (await session.request("entities")).filter(({ id }) => id === "only");
  session.join({ id: "id", name: "ada", send() {} });
  await session.step(5, true);
  const [before] = await things();

  writeFiles(workshop, { "a/game/server.ts": "throw 1" });
  const broken = await load({ workshop });
  for (const force of [false, true]) expect((await session.reload(broken, { force })).failures).toHaveLength(1);
  writeFiles(workshop, game);
  await session.reload(session.loaded, { reset: ["a:game"] });
  await session.step(90, true);
  expect(logs).toEqual(["init no score no best", "join 1", "init no score 7", "join 1"]);
  expect((await things()).map(({ uid }) => uid > before.uid)).toEqual([true]);

  await session.close();
  const replayed = await replay(record, { workshop });
  expect([replayed.differences, replayed.logs.map(({ message }) => message)]).toEqual([[], logs]);
});

test("a script alone restarts only its own mod, and a removed mod's entities come back with it", async () => {
  const other = mod("a:other", "", `export function on_start({ reason }) { console.log("other", reason); }`);
  const [workshop, logs] = [workshopWith(zone("one"), other), []];
  const session = await HostSession.open({ workshop, onLog: ({ message }) => logs.push(message) });
  onTestFinished(() => session.close());
  const reload = async () => session.reload(await load({ workshop }));
  logs.length = 0;
  writeFiles(workshop, zone("two"));
  expect(await reload()).toEqual({ edited: ["a:zone"], rebuilt: false, failures: [] });
  expect(logs).toEqual(["two reload 2"]);

  rmSync(join(workshop, "a/zone"), { recursive: true });
  expect(await reload()).toEqual({ edited: ["a:zone"], rebuilt: true, failures: [] });
  expect(await session.request("entityCount")).toBe(0);
  writeFiles(workshop, zone("three"));
  await reload();
  expect([await session.request("entityCount"), logs.at(-1)]).toEqual([1, "three reload 3"]);
});
