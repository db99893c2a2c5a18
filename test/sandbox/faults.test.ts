import { expect, test } from "vitest";
import { timeoutAfterStall, wasStalled } from "../../host/sandbox/call-mod.ts";
import { box, script, sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { disabledIn, logsOf, simulationsOf } from "./support.ts";

const THING = box("thing", [1, 1, 1]);
const LISTENER = mod("t:listener", "", script("export function on_signal({ name }) { console.log(name); }"));

test("a throw ends one event and keeps what it wrote, and an overrun undoes the whole call and repeats the rest", async () => {
  const work = (failure) => `
    export function init() { Entity.spawn("thing").setId("old"); for (const name of ["a", "bad", "c"]) timers.after(name, 0); }
    export function on_start({ reason }) { console.log(reason); }
    export function on_timer({ name }) {
      if (name === "report") {
        const ids = Entity.find({ archetype: "thing" }).map((entity) => entity.id);
        const left = ["a", "bad", "c"].filter((each) => timers.remaining("later " + each));
        console.log(ids.join(), state.seen, storage.keys().join(), left.join(), Entity.byId("old").position[0], Entity.byId("old").data.seen);
        return;
      }
      const old = Entity.byId("old");
      old.position = [old.position[0] + 1, 0, 0];
      old.data.seen = (old.data.seen ?? "") + name;
      Entity.spawn("thing").setId(name);
      state.seen = (state.seen ?? "") + name;
      storage.set(name, 1);
      timers.after("later " + name, 100);
      timers.after("report", 0);
      signals.send(name + " " + ${JSON.stringify(failure.slice(0, 5))});
      if (name === "bad") { ${failure} }
    }`;
  const session = await sessionOf(
    [
      mod("t:throws", THING, script(work('throw new Error("oops");'))),
      mod("t:loops", THING, script(work("while (true);"))),
      mod("t:asks", THING, script(work("for (;;) raycast([0, 1, 0], [0, -1, 0]);"))),
      mod("t:hoards", THING, script(work("const all = []; for (;;) all.push(new Array(1e4).fill(1.5));"))),
      LISTENER,
    ],
    { config: { limits: { call_ms: 30, "t:hoards": { call_ms: 5000, heap_mb: 8, entities: 10 } } } },
  );
  await session.step(3);
  const told = (id) => logsOf(session, id).filter((line) => line !== "restart");
  expect(told("t:throws")).toEqual([
    "new",
    expect.stringMatching(/oops \(at \S+\/t\/throws\/server.ts:\d+:\d+, in on_timer/),
    "old,a,bad,c abadc a,bad,c a,bad,c 3 abadc",
  ]);
  for (const [id, limit] of [
    ["t:loops", "call_ms"],
    ["t:asks", "call_ms"],
    ["t:hoards", "heap_mb"],
  ]) {
    expect(told(id)).toEqual([
      "new",
      expect.stringMatching(`in on_timer \\(at \\S+server.ts:\\d+:\\d+\\);.* raise ${limit} .*undone`),
      "old,a,c ac a,c a,c 2 ac",
    ]);
    expect(logsOf(session, id)).toContain("restart");
  }
  expect(logsOf(session, "t:listener").filter((name) => name.startsWith("bad"))).toEqual(["bad throw"]);
  expect(logsOf(session, "t:listener")).toHaveLength(9);
  expect(disabledIn(session)).toEqual([]);
});

test("a mod that keeps overrunning is disabled and its entities leave, while the others and the players go on", async () => {
  const spawns = 'export function init() { Entity.spawn("thing", { position: [0, 0, 9] }); }';
  const sick = {
    "t:loop": `${spawns} export function on_tick() { for (;;); }`,
    "t:promises": `${spawns} const again = () => { Promise.resolve().then(again); }; export function on_tick() { again(); }`,
    "t:regex": `${spawns} export function on_tick() { /(a+)+$/.test("a".repeat(64) + "b"); }`,
    "t:state": `${spawns} export function on_tick() { state.text = "x".repeat(1e6); }`,
    "t:load": "for (;;); export function on_tick() {}",
    "t:start": `${spawns} export function on_start() { for (;;); }`,
  };
  const session = await sessionOf(
    [
      ...Object.entries(sick).map(([id, code]) => mod(id, THING, script(code))),
      mod("t:deep", "", "const down = () => down() + 1; export function on_tick() { down(); }"),
      mod("t:well", THING, script(spawns)),
    ],
    { config: { limits: Object.fromEntries(Object.keys(sick).map((id) => [id, { call_ms: 10 }])) } },
  );
  const ada = await session.join("ada");
  await session.step(5);
  expect(disabledIn(session).sort()).toEqual(Object.keys(sick).sort());
  for (const id of Object.keys(sick)) expect(logsOf(session, id).at(-1)).toMatch(`${id} is disabled: `);
  expect(logsOf(session, "t:state")[0]).toMatch(/raise state_kb/);
  const things = ada.entities().filter(({ archetype }) => archetype.endsWith("thing"));
  expect(things.map(({ archetype }) => archetype)).toEqual(["t:well/archetype/thing"]);
});

const COUNTER = mod(
  "t:a",
  THING,
  script(`
    export function init() { Entity.spawn("thing", { data: { kept: 7 } }).setId("one"); }
    export function on_start() { console.log(state.ticks ?? 0, Entity.byId("one").data.kept); }
    export function on_tick() { state.ticks = (state.ticks ?? 0) + 1; }`),
);

test("the bucket pays for bursts, steady overspending ends in strikes, and a disabled mod's data comes back with it", async () => {
  const start = await simulationsOf([COUNTER]);
  let cost = 0;
  const { host, step, logsOf, simulation, records } = start({ clock: (subject) => (subject === "t:a" ? cost : 0) });
  for (let round = 0; round < 5; round++) {
    cost = 200;
    step(9);
    cost = 0;
    step(240);
  }
  cost = 8;
  step(600);
  expect(logsOf("t:a")).toEqual(["0 7"]);
  cost = 20;
  step(600);
  expect(logsOf("t:a").slice(1)).toEqual([
    expect.stringMatching(/^is held back/),
    ...Array(3).fill(expect.stringMatching(/more than its 8 ms.*raise cpu_ms/)),
    expect.stringMatching(/^t:a is disabled/),
  ]);
  expect(simulation.entities()).toEqual([]);
  simulation.checkpoint();
  const { ticks } = JSON.parse(host.named("t:a").memory.state);
  expect(start({ records: records() }).logsOf("t:a")).toEqual([`${ticks} 7`]);
});

test("a call that is cut off while its thread hardly ran is tried again, and earns no strike", async () => {
  const start = await simulationsOf([COUNTER]);
  const { host, step, logsOf } = start({ clock: () => 1 });
  const counter = host.named("t:a");
  for (let stall = 0; stall < 5; stall++) {
    counter.isolate.call = () => ({ kind: "cut", event: 0, limit: "time" });
    step();
  }
  expect(logsOf("t:a")).toEqual(["0 7", "0 7", "1 7", "2 7", "3 7", "4 7"]);
  expect([counter.running, counter.memory.state]).toEqual([true, '{"ticks":5}']);
});

test("on a machine that is steadily busy, the second try at an endless loop has time enough to convict it", () => {
  const cutAfter = (ms: number) => ({ outcome: { kind: "cut", event: 0, limit: "time" }, ms });
  for (const share of [0.7, 0.3, 0.1]) {
    expect(wasStalled(cutAfter(250 * share), 250, 0)).toBe(true);
    expect(wasStalled(cutAfter(timeoutAfterStall(cutAfter(250 * share), 250, 250) * share), 250, 1)).toBe(false);
  }
  expect(timeoutAfterStall(cutAfter(0), 250, 250), "after a total stall, it is still bounded").toBe(4000);
});
