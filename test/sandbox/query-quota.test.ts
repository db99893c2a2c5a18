import { expect, test, vi } from "vitest";
import { answerQuery } from "../../host/sandbox/answer-query.ts";
import { CAP_MARGIN } from "../../host/sandbox/budgets/spawn-caps.ts";
import { box, script, sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { BUSY, disabledIn, FORGE, logsOf, simulationsOf, startModelled } from "./support.ts";

const SMALL = { limits: { cpu_ms: 2, burst_ms: 100 } };
const COIN = box("coin", [0.2, 0.2, 0.2]);
const NEEDS = '[needs]\n"t:victim" = "*"\n';

/** It has ten coins, and takes 0.02 ms for each entity that `query` gives. */
function victim(query: string, ownMs = 0, files = {}) {
  const code = `${BUSY}
    export function init() { for (let at = 0; at < 10; at++) Entity.spawn("coin", { position: [at, 1, 5] }); }
    export function on_tick() {
      const found = ${query};
      busy(${ownMs} + found.length * 0.02);
      Object.assign(state, { found: found.length, calls: (state.calls ?? 0) + 1 });
    }`;
  return mod("t:victim", COIN, script(code), files);
}

const spawning = (archetype: string) =>
  script(
    `export function on_tick() { Entity.spawn("${archetype}", { position: [Math.random() * 10, 1, Math.random() * 10] }); }`,
  );

test("a mod that spawns another's archetype without end is named and refused, and the declarer keeps its pace", async () => {
  const mods = [victim('Entity.find("coin")'), mod("t:rain", NEEDS, spawning("t:victim/archetype/coin"))];
  const { step, logsOf, stateOf, host } = startModelled(await simulationsOf(mods, SMALL));
  step(1500);
  expect([logsOf("t:victim"), stateOf("t:victim").calls]).toEqual([[], 1500]);
  expect(logsOf("t:rain")).toEqual([
    expect.stringMatching(/^is held back.*than t:victim can keep up with.*no more of that mod's archetypes/),
    expect.stringMatching(
      /^RangeError.*no more than \d+ of t:victim\/archetype\/coin.*because t:victim cannot keep up/,
    ),
  ]);
  expect(host.named("t:rain").entities.size).toBeLessThan(200);
});

test("the host holds a mod to its cap when the script goes around the SDK, and lifts a cap that nothing renews", async () => {
  const code = `${FORGE} export function on_tick({ tick }) {
    if (tick === 5) forge(Array.from({ length: 99 }, (_, archetype) => ["spawn", 1, archetype]));
    if (tick === 1 || tick === 700) Entity.spawn("coin");
  }`;
  const { step, host, logsOf } = (await simulationsOf([mod("t:a", COIN, script(code))]))();
  const { spawnCaps, entities } = host.named("t:a");
  step(2);
  const coin = host.registry.indexOf("t:a/archetype/coin");
  spawnCaps.set(coin, "of a test");
  for (let at = 0; at < CAP_MARGIN; at++)
    host.world.spawn(coin, host.named("t:a").index, [0, 0, 0, 0, 0, 0, 1, 1, 1, 1], 0);
  step(10);
  expect([entities.size, logsOf("t:a")]).toEqual([
    1 + CAP_MARGIN,
    expect.arrayContaining([expect.stringMatching(/refused.*held back/)]),
  ]);
  step(700);
  expect(entities.size).toBe(2 + CAP_MARGIN);
});

test.each([
  ["overlap", "overlap([5, 1, 5], { radius: 10 }).entities"],
  ["find", "Entity.find({ near: [5, 1, 5], within: 10 })"],
])(
  "litter that swells a stranger's %s is named and left out of it, and a bystander's entities are not",
  async (_, query) => {
    const few = script(
      'export function init() { for (let at = 0; at < 20; at++) Entity.spawn("coin", { position: [at / 2, 2, 5] }); }',
    );
    const bystanders = `${query}.filter((each) => each.is("t:few/archetype/coin")).length`;
    const mods = [
      victim(`(state.few = ${bystanders}, ${query})`),
      mod("t:litter", COIN, spawning("coin")),
      mod("t:few", COIN, few),
    ];
    const { step, logsOf, stateOf, host } = startModelled(await simulationsOf(mods, SMALL));
    step(300);
    expect([logsOf("t:victim"), logsOf("t:few")]).toEqual([[], []]);
    expect(stateOf("t:victim")).toMatchObject({ calls: 300, few: 20 });
    expect(stateOf("t:victim").found).toBeLessThan(100);
    // A stranger cannot stop its spawns by being slow about them.
    expect(logsOf("t:litter")).toEqual([expect.stringMatching(/^is held back.*queries return only some of them;/)]);
    expect(host.named("t:litter").entities.size).toBe(300);

    for (const slot of [...host.named("t:litter").entities]) host.world.despawn(slot, -1);
    step(47);
    expect(stateOf("t:victim").found, "once they are few again").toBe(10 + 20 + 46);
  },
);

test("a quota on overlap counts the entities that are found, and not those that are only near", async () => {
  const ring = "[5 + 4 * Math.cos(at), 1, 5 + 4 * Math.sin(at)]";
  const near = script(`export function init() {
    for (let at = 0; at < 400; at++) Entity.spawn("coin", { position: [100 + at, 1, 0] });
    for (let at = 0; at < 60; at++) Entity.spawn("coin", { position: [8.5, 4.5, 8.5 - at / 100] });
    for (let at = 0; at < 10; at++) Entity.spawn("coin", { position: ${ring} });
  }`);
  const query = 'overlap([5, 1, 5], { radius: 4.5 }).entities.filter((each) => each.is("t:near/archetype/coin"))';
  const { step, stateOf, host } = startModelled(await simulationsOf([victim(query), mod("t:near", COIN, near)]));
  step();
  host.named("t:victim").queryQuota.lowerToFloor(100);
  step();
  expect(stateOf("t:victim").found).toBe(10);
});

test("a mod that is slow by itself is disabled, and those whose entities it finds are not named", async () => {
  const some = script(
    'export function init() { for (let at = 0; at < 40; at++) Entity.spawn("coin", { position: [at, 2, 5] }); }',
  );
  const mods = [victim("Array.from({ length: 9 }, () => Entity.find())[0]", 5), mod("t:other", COIN, some)];
  const { step, logsOf } = startModelled(await simulationsOf(mods, { limits: { ...SMALL.limits, call_ms: 100 } }));
  step(300);
  expect([logsOf("t:victim").at(-1), logsOf("t:other")]).toEqual([expect.stringMatching(/^t:victim is disabled/), []]);
});

test("a mod that keeps the handles of what another spawns skips ticks instead of being struck, and the spawner is refused", async () => {
  const keeper = `${BUSY} const coins = [];
    export function on_spawn({ entity }) { coins.push(entity); }
    export function on_tick({ dt }) { for (const coin of coins) coin.yaw += dt; busy(coins.length * 0.01); }`;
  const mods = [mod("t:victim", COIN, script(keeper)), mod("t:rain", NEEDS, spawning("t:victim/archetype/coin"))];
  const { step, logsOf, meanMs, host } = startModelled(await simulationsOf(mods, SMALL));
  step(700);
  expect(logsOf("t:victim")).toEqual([
    expect.stringMatching(/because t:rain has so many entities.*on_tick and timers skip/),
  ]);
  expect(logsOf("t:rain")[0]).toMatch(/^is held back/);
  expect(host.named("t:rain").entities.size).toBeLessThan(400);
  expect(meanMs(200)).toBeLessThan(2.5);
});

test("a patch pays for the creatures that it adds, and is named for them", async () => {
  const wild = victim('Entity.find("coin")', 0, {
    "data/spawn_categories/c.ron": 'SpawnCategory(id: "victim:c")',
    "data/spawn_rules/r.ron":
      'SpawnRule(id: "victim:r", archetype: "victim:coin", category: "victim:c", distance: (min: 5.0))',
    "data/spawners/s.ron":
      'Spawner(id: "victim:s", shape: Region(min: (5, 0, 5), max: (40, 4, 40)), source: Rules(["victim:r"]), max_alive: 6)',
  });
  const patch = mod("t:hard", "", undefined, {
    "data/spawn_rules/r.update.ron": '(id: "victim:r", density: (per_region: 2000, category_per_region: 2000))',
    "data/spawners/s.update.ron": '(id: "victim:s", max_alive: 2000, cadence: 1, respawn: (catch_up_max: 4))',
  });
  const start = await simulationsOf([wild, patch], SMALL);
  const { step, logsOf, host, simulation } = startModelled(start, { peers: [{ peer: 1, id: "ada", name: "ada" }] });
  step(600);
  expect([logsOf("t:victim"), logsOf("t:hard")]).toEqual([[], [expect.stringMatching(/^is held back.*its patches/)]]);
  const [{ alive, why }] = simulation.systems.spawners.report();
  expect(alive).toBeGreaterThan(90);
  expect(why.join()).toContain("t:hard is held back, because t:victim cannot keep up");
  host.disable(host.named("t:hard"), "of a test");
  step(60);
  expect(simulation.systems.spawners.report()[0].alive).toBe(6);
});

test("a call that is cut off among another mod's entities is tried again with fewer, and earns no strike", async () => {
  const scanner =
    'export function on_tick() { while (Entity.find().length > 100); state.calls = (state.calls ?? 0) + 1; if (state.calls === 8) console.log("8 calls"); }';
  const dump =
    'export function on_tick({ tick }) { if (tick === 2) for (let at = 0; at < 500; at++) Entity.spawn("coin", { position: [at, 1, 5] }); }';
  const session = await sessionOf([mod("t:victim", "", script(scanner)), mod("t:dump", COIN, script(dump))]);
  await session.step(8);
  expect([logsOf(session, "t:victim"), disabledIn(session)]).toEqual([["8 calls"], []]);
  expect(logsOf(session, "t:dump")).toEqual([expect.stringMatching(/^is held back/)]);
});

const PILE = script(
  'export function init() { for (let at = 0; at < 1000; at++) Entity.spawn("coin", { position: [50, 1, 50] }); }',
);

test.each([
  ["overlap", [50, 1, 50], 5],
  ["raycast", [40, 1.5, 50], [1, 0, 0], 100, []],
  ["find", { archetype: null, near: null, within: 1 }],
])("one %s among very many entities stops when its call is out of time", async (...query) => {
  const { step, host } = (await simulationsOf([mod("t:pile", COIN, PILE), victim("[]")]))();
  step();
  const ask = (isInTime) => {
    host.named("t:victim").queryQuota.beginCall({ isInTime: () => isInTime });
    return answerQuery(host.named("t:victim"), JSON.stringify(query));
  };
  expect([ask(true).error, ask(false).error]).toEqual([undefined, "out of time"]);
});

test("a start that is cut off among another mod's entities is tried again with fewer", async () => {
  const scanner = script('export function on_start() { while (Entity.find().length > 100); console.log("started"); }');
  const session = await sessionOf([mod("t:pile", COIN, PILE), mod("t:victim", '[wants]\n"t:pile" = "*"\n', scanner)], {
    config: { limits: { "t:victim": { call_ms: 30 } } },
  });
  expect([logsOf(session, "t:victim"), disabledIn(session)]).toEqual([["started"], []]);
});

test.each([
  [
    "spawns",
    "on_spawn",
    'for (let at = 0; at < 20; at++) Entity.spawn("t:victim/archetype/coin", { position: [tick, 1, at] })',
  ],
  ["signals", "on_signal", 'signals.send("news")'],
])(
  "a mod whose state fills with another's %s gets no strike, and the sender is named and shed",
  async (_, hook, send) => {
    const keeper = `export function ${hook}() { (state.kept ??= []).push("x".repeat(1000)); }
    export function on_tick({ tick }) { if (tick === 400) console.log("alive"); }`;
    const sender = script(`export function on_tick({ tick }) { ${send}; }`);
    const mods = [mod("t:victim", COIN, script(keeper)), mod("t:sender", NEEDS, sender)];
    const { step, logsOf, host } = startModelled(await simulationsOf(mods, { limits: { state_kb: 64 } }));
    step(401);
    expect(logsOf("t:victim")).toEqual([expect.stringMatching(/^RangeError: state is 65 KB/), "alive"]);
    expect(logsOf("t:sender")[0]).toMatch(/^is held back.*filled the state of t:victim/);
    expect(host.named("t:sender").entities.size).toBeLessThan(150);
  },
);

test("a mod that a trickle of spawns makes ever slower is not struck, and the spawner is refused", async () => {
  const keeper = `${BUSY} export function on_spawn() { state.count = (state.count ?? 0) + 1; busy(state.count * 0.008); }`;
  const mods = [mod("t:victim", COIN, script(keeper)), mod("t:rain", NEEDS, spawning("t:victim/archetype/coin"))];
  const { step, logsOf, host } = startModelled(await simulationsOf(mods, SMALL));
  step(900);
  expect(logsOf("t:victim")).toEqual([expect.stringMatching(/because t:rain has so many entities/)]);
  expect(host.named("t:rain").entities.size).toBeLessThan(500);
  expect(host.tickBudget.holdsBack(host.named("t:rain"))).toBe(true);
});

test("the watchdog allows a call its limit twice: once for its queries, and once for its script", async () => {
  const { step, host } = (await simulationsOf([victim("[]")], { limits: { call_ms: 1000 } }))();
  step(5);
  const enter = vi.spyOn(host.context.activity, "enter");
  step();
  expect(enter).toHaveBeenCalledWith("call", host.named("t:victim").index, 2000);
});
