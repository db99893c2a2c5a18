import * as fc from "fast-check";
import { expect, test } from "vitest";
import { renderProfile } from "../../../host/server/console/print-profile.ts";
import { box, script, sessionOf, takeLogs } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";
import { addOn, DAMAGE, game, playerOf } from "./support.ts";

const LOG_AFTER = "export function on_after(event) { console.log(JSON.stringify(event)); }";

test("an event that nobody hooks is allowed, and a wrong proposal throws at the author's line", async () => {
  const session = await sessionOf([game(), mod("t:other", '[[declares.event]]\nid = "boom"')]);
  const run = await playerOf(session);
  expect(await run("return hit(10)")).toEqual({ allowed: true, data: { amount: 10 }, deniedBy: null, reason: null });
  const wrong = {
    'events.propose("damge")': 'there is no event "damge"; did you mean "damage"?',
    'events.propose("t:other/event/boom")': 'add "t:other" to [needs] in mod.toml',
    'events.propose("damage", 10)': "an event's data must be an object such as { amount: 10 }, not 10",
    "hit(1, { player })": "an event's data.player is a Player, which JSON cannot hold",
    'hit(1, { text: "x".repeat(9000) })': "over its limit of 8 KB",
  };
  for (const [code, message] of Object.entries(wrong)) {
    await run(code);
    expect(takeLogs(session), code).toEqual([expect.stringContaining(message)]);
  }
});

test("hooks run by priority and then load order, see earlier changes, and stop at a denial", async () => {
  const session = await sessionOf([
    game(),
    addOn("t:a", "event.data.amount += 1", { more: LOG_AFTER }),
    addOn("t:b", 'event.data.amount *= 10; event.data.tags?.push("b")'),
    addOn("t:first", 'if (event.data.amount > 100) event.deny("too much"); else event.data.amount /= 2', {
      keys: "priority = 5",
    }),
  ]);
  const run = await playerOf(session);
  expect((await run("return hit(10, { tags: [] })")).data).toEqual({ amount: 60, tags: ["b"] });
  expect(await run("return hit(500)")).toEqual({
    allowed: false,
    data: { amount: 500 },
    deniedBy: "t:first",
    reason: "too much",
  });
  const common = { name: DAMAGE, by: "t:game" };
  expect(takeLogs(session).map((line) => JSON.parse(line))).toEqual([
    {
      ...common,
      changes: { amount: { from: 5, to: 6 } },
      allowed: true,
      data: { amount: 60, tags: ["b"] },
      deniedBy: null,
      reason: null,
    },
    { ...common, changes: {}, allowed: false, data: { amount: 500 }, deniedBy: "t:first", reason: "too much" },
  ]);
  const hooks = await session.hooks();
  expect(hooks).toEqual([
    { event: DAMAGE, mod: "t:first", calls: 2, denied: 1, changed: { amount: 1 }, failed: 0 },
    { event: DAMAGE, mod: "t:a", calls: 1, denied: 0, changed: { amount: 1 }, failed: 0 },
    { event: DAMAGE, mod: "t:b", calls: 1, denied: 0, changed: { amount: 1, tags: 1 }, failed: 0 },
  ]);
  expect(renderProfile({ ticks: [1], mods: [], hooks })).toContain(
    `${DAMAGE}: t:first denied 1, changed amount in 1 of 2`,
  );
  expect((await session.propose(DAMAGE, { amount: 2 })).data).toEqual({ amount: 20 });
  await expect(session.propose("damage")).rejects.toThrow(`must be one of "${DAMAGE}"`);
});

test("on_before can change nothing but the changeable fields of its event, and a hook that throws is passed over", async () => {
  const start = `let crate; export function on_start() {
    state.nested = { list: [1] }; storage.set("kept", 1);
    crate = Entity.spawn("crate", { data: { n: 1 } });
  }
  export function on_after() { console.log(JSON.stringify([state, crate.position, crate.yaw, crate.data, crate.label, storage.keys()])); }`;
  const scope = "event, crate, Entity, Player, state, storage, timers, signals, events, mods, say";
  const before = `event.data.amount = 99; return new Function("${scope}", event.data.code)(${scope})`;
  const session = await sessionOf([game(), addOn("t:a", before, { more: start, manifest: box("crate", [1, 1, 1]) })]);
  await session.join("ada");
  const writes = `crate.position = [1, 2, 3]; crate.yaw = 1; crate.scale = 2; crate.label = "x"; crate.data.n = 2; crate.despawn();
    crate.setId("x"); Entity.spawn("crate"); state.x = 1; Object.defineProperty(state, "y", { value: 1 }); Player.all()[0].speed = 2; state.nested.list.push(2); delete state.nested; storage.set("a", 1);
    timers.after("t", 1); signals.send("s"); mods.publish(1); say("hi"); Player.all()[0].color = "#fff"`;
  const wrong = {
    ...Object.fromEntries(writes.split(/;\s+/).map((code) => [code, "on_before can change nothing but its event"])),
    [`events.propose("${DAMAGE}")`]: "on_before cannot propose an event; do this in on_after",
    "event.data.code = 1": 'this event\'s "code" is not changeable; hooks may change only "amount", "tags"',
    "event.data.fixed.x = 1": 'this event\'s "fixed" is not changeable',
    'event.data.amount = "5"': 'data.amount is a number and must stay so, so it cannot become "5"',
    "event.data.amount = NaN": "data.amount is NaN, which JSON cannot hold",
    "event.data.tags = []": "data.tags is left out and must stay so",
    "delete event.data.amount": "a hook cannot remove data.amount",
    "return false": "returning false from on_before denies nothing",
    "event.deny(5)": "the reason must be a string",
    'Promise.reject(new Error("late"))': "late",
  };
  for (const [code, message] of Object.entries(wrong)) {
    const outcome = await session.propose(DAMAGE, { amount: 1, code, fixed: {} });
    expect([outcome.allowed, outcome.data.amount], code).toEqual([true, 1]);
    await session.step();
    const [error, after] = takeLogs(session);
    expect(error, code).toContain(message);
    expect(error).toMatch(/server\.ts:\d+:\d+.*in on_before/);
    expect(JSON.parse(after), code).toEqual([{ nested: { list: [1] } }, [0, 0, 0], 0, { n: 1 }, "", ["kept"]]);
  }
});

test("a hook sees the world as last committed, and draws new random numbers each time", async () => {
  const before = 'event.data.amount = Entity.find("t:game/archetype/crate").length + Math.random()';
  const session = await sessionOf([game("", box("crate", [1, 1, 1])), addOn("t:a", before)]);
  const run = await playerOf(session);
  const [first, second] = await run('Entity.spawn("crate"); return [hit(0), hit(0)].map((each) => each.data.amount)');
  expect([Math.floor(first), Math.floor(second), first === second]).toEqual([0, 0, false]);
  expect(Math.floor(await run("return hit(0).data.amount"))).toBe(1);
});

test("a dependent can propose the game's event, and a mod's own hooks do not run for its own proposals", async () => {
  const own = `export function on_before(event) { event.data.amount += 100; }
    export function on_after({ name, by, data }) { console.log(name, by, data.amount); }`;
  const more = `export function on_start() { console.log(events.propose("${DAMAGE}", { amount: 1 }).data.amount); }`;
  const session = await sessionOf([
    game(own, '[[hooks]]\nevent = "damage"\n'),
    addOn("t:a", "event.data.amount += 10", { more }),
  ]);
  const run = await playerOf(session);
  expect(await run("return hit(1).data.amount")).toBe(11);
  await session.step();
  expect(takeLogs(session)).toEqual(["101", "damage t:a 101"]);
});

test("nobody hears on_after of a call that is undone", async () => {
  const session = await sessionOf([game(), addOn("t:a", "", { more: LOG_AFTER })], {
    config: { limits: { state_kb: 1 } },
  });
  const run = await playerOf(session);
  await run('hit(1); state.big = "x".repeat(2000)');
  await session.step(2);
  expect(takeLogs(session)).toEqual([expect.stringContaining("That call was undone")]);
});

test("an on_after that is still queued comes after a restart from the save", async () => {
  const listener = mod("t:game", '[[declares.event]]\nid = "damage"\n[[hooks]]\nevent = "damage"', script(LOG_AFTER));
  const session = await sessionOf(listener);
  await session.propose(DAMAGE, { amount: 3 });
  await session.reload();
  await session.step();
  expect(takeLogs(session).map((line) => JSON.parse(line).data)).toEqual([{ amount: 3 }]);
});

test("a hook reads components as other mods last committed them, and cannot write them", async () => {
  const HEALTH = "t:game/component/health";
  const before = `const [crate] = Entity.find({ with: "${HEALTH}" });
    if (event.data.amount === 1) crate.set("${HEALTH}", { current: 0 });
    event.data.amount = crate.get("${HEALTH}").current;`;
  const more = `export function on_start() { Entity.spawn("crate").set("${HEALTH}", { current: 7 }); }`;
  const session = await sessionOf([
    game("", '[[declares.component]]\nid = "health"\nfields = { current = 9 }\nwrite = "dependents"\n'),
    addOn("t:a", before, { more, manifest: box("crate", [1, 1, 1]) }),
  ]);
  const run = await playerOf(session);
  expect(await run('Entity.find({ with: "health" })[0].set("health", { current: 3 }); return hit(0).data.amount')).toBe(
    7,
  );
  expect(await run("return [hit(1), hit(0)].map(({ data }) => data.amount)")).toEqual([1, 3]);
  expect(takeLogs(session)).toEqual([expect.stringContaining("on_before can change nothing but its event")]);
});

test("a hook can compare parts of its state and loop over a long list, and a required one is passed over before its start", async () => {
  const before = `let sum = 0; for (let at = 0; at < event.data.tags.length; at++) sum += event.data.tags[at];
    event.data.amount = sum + state.zones.indexOf(state.zones.find(({ r }) => r === 2));`;
  const more = "export function init() { state.zones = [{ r: 1 }, { r: 2 }]; }";
  const session = await sessionOf([
    game("export function init() { console.log(hit(1).allowed); }"),
    addOn("t:a", before, { more, keys: "required = true" }),
  ]);
  expect((await session.propose(DAMAGE, { amount: 0, tags: Array(3900).fill(1) })).data.amount).toBe(3901);
  expect(takeLogs(session)).toEqual(["true"]);
});

test("whatever a hook reports, the proposer gets its own data with at most a changeable field changed", async () => {
  const before = "const text = event.data.report; JSON.stringify = () => text; event.deny()";
  const session = await sessionOf([game(), addOn("t:a", before)]);
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant(JSON.parse('{"__proto__":{"amount":"x"}}')));
  const changes = fc.oneof(value, fc.dictionary(fc.constantFrom("amount", "fixed", "tags", "constructor"), value));
  const command = fc.oneof(
    fc.tuple(fc.constant("decided"), changes, fc.oneof(fc.constant(null), value)),
    fc.tuple(fc.constantFrom("log", "threw", "spawn", "state", "kick"), value, value),
  );
  const reports = fc.oneof(
    fc.string(),
    fc.oneof(value, fc.array(command, { maxLength: 3 })).map((each) => JSON.stringify(each)),
  );
  const holds = fc.asyncProperty(reports, async (report) => {
    const { data, reason } = await session.propose(DAMAGE, { amount: 1, fixed: 2, report });
    expect(data, report).toEqual({ amount: expect.any(Number), fixed: 2, report });
    expect(reason === null || typeof reason === "string").toBe(true);
  });
  await fc.assert(holds, { seed: 1, numRuns: 200 });
  expect(await session.entities()).toEqual([]);
});
