import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FLOOD_FLOOR } from "../../../host/sandbox/budgets/cpu-budget.ts";
import { HostSession } from "../../../host/server/session.ts";
import { replaySession } from "../../../host/testing/index.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { box, sessionOf, takeLogs } from "../../support/session.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";
import { addOn, DAMAGE, game, playerOf } from "./support.ts";

/** `Date` follows ticks, so a script can use up time only by working. */
const SPIN = "let sum = 0; const spin = (count) => { for (let at = 0; at < count; at++) sum += Math.sqrt(at); };";
const LIMITS = { call_ms: 60 };
const statuses = (session) =>
  Object.fromEntries(session.mods.filter(({ id }) => id.startsWith("t:")).map(({ id, status }) => [id, status]));

async function recorded(mods, limits = {}) {
  const [workshop, record] = [workshopWith(...mods), join(folderWith(), "session.rec")];
  const session = await sessionOf([], { workshop, record, config: { limits: { ...LIMITS, ...limits } } });
  async function expectExactReplay() {
    await session.close();
    expect((await replaySession(record, { workshop })).differences).toEqual([]);
  }
  return { session, run: await playerOf(session), expectExactReplay };
}

test("a hook that loops is passed over, restarted after the proposer's call, and in the end disabled", async () => {
  const more = 'export function on_start() { Entity.spawn("crate"); }';
  const { session, run, expectExactReplay } = await recorded([
    game("", box("crate", [1, 1, 1])),
    addOn("t:a", "event.data.amount = 0; for (;;);", { more, manifest: box("crate", [1, 1, 1]) }),
    addOn("t:b", "event.data.amount += 1"),
  ]);
  const code =
    'const { uid } = Entity.spawn("crate").setId("c" + (state.n = (state.n ?? 0) + 1)); return [hit(1), hit(2)].map((each) => each.data.amount).concat(uid)';
  for (let round = 0; round < 20 && statuses(session)["t:a"] === "running"; round++) {
    const [first, second, uid] = await run(code);
    expect([first, second]).toEqual([2, 3]);
    expect(await run('return Entity.byId("c" + state.n).uid')).toBe(uid);
  }
  expect(statuses(session)).toEqual({ "t:game": "running", "t:a": "disabled", "t:b": "running" });
  expect(session.logs.filter(({ mod }) => mod !== "t:a")).toEqual([]);
  expect(takeLogs(session)).toContainEqual(
    expect.stringMatching(/ran for more than 60 ms in on_before .*server\.ts.*passed over/),
  );
  await expectExactReplay();
});

test("a required hook that throws or overruns denies, until its mod is disabled", async () => {
  const before =
    'if (event.data.amount === 1) throw new Error("oops"); if (event.data.amount === 2) for (const all = [];;) all.push(new Array(1e5).fill(0.5));';
  const { session, run, expectExactReplay } = await recorded(
    [game(), addOn("t:a", before, { keys: "required = true" })],
    { heap_mb: 32 },
  );
  expect(await run("return [hit(1), hit(0), hit(2), hit(0)].map((each) => each.reason)")).toEqual([
    "t:a could not check this, so it was refused.",
    null,
    "t:a could not check this, so it was refused.",
    "t:a could not check this, so it was refused.",
  ]);
  expect(await run("return hit(0).allowed")).toBe(true);
  await session.stepUntil(async () => (await run("return hit(2).allowed")) === true, { within: 20 });
  expect(statuses(session)).toEqual({ "t:game": "running", "t:a": "disabled" });
  await expectExactReplay();
});

test("slow hooks use none of the proposer's time, and are the ones that pay", async () => {
  const slow = (id: string) => addOn(id, "spin(3e6); event.data.amount++", { more: SPIN });
  const ticking =
    "export function on_tick() { let total = 0; for (let at = 0; at < 30; at++) total += hit(0).data.amount; state.total = total; }";
  const { session, expectExactReplay } = await recorded([game(ticking), slow("t:a"), slow("t:b")], {
    burst_ms: 200,
    cpu_ms: 2,
  });
  await session.stepUntil(() => statuses(session)["t:a"] === "disabled" && statuses(session)["t:b"] === "disabled", {
    within: 600,
  });
  expect(session.logs.filter(({ mod }) => mod === "t:game")).toEqual([]);
  expect(statuses(session)["t:game"]).toBe("running");
  await expectExactReplay();
});

test("a mod that proposes in a flood is named, and the hook goes on serving other mods", async () => {
  const flood = `export function on_tick() { for (let at = 0; at < 2000; at++) events.propose("${DAMAGE}", { amount: 1 }); }`;
  const { session, run, expectExactReplay } = await recorded(
    [
      game(),
      addOn("t:armour", "event.data.amount /= 2", { more: "export function on_after() {}" }),
      addOn("t:flood", "", { more: flood, event: "interact" }),
    ],
    { call_ms: 250, burst_ms: 200, "t:flood": { cpu_ms: 100, call_ms: 2000 } },
  );
  await session.step(60);
  expect(await run("return hit(10).data.amount")).toBe(5);
  expect(session.logs.filter(({ mod }) => mod !== "t:flood")).toEqual([]);
  expect(takeLogs(session)).toContainEqual(
    expect.stringContaining("floods t:armour with more events than its on_before can take"),
  );
  expect(statuses(session)["t:armour"]).toBe("running");
  await expectExactReplay();
});

test("a replay is exact when a proposer's call is cut off after hooks have seen its events", async () => {
  const counting = addOn("t:a", "event.data.amount = ++seen + Math.random()", { more: "let seen = 0;" });
  const { session, run, expectExactReplay } = await recorded([game(), counting]);
  await run("for (;;) hit(0)");
  expect(await run("return state.seen = hit(0).data.amount")).toBeGreaterThan(2);
  expect(takeLogs(session, "t:a")).toEqual([]);
  await expectExactReplay();
});

test.each([1, 50])(
  "the mod whose hook hangs the simulation at proposal %i is the one that is disabled",
  async (count) => {
    const hanging = addOn("t:a", "if (event.data.amount === 1) new Array(2 ** 32 - 1).indexOf(1)");
    const session = await sessionOf([game(), hanging], { config: { limits: LIMITS } });
    const run = await playerOf(session);
    expect(await run(`for (let left = ${count}; left > 1; left--) hit(left); return hit(1).allowed`)).toBe(true);
    expect(statuses(session)).toEqual({ "t:game": "running", "t:a": "disabled" });
  },
);

test("several mods that each propose a little too much get a quick hook no strike", async () => {
  const code = `import { events } from "modyard/sdk";
    export function on_tick() { for (let at = 0; at < 40; at++) events.propose("${DAMAGE}", { amount: 1 }); }`;
  const proposers = Array.from({ length: 8 }, (_, at) => mod(`t:p${at}`, '[needs]\n"t:game" = "*"', code));
  const config = { limits: { "t:armour": { cpu_ms: 3, burst_ms: 200 } } };
  const session = await sessionOf([game(), addOn("t:armour", "event.data.amount /= 2"), ...proposers], { config });
  await session.step(240);
  expect(session.logs.filter(({ level }) => level === "error")).toEqual([]);
  expect((await session.hooks())[0].failed).toBeGreaterThan(0);
});

test("a quick hook gets no strike from many mods that each propose too little to be throttled", async () => {
  const code = `import { events } from "modyard/sdk";
    export function on_tick() { for (let at = 0; at < ${FLOOD_FLOOR}; at++) events.propose("${DAMAGE}", { amount: 1 }); }`;
  const proposers = Array.from({ length: 8 }, (_, at) => mod(`t:p${at}`, '[needs]\n"t:game" = "*"', code));
  const config = { limits: { "t:armour": { cpu_ms: 1, burst_ms: 20 } } };
  const begin = await simulationsOf([game(), addOn("t:armour", "event.data.amount /= 2"), ...proposers], config);
  const { step, logs } = begin({ clock: (subject) => (subject === "t:armour hook" ? FLOOD_FLOOR * 0.2 : 0) });
  step(60);
  expect(logs.filter(({ level }) => level === "error")).toEqual([]);
});

test.each([
  [
    "answers at great length",
    "JSON.stringify = () => BIG; event.data.amount = 1",
    `const BIG = '[["decided",{"tags":[' + "{},".repeat(80000) + "{}]},null]]";`,
  ],
  ["is slow, and listens too", "spin(4e5)", `${SPIN} export function on_after() {}`],
  [
    "pads the data, and listens too",
    "event.data.tags = PAD",
    'const PAD = ["x".repeat(8000)]; export function on_after() {}',
  ],
])("the proposer is not named for a hook that %s", async (_, before, more) => {
  const ticking = "export function on_tick() { for (let at = 0; at < 10; at++) hit(0, { tags: [] }); }";
  const session = await sessionOf([game(ticking), addOn("t:a", before, { more })], {
    config: { limits: { burst_ms: 300 } },
  });
  await session.step(120);
  expect([takeLogs(session, "t:game"), statuses(session)["t:game"]]).toEqual([[], "running"]);
});

test("a denied player does not enter when the world is rebuilt before their leave arrives", async () => {
  const workshop = workshopWith(
    game("export function on_join() { console.log('joined'); }"),
    addOn("t:a", "event.deny()", { event: "join" }),
  );
  const logs = [];
  const config = { grants: [{ mod: "t:a", moderate: true }] };
  const host = await HostSession.open({ workshop, config, onLog: ({ message }) => logs.push(message) });
  onTestFinished(() => host.close());
  const seat = host.join({ id: "eve", name: "eve", send: () => true, refuse: () => host.leave(seat) });
  await host.step(1, true);
  await host.reload(await host.load(), { force: true });
  await host.step(3, true);
  expect(logs).toEqual([expect.stringContaining("eve is disconnected")]);
});
