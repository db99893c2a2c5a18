import { expect, test } from "vitest";
import { box, script, sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { disabledIn, logsOf, simulationsOf } from "./support.ts";

const ZONE = box("zone", [400, 4, 400], "solid = false", "contact = true");
const PEBBLE = box("pebble", [0.2, 0.2, 0.2]);
/** For a script: some tenths of a millisecond. */
const WORK =
  "function work() { let sum = 0; for (let at = 0; at < 1e5; at++) sum += Math.sqrt(at); globalThis.sum = sum; }";
const TALLY = `
  function tally(key, opens) {
    state.open ??= {};
    if (opens === (state.open[key] === 1)) console.log("unbalanced");
    if (opens) state.open[key] = 1; else delete state.open[key];
    state.heard = (state.heard ?? 0) + 1;
  }`;

test("floods that overrun a call are shed and put down to their cause, and every request still gets its one reply", async () => {
  const session = await sessionOf(
    [
      mod(
        "t:victim",
        "",
        script(
          `${WORK} export function on_signal({ name }) { work(); if (name === "hello") console.log(name); return 1; }`,
        ),
      ),
      mod(
        "t:flooder",
        "",
        script(`
        const open = new Set();
        export function on_tick({ tick }) {
          if (tick <= 10) for (let at = 0; at < 1000; at++) open.add(mods.request("t:victim", "spam"));
          if (tick === 15) console.log("unanswered", open.size);
        }
        export function on_reply({ request }) { if (!open.delete(request)) console.log("twice"); }`),
      ),
      mod(
        "t:polite",
        "",
        script(
          'export function on_tick({ tick }) { if (tick <= 10) signals.send("hello", null, { to: "t:victim" }); }',
        ),
      ),
      mod(
        "t:brittle",
        "",
        script(
          "export function on_signal({ data }) { while (data === 50); state.heard = (state.heard ?? 0) + 1; if (data === 99) console.log(state.heard); }",
        ),
      ),
      mod(
        "t:batch",
        "",
        script(
          'export function init() { for (let at = 0; at < 100; at++) signals.send("n", at, { to: "t:brittle" }); }',
        ),
      ),
    ],
    { config: { limits: { "t:victim": { call_ms: 50 }, "t:brittle": { call_ms: 40 } } } },
  );
  await session.step(15);
  expect(logsOf(session, "t:victim")).toEqual(Array(10).fill("hello"));
  expect(logsOf(session, "t:flooder")).toEqual([expect.stringMatching(/^floods t:victim/), "unanswered 0"]);
  // One event that loops is no flood, however many come with it.
  expect(logsOf(session, "t:brittle")).toEqual([expect.stringMatching(/in on_signal.*undone/), "99"]);
  expect([...logsOf(session, "t:polite"), ...logsOf(session, "t:batch"), ...disabledIn(session)]).toEqual([]);
});

test("touches and spawns are shed in pairs, and those that all end at once are put off instead of striking their receiver", async () => {
  const victim = `${WORK} ${TALLY}
    export function init() { Entity.spawn("zone"); }
    export function on_contact({ other, edge }) {
      if (other.kind !== "entity") return;
      if (edge === "ended") work();
      tally("touch " + other.entity.uid, edge === "started");
    }
    export function on_spawn({ entity }) { tally(entity.uid, true); }
    export function on_despawn({ entity }) { work(); tally(entity.uid, false); }`;
  const flooder = `export function on_tick({ tick }) {
      if (tick <= 4) for (let at = 0; at < 100; at++) Entity.spawn("t:victim/archetype/pebble", { position: [at / 2, 0, tick] });
      if (tick === 8) for (const pebble of Entity.find({ archetype: "t:victim/archetype/pebble" })) pebble.despawn();
    }`;
  const start = await simulationsOf(
    [mod("t:victim", ZONE + PEBBLE, script(victim)), mod("t:flooder", '[needs]\n"t:victim" = "*"', script(flooder))],
    { limits: { "t:victim": { call_ms: 40 }, "t:flooder": { touches_per_tick: 50 } } },
  );
  const { host, step, logsOf } = start();
  const { inbox, memory } = host.named("t:victim");
  step(9);
  for (let tick = 0; tick < 1000 && inbox.queued.length > 0; tick++) step();
  const { open, heard } = JSON.parse(memory.state);
  expect([open, inbox.open.size, logsOf("t:victim")]).toEqual([{}, 0, []]);
  expect(heard).toBe(2 * 4 * (100 + 50));
  expect(logsOf("t:flooder")).toEqual([expect.stringMatching(/^floods t:victim/)]);
});

test("a steady flood is throttled before its receiver's bucket runs dry, and let through again once it is harmless", async () => {
  const start = await simulationsOf([
    mod(
      "t:victim",
      "",
      script(
        "let at = -1, count; export function on_signal() { if (at !== Date.now()) count = 0; at = Date.now(); state.heard = ++count; }",
      ),
    ),
    mod("t:flooder", "", script('export function on_tick() { for (let at = 0; at < 50; at++) signals.send("spam"); }')),
  ]);
  let each = 1;
  let heard = () => 0;
  const { host, step, logsOf } = start({ clock: (subject) => (subject === "t:victim" ? heard() * each : 0) });
  heard = () => JSON.parse(host.named("t:victim").memory.state).heard ?? 0;
  step(200);
  expect([heard(), logsOf("t:victim")]).toEqual([4, []]);
  each = 0;
  step(700);
  expect(heard()).toBe(50);
});

test("events that wait across a restore are still put down to the mod that caused them", async () => {
  const spawner = 'export function on_tick({ tick }) { if (tick === 1) Entity.spawn("t:victim/archetype/pebble"); }';
  const start = await simulationsOf([
    mod("t:victim", PEBBLE, "export function on_spawn() {}"),
    mod("t:flooder", '[needs]\n"t:victim" = "*"', script(spawner)),
  ]);
  const { simulation, step, records } = start();
  step();
  simulation.checkpoint();

  const { host } = start({ records: records() });
  expect(host.named("t:victim").inbox.queued).toEqual([
    { event: ["spawn", 1, "t:flooder"], cause: host.named("t:flooder").index },
  ]);
});
