import { expect, test } from "vitest";
import { Flag } from "../../host/world/entity-table.ts";
import { gridGlb } from "../support/glb.ts";
import { box, script, sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { BUSY, simulationsOf, startModelled } from "./support.ts";

const CRATE = box("crate", [1, 1, 1], 'body = "dynamic"');
const MOVERS = `export function init() { for (let at = 0; at < 100; at++) Entity.spawn("post", { position: [at - 50, 0, at % 10 * 2] }); }
      export function on_tick({ tick }) { state.calls = (state.calls ?? 0) + 1; for (const post of Entity.find("post")) post.yaw = tick; }`;
const SMALL = { limits: { cpu_ms: 1 }, session: { tick_ms: 2 } };

/** It works for `ms` in each `on_tick` until a tick, and counts those and their `dt`. */
function worker(id: string, ms: number, until = Infinity, more = "", manifest = "") {
  const body = `${BUSY} export function on_tick({ tick, dt }) {
    if (tick < ${until}) busy(${ms});
    Object.assign(state, { tick, calls: (state.calls ?? 0) + 1, seconds: (state.seconds ?? 0) + dt });
  }`;
  return mod(id, manifest, script(body + more));
}

/** Its crates fall for as long as a test lasts, so they stay awake. */
function fountain(id: string, x: number) {
  const spawn = `Entity.spawn("crate", { position: [${x}, 9000, tick * 2] })`;
  return mod(id, CRATE, script(`export function on_tick({ tick }) { ${spawn}; }`));
}

test("mods that are each within their budget take turns when together they are too much, and a light one is left alone", async () => {
  const heavy = [1, 2, 3, 4, 5, 6].map((at) => worker(`t:m${at}`, 4 + at / 10, 400));
  const { step, logsOf, meanMs, stateOf } = startModelled(await simulationsOf([...heavy, worker("t:light", 1)]));
  step(399);
  expect(meanMs(300)).toBeLessThan(16);
  expect(meanMs(300)).toBeGreaterThan(11);
  expect(logsOf("")).toEqual([
    expect.stringMatching(/^The session is late.*held back: t:m6 \(4.6 ms\), t:m5 .*tick_ms/),
  ]);
  expect(logsOf("t:m1")).toEqual([expect.stringMatching(/^is held back.*need 4.1 ms a tick.*share of 2 ms/)]);
  expect([logsOf("t:light"), stateOf("t:light").calls]).toEqual([[], 399]);
  const { calls, seconds, tick } = stateOf("t:m1");
  expect(calls).toBeLessThan(260);
  expect(seconds).toBeCloseTo(tick / 60);

  step(60);
  const before = stateOf("t:m1").calls;
  step(60);
  expect(stateOf("t:m1").calls - before, "once there is time again").toBe(60);
});

test("a mod within its own cpu_ms is served before those that want more", async () => {
  const mods = [worker("t:fair", 7), worker("t:a", 12), worker("t:b", 12)];
  const { step, stateOf, logsOf } = startModelled(await simulationsOf(mods));
  step(600);
  expect([stateOf("t:fair").calls, logsOf("t:fair")]).toEqual([600, []]);
  expect(logsOf("t:a")).toEqual([expect.stringMatching(/^is held back/)]);
});

test("a small mod is left alone even among so many heavy ones that an equal share would be too little for it", async () => {
  const heavy = Array.from({ length: 20 }, (_, at) => worker(`t:m${at}`, 3));
  const { step, stateOf, logsOf, meanMs } = startModelled(await simulationsOf([...heavy, worker("t:small", 0.9)]));
  step(400);
  expect([stateOf("t:small").calls, logsOf("t:small")]).toEqual([400, []]);
  expect(meanMs(300)).toBeLessThan(16);
});

test("a host who raises cpu_ms has raised the session's budget too, and tick_ms outranks that", async () => {
  const logsWith = async (session) => {
    const started = startModelled(await simulationsOf([worker("t:a", 25)], { limits: { cpu_ms: 30 }, session }));
    started.step(120);
    return started.logsOf("t:a");
  };
  expect(await logsWith({})).toEqual([]);
  expect(await logsWith({ tick_ms: 20 })).toEqual([expect.stringMatching(/^is held back/)]);
});

test("a mod that is held back loses no timer and no event, and its journeys wait with it", async () => {
  const more = `
    export function init() {
      for (let at = 1; at <= 200; at++) timers.after("t" + at, at / 60);
      Entity.spawn("post").moveTo([1000, 0, 0], { speed: 6 });
    }
    export function on_timer({ name }) { (state.timers ??= []).push(name); }
    export function on_signal() { busy(0.27); state.heard = (state.heard ?? 0) + 1; }`;
  const sender = mod(
    "t:sender",
    "",
    script('export function on_tick() { for (let at = 0; at < 10; at++) signals.send("hello"); }'),
  );
  const mods = [
    worker("t:a", 5, Infinity, more, box("post", [1, 1, 1])),
    ...["t:b", "t:c", "t:d", "t:e"].map((id) => worker(id, 7)),
    sender,
  ];
  const { step, stateOf, logsOf, simulation } = startModelled(await simulationsOf(mods));
  step(330);
  expect(logsOf("t:sender")).toEqual([]);
  const { timers, heard, calls } = stateOf("t:a");
  expect(calls).toBeLessThan(200);
  expect(timers).toEqual(Array.from({ length: 200 }, (_, at) => `t${at + 1}`));
  expect(heard).toBe(3290);
  expect(simulation.entities()[0].position[0]).toBeCloseTo(calls / 10);
});

test("two fountains of bodies are both named, frozen and refused, and thaw with their velocity when there is time", async () => {
  const few = mod(
    "t:few",
    CRATE,
    script('export function init() { Entity.spawn("crate", { position: [-50, 9000, 0] }); }'),
  );
  const start = await simulationsOf([fountain("t:a", 0), fountain("t:b", 50), few], SMALL);
  const { step, host, logsOf, meanMs } = startModelled(start);
  const { table, colliders, freezer } = host.world;
  const frozenOf = (id) => [...host.named(id).entities].filter((slot) => table.has(slot, Flag.frozen));
  step(400);
  expect(meanMs(120)).toBeLessThan(2);
  for (const id of ["t:a", "t:b"]) {
    expect(logsOf(id)).toEqual([
      expect.stringMatching(/^is held back.*some are frozen/),
      expect.stringMatching(/^RangeError: this mod is held back.*server.ts:1:\d+, in on_tick/),
    ]);
    expect(host.named(id).entities.size).toBeLessThan(200);
  }
  expect([logsOf("t:few"), frozenOf("t:few")]).toEqual([[], []]);

  const slot = frozenOf("t:a").find((each) => colliders.motionOf(each)[0][1] < -1);
  const [position, [velocity]] = [table.position(slot), colliders.motionOf(slot)];
  step();
  expect([table.position(slot), colliders.instanceOf(slot).traits.solid]).toEqual([position, true]);
  for (const id of ["t:a", "t:b"])
    for (const other of [...host.named(id).entities]) if (other !== slot) host.world.despawn(other, -1);
  for (let ticks = 0; ticks < 60 && table.has(slot, Flag.frozen); ticks++) step();
  step();
  expect(freezer.countOf(host.named("t:a").index)).toBe(0);
  expect(colliders.motionOf(slot)[0][1]).toBeCloseTo(velocity[1] - 9.81 / 60, 2);
});

test("large triggers over another mod's movers are frozen, their touches end, and the movers go on", async () => {
  const zones = mod(
    "t:zones",
    box("zone", [200, 4, 200], "solid = false\ncontact = true"),
    script(`export function init() { for (let at = 0; at < 200; at++) Entity.spawn("zone"); }
      export function on_contact({ edge }) { state.open = (state.open ?? 0) + (edge === "started" ? 1 : -1); }`),
  );
  const movers = mod("t:movers", box("post", [1, 1, 1]), script(MOVERS));
  const config = { limits: { cpu_ms: 4 }, session: { tick_ms: 2 } };
  const { step, host, logsOf, meanMs, stateOf } = startModelled(await simulationsOf([zones, movers], config));
  step(20);
  expect(meanMs(10)).toBeGreaterThan(4);
  step(380);
  expect(meanMs(120)).toBeLessThan(2);
  expect(logsOf("t:zones")).toContainEqual(expect.stringMatching(/^is held back.*triggers.*frozen/));
  expect([logsOf("t:movers"), stateOf("t:movers").calls]).toEqual([[], 400]);
  // The rest of the 200 had no room from the start, and get none from those that are frozen.
  const sensing = 128 - host.world.freezer.countOf(host.named("t:zones").index);
  expect(sensing).toBeGreaterThan(0);
  expect(stateOf("t:zones").open, "each touches the posts and the others").toBe(sensing * (100 + sensing - 1));
});

test.each([
  ["a mesh that is too fine pays for others' bodies, and lets them through", 110, "t:floor"],
  ["bodies pay on any other mesh", 90, "t:crates"],
])("%s", async (_, cells, cause) => {
  const floor = mod(
    "t:floor",
    '[[declares.archetype]]\nid = "floor"\nscene = "floor.glb"\n',
    script('export function init() { Entity.spawn("floor", { position: [0, 2, 0] }); }'),
    { "floor.glb": gridGlb(cells, 8) },
  );
  const crates = mod(
    "t:crates",
    CRATE,
    script(`export function init() { for (let at = 0; at < 4; at++) Entity.spawn("crate", { position: [at * 2 - 3, 2.5, 0] }); }
      export function on_tick() { for (const crate of Entity.find("crate")) crate.velocity = [0, -1, 0]; }`),
  );
  const start = await simulationsOf([floor, crates], SMALL);
  const { step, logs, simulation } = start({ clock: (subject) => (subject === "step" ? 10 : 0) });
  step(120);
  expect([...new Set(logs.filter(({ mod }) => mod !== "").map(({ mod }) => mod))]).toEqual([cause]);
  const heights = simulation
    .entities()
    .flatMap(({ archetype, position }) => (/crate$/.test(archetype) ? position[1] : []));
  expect(heights.map((y) => y < 2)).toEqual(Array(4).fill(cause === "t:floor"));
});

test("the time of telling peers is not charged to a mod with a few bodies", async () => {
  const init =
    'export function init() { for (let at = 0; at < 100; at++) Entity.spawn("crate", { position: [at * 2, 9000, 0] }); }';
  const { step, logs } = startModelled(await simulationsOf([mod("t:a", CRATE, script(init))]), { sendMs: 20 });
  step(120);
  expect(logs).toEqual([]);
});

test("a mod whose large solids make the session late is named, though none can be frozen", async () => {
  const floors = mod(
    "t:floors",
    box("floor", [200, 1, 200]),
    script('export function init() { for (let at = 0; at < 400; at++) Entity.spawn("floor"); }'),
  );
  const movers = mod("t:movers", box("post", [1, 1, 1], "contact = true"), script(MOVERS));
  const { step, logsOf } = startModelled(await simulationsOf([floors, movers], { session: { tick_ms: 1 } }));
  step(70);
  expect(logsOf("t:floors")).toEqual([expect.stringMatching(/^makes the session late: its large solids/)]);
  expect([logsOf(""), logsOf("t:movers")]).toEqual([[expect.stringMatching(/^The session is late.*t:floors/)], []]);
});

test("a script that spawns first and then despawns its oldest goes on under a cap", async () => {
  const code = `const posts = []; export function on_tick({ tick }) {
    posts.push(Entity.spawn("post"));
    if (posts.length > 5) posts.shift().despawn();
    state.tick = tick;
  }`;
  const { step, host, logs, stateOf } = startModelled(
    await simulationsOf([mod("t:a", box("post", [1, 1, 1]), script(code))]),
  );
  step(10);
  host.named("t:a").spawnCaps.set(host.registry.indexOf("t:a/archetype/post"), "of a test");
  step(50);
  expect([logs, stateOf("t:a").tick]).toEqual([[], 60]);
});

test("in the harness no tick is late, unless the test gives tick_ms", async () => {
  const slow = mod(
    "t:a",
    "",
    script(
      "export function on_tick({ dt }) { let sum = 0; for (let at = 0; at < 1e6; at++) sum += Math.sqrt(at); if (dt > 0.02) console.log('skipped', sum > 0); }",
    ),
  );
  const late = await sessionOf([slow], { config: { session: { tick_ms: 1 } } });
  // The slower the machine, the longer the mod waits for its next call.
  await late.stepUntil(() => late.logs.some(({ message }) => message.startsWith("skipped")));
  const many = Array.from({ length: 8 }, (_, at) =>
    Object.fromEntries(Object.entries(slow).map(([path, text]) => [path.replace("t/a", `t/m${at}`), text])),
  );
  const session = await sessionOf(many, { config: { limits: { burst_ms: 60_000 } } });
  await session.step(70);
  expect(session.logs).toEqual([]);
});

test("a slow step that no mod's entities account for is held against nobody", async () => {
  const start = await simulationsOf([worker("t:a", 0)]);
  const { step, logs } = start({ clock: (subject) => (subject === "step" ? 500 : 0.1) });
  step(300);
  expect(logs).toEqual([]);
});

test("a mod whose every turn is a long pause for everyone is disabled", async () => {
  const mover = `export function init() { for (let at = 0; at < 4000; at++) Entity.spawn("post", { position: [at * 2, 0, 0] }).moveTo([at * 2, 0, 900], { speed: 1 }); }`;
  const start = await simulationsOf([mod("t:a", box("post", [1, 1, 1], "solid = false"), script(mover))], {
    limits: { call_ms: 30 },
  });
  const { step, logsOf } = start({ clock: (subject) => (subject === "step" ? 500 : 0) });
  step(200);
  expect(logsOf("t:a").filter((line) => !line.startsWith("is held back"))).toEqual([
    ...Array(3).fill(expect.stringMatching(/^its entities kept the host busy for \d+ ms in one tick/)),
    expect.stringMatching(/^t:a is disabled/),
  ]);
});

test("the time of checkpoints is charged to the mod whose data they write", async () => {
  const writer = script(
    'export function on_tick({ tick }) { storage.set("k" + (tick % 60), "x".repeat(10_000) + tick); }',
  );
  const { step, host } = startModelled(await simulationsOf([mod("t:a", "", writer), worker("t:b", 0)]));
  step(60);
  expect(host.named("t:a").budget.spentMs).toBeCloseTo(6, 0);
  expect(host.named("t:b").budget.spentMs).toBeLessThan(0.1);
});
