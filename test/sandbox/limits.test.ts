import { expect, test } from "vitest";
import { MAX_CHANGED_PARTS } from "../../host/sandbox/commands/entity-commands.ts";
import { glbOf } from "../support/glb.ts";
import { box, script, sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { disabledIn, FORGE, logsOf, simulationsOf } from "./support.ts";

const LIMITS = {
  ...{ entities: 5, state_kb: 1, data_kb: 1, total_data_kb: 2, storage_kb: 1, timers: 4 },
  ...{ signals_per_tick: 3, log_lines_per_second: 10, colliders: 2 },
};
const THING = box("thing", [1, 1, 1]);

test("each limit stops a script at its number and names its key, and holds for one that goes around the SDK", async () => {
  const until = (work) =>
    script(`export function init() { for (let at = 0; at < 99; at++) { state.got = at; ${work} } }
    export function on_start() { console.log("got", state.got); }`);
  const honest = {
    entities: [until('Entity.spawn("thing", { position: [at * 3, 0, 0] });'), 5],
    storage_kb: [until('storage.set("k" + at, "x".repeat(300));'), 2],
    timers: [until('timers.after("t" + at, 99);'), 4],
    signals_per_tick: [until('signals.send("s", null, { to: "t:nobody" });'), 3],
  };
  const forger = `${FORGE}
    const many = (each) => Array.from({ length: 20 }, (_, at) => each(at));
    const text = (length) => stringify({ text: "x".repeat(length) });
    export function init() { for (let at = 0; at < 5; at++) Entity.spawn("thing", { position: [at * 3, 9, 0] }); }
    export function on_tick({ tick }) {
      const things = Entity.find({ archetype: "thing" });
      if (tick === 1) forge([
        ...many((at) => ["spawn", 5 + at, 0]),
        ["state", text(2000)],
        ["data", things[0].uid, text(2000)],
        ...things.slice(1).map(({ uid }) => ["data", uid, text(900)]),
        ...many((at) => ["store", "k" + at, text(300)]),
        ...many((at) => ["timer", "t" + at, 9999, false, null]),
        ...many(() => ["signal", "t:listener", "forged", null]),
      ]);
      if (tick === 2) for (;;);
      if (tick === 3) console.log(things.length, state.text, things.filter(({ data }) => data.text).length, storage.keys().length, many((at) => timers.remaining("t" + at)).filter(Boolean).length);
    }`;
  const session = await sessionOf(
    [
      ...Object.entries(honest).map(([key, [code]]) => mod(`t:${key}`, THING, code)),
      mod("t:data_kb", THING, script('export function init() { Entity.spawn("thing").data.text = "x".repeat(2000); }')),
      mod(
        "t:total_data_kb",
        THING,
        script('export function init() { for (const _ of "abc") Entity.spawn("thing").data.text = "x".repeat(900); }'),
      ),
      mod(
        "t:chatty",
        "",
        'export function on_tick() { for (let at = 0; at < 1e4; at++) console.log("\\x1b[2J\\n\\u202e" + "x".repeat(at ? 0 : 1e5)); }',
      ),
      mod("t:forger", THING, script(forger)),
      mod("t:listener", "", "export function on_signal({ name }) { console.log(name); }"),
    ],
    { config: { limits: { ...LIMITS, "t:forger": { call_ms: 20 } } } },
  );
  await session.step(6);
  for (const [key, [, got]] of Object.entries(honest)) expect(logsOf(session, `t:${key}`)).toContain(`got ${got}`);
  for (const key of [...Object.keys(honest), "data_kb", "total_data_kb"])
    expect(logsOf(session, `t:${key}`).join()).toContain(`raise ${key} under [limits]`);
  expect(logsOf(session, "t:entities").join()).toContain("raise colliders under [limits]");

  const chatter = logsOf(session, "t:chatty");
  expect(chatter.filter((line) => line.includes("raise log_lines_per_second"))).toHaveLength(1);
  expect(chatter.length).toBeLessThanOrEqual(52);
  expect(chatter[0].length).toBeLessThan(4100);
  expect(chatter).toContain("\\u001b[2J\\n\\u202e");

  expect(logsOf(session, "t:forger").at(-1)).toBe("5 undefined 2 2 4");
  expect(logsOf(session, "t:listener")).toEqual(["forged", "forged", "forged"]);
  expect(disabledIn(session).filter((id) => !id.includes("data_kb"))).toEqual([]);
});

test("what the host keeps or sends for a mod is bounded too: teleports, chatter, audiences, parts and waiting bodies", async () => {
  const code = `${FORGE}
    export function init() {
      Entity.spawn("model", { position: [0, 0, 50] }).setId("model");
      for (let at = 0; at < 65; at++) Entity.spawn("crate", { position: [0.5, 50.5, 0.5], velocity: [0, 0, at === 64 ? 7 : 0] }).setId("crate" + at);
    }
    export function on_start({ reason }) { if (reason === "restore") console.log(Entity.byId("crate64").velocity); }
    export function on_join({ player }) {
      for (let at = 0; at < 1000; at++) { player.teleport([at / 100, 0, 0]); player.say("hello"); }
    }
    export function on_tick({ tick }) {
      const model = Entity.byId("model");
      if (tick === 2) forge([["field", model.uid, "audience", ["ada", "nobody"]], ["part", model.uid, 0, "label", "a"], ["part", model.uid, 1, "label", "b"]]);
    }`;
  const manifest = `${box("crate", [1, 1, 1], 'body = "dynamic"')}[[declares.archetype]]\nid = "model"\nscene = "model.glb"\n`;
  const model = glbOf(["a", "b"].map((name) => ({ name, box: [1, 1, 1] })));
  const start = await simulationsOf([mod("t:a", manifest, script(code), { "model.glb": model })], {
    grants: [{ mod: "t:a", move_players: true }],
  });
  expect(start({ records: start().records() }).logsOf("t:a")).toContain("[0, 0, 7]");

  const { host, step, logsOf } = start();
  const { table, partCounts } = host.world;
  const notices = [];
  host.context.notifier.notify = (_, { type }) => notices.push(type);
  step(1, { kind: "join", peer: 0, id: "ada", name: "ada" });
  expect(notices).toEqual([...Array(300).fill("say"), "teleported"]);

  const { index, entities } = host.named("t:a");
  const [slot] = entities;
  partCounts.set(index, MAX_CHANGED_PARTS - 1);
  step();
  expect([table.read(slot).audience, table.parts[slot].size]).toEqual([["ada"], 1]);
  expect(logsOf("t:a").at(-1)).toMatch(/250000 changed parts/);
  host.world.despawn(slot, index);
  step(2);
  expect(partCounts.get(index)).toBe(MAX_CHANGED_PARTS - 1);
});
