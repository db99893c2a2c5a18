import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { runInThisContext } from "node:vm";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { EntityPages } from "../../host/checkpoints/entity-pages.ts";
import { resolveIsolatedVm } from "../../host/runtime/isolated-vm.ts";
import { newIsolate } from "../../host/sandbox/new-isolate.ts";
import { RowPages } from "../../host/sandbox/row-pages.ts";
import { HOST } from "../../host/world/entity-table.ts";
import { PAGE_ROWS, PAGE_WROTE_OFFSET, TRANSFORM_SIZE, WINDOW_CONTACTS, Wrote } from "../../sdk/abi.ts";
import { archetypeOf, bareWorld, lattice } from "../support/bare-world.ts";
import { archetype } from "../support/loading.ts";
import { mod } from "../support/workshop.ts";
import { simulationsOf } from "./support.ts";

const script = (body) => `import { Entity, state } from "modyard/sdk";\n${body}`;

test("a mod's isolate optimises on its own thread, and the host's goes on doing so in the background", async () => {
  const ivm = createRequire(import.meta.url)(await resolveIsolatedVm());
  const isolate = newIsolate(ivm, 8);
  setFlagsFromString("--allow-natives-syntax");
  onTestFinished(() => {
    setFlagsFromString("--no-allow-natives-syntax");
    isolate.dispose();
  });
  const question = "%IsConcurrentRecompilationSupported()";
  expect([isolate.createContextSync().evalSync(question), runInThisContext(question)]).toEqual([false, true]);
});

test("contacts reach the hook in their order among other events, across windows, and once more less one that overran", async () => {
  const hooks = `const heard = [];
    export function init() { for (let at = 0; at < 9; at++) Entity.spawn("thing").setId("t" + (at + 1)); }
    export function on_contact({ entity, target, other, edge }) {
      while (entity.uid === 9);
      heard.push([target, edge, other.kind, other.entity?.uid ?? 0].join(" "));
    }
    export function on_arrive({ target }) { heard.push(target); }
    export function on_tick() { state.heard = heard.splice(0); }`;
  const start = await simulationsOf([mod("t:a", archetype("thing"), script(hooks))], { limits: { call_ms: 100 } });
  const { host, step, logsOf } = start();
  const receiver = host.named("t:a");
  let touch = 0;
  const deliver = (plan) => {
    const wanted = [];
    for (const [kind, uid, other] of plan) {
      if (kind === "arrive") receiver.receive(["arrive", uid], HOST);
      else {
        touch++;
        for (const started of [1, 0]) receiver.receive(["contact", touch, started, uid, other ? 2 : 0, other], HOST);
      }
      const edges = ["started", "ended"].map((edge) => `t${uid} ${edge} ${other ? "entity" : "map"} ${other}`);
      if (uid !== 9) wanted.push(...(kind === "arrive" ? [`t${uid}`] : edges));
    }
    step();
    expect(JSON.parse(receiver.memory.state).heard).toEqual(wanted);
  };
  const kind = fc.nat(40).map((roll) => (roll === 0 ? "arrive" : "contact"));
  const entry = fc.tuple(kind, fc.integer({ min: 1, max: 8 }), fc.nat(8));
  const plans = await fc.sample(fc.array(entry, { maxLength: WINDOW_CONTACTS * 2, size: "max" }), {
    seed: 1,
    numRuns: 12,
  });
  const run = (touches) => Array.from({ length: touches }, (_, at) => ["contact", (at % 8) + 1, at % 7]);
  for (const plan of [...plans, run(WINDOW_CONTACTS / 2), run(WINDOW_CONTACTS / 2 + 1), []]) deliver(plan);
  expect(logsOf("t:a")).toEqual([]);

  deliver([...run(WINDOW_CONTACTS), ["arrive", 1], ["contact", 9, 0], ...run(WINDOW_CONTACTS)]);
  expect(logsOf("t:a")).toEqual([expect.stringContaining("in on_contact")]);
  expect(receiver.inbox.open.size).toBe(0);
});

test("rows with only a new position change the world as they do the long way, whatever is in them", async () => {
  const count = PAGE_ROWS + 20;
  const number = fc.oneof({ arbitrary: fc.nat(3), weight: 9 }, fc.constantFrom(Number.NaN, 1e5, -100_001, -0));
  const row = fc.integer({ min: -20, max: 19 }).map((at) => (at + count) % count);
  const write = fc.tuple(fc.oneof(row, fc.constant(PAGE_ROWS - 1)), fc.tuple(number, number, number), fc.boolean());
  const ticks = await fc.sample(fc.array(write, { maxLength: 30, size: "max" }), { seed: 1, numRuns: 30 });

  // A row whose unchanged rotation is marked as written too takes the long way.
  const play = (parts) => {
    using bare = bareWorld([archetypeOf({ solid: false })]);
    const { world } = bare;
    const rows = new RowPages(world, 0, count);
    const slots = bare.spawn(count, 0, lattice(count, 3));
    for (const slot of slots) rows.adopt(slot);
    world.setField(slots[3], "attachment", { to: 100, offset: [0, 1, 0], rotation: [0, 0, 0, 1] }, 0);
    rows.unbind(slots[5]);
    return ticks.map((writes) => {
      bare.step();
      for (const [row, position, turned] of writes) {
        const memory = rows.memoryOf(Math.floor(row / PAGE_ROWS));
        new Float64Array(memory).set(position, (row % PAGE_ROWS) * TRANSFORM_SIZE);
        const wrote = new Uint8Array(memory, PAGE_WROTE_OFFSET);
        wrote[row % PAGE_ROWS] = turned ? Wrote.position | Wrote.rotation : parts;
        wrote[PAGE_ROWS] = 1;
      }
      const refused = rows.commit();
      const { changes, flags, transforms } = world.table;
      const changed = Array.from(changes.slots, (slot) => [slot, changes.of(slot), flags[slot]]);
      return { refused, changed, transforms: transforms.join() };
    });
  };
  const short = play(Wrote.position);
  expect(short).toEqual(play(Wrote.position | Wrote.rotation));
  expect([short.some(({ refused }) => refused > 0), short.some(({ changed }) => changed.length > 9)]).toEqual([
    true,
    true,
  ]);
});

test("Entity.find() follows every spawn and despawn, whoever's, and its answer is the caller's to change", async () => {
  const own = `const found = () => [Entity.find("thing"), Entity.find()].map((all) => all.splice(0).map((each) => each.uid).join(""));
    export function on_tick({ tick }) {
      const before = found();
      if (tick === 1) for (const name of ["thing", "rock", "thing"]) Entity.spawn(name);
      if (tick === 2) Entity.spawn("thing");
      if (tick === 3) Entity.byUid(1).despawn();
      console.log([...before, ...found()].join(" "));
    }`;
  const other = `export function on_tick({ tick }) {
      if (tick === 1) Entity.spawn("t:a/archetype/thing");
      if (tick === 3) Entity.byUid(4).despawn();
    }`;
  const start = await simulationsOf([
    mod("t:a", archetype("thing") + archetype("rock"), script(own)),
    mod("t:b", '[needs]\n"t:a" = "*"', script(other)),
  ]);
  const { step, logsOf } = start();
  step(4);
  expect(logsOf("t:a")).toEqual(["  13 123", "134 1234 1345 12345", "1345 12345 345 2345", "35 235 35 235"]);
});

test("checkpoints that patch moved entities add up to the records that writing every page anew gives", async () => {
  const hooks = `const any = (list) => list[Math.floor(Math.random() * list.length)];
    export function init() { for (let at = 0; at < 900; at++) Entity.spawn(at === 600 ? "ball" : "thing", { position: [at, 9, 0] }); }
    export function on_tick({ tick }) {
      const things = Entity.find("thing");
      for (const thing of things) if (thing.uid < 256 || thing.uid % 50 === 0) thing.position = [thing.uid, tick, 0];
      things.at(-2).yaw = tick;
      if (tick % 7 === 0) any(things).despawn();
      if (tick % 11 === 0) Entity.spawn("thing");
    }`;
  const manifest = archetype("thing", "solid = false") + archetype("ball", 'body = "dynamic"');
  const { simulation, host, step, records } = (await simulationsOf([mod("t:a", manifest, script(hooks))]))();
  const take = vi.spyOn(simulation.checkpointer, "take");
  const pagesIn = (changes) =>
    Object.fromEntries(
      changes
        .filter(([kind, , value]) => value && ["entities", "transforms", "motion"].includes(kind))
        .map(([kind, key, value]) => [`${kind} ${key}`, Buffer.from(value).toString("hex")]),
    );
  for (let round = 0; round < 20; round++) {
    step(2 + (round % 3));
    simulation.checkpoint();
    const anew = new EntityPages(host);
    for (let uid = 0; uid < host.world.table.nextUid; uid++) anew.rewrite(uid);
    const whole = [];
    anew.write(whole);
    expect(pagesIn(records())).toEqual(pagesIn(whole));
  }
  const patches = take.mock.results.flatMap(({ value }) => value).filter(([, , , offsets]) => offsets);
  expect(patches.length).toBeGreaterThan(10);
  for (const [, , , offsets] of patches) expect(offsets.length).toBeLessThan(10);
});

test("a mod with nothing to do is passed over, until an event comes or while it has a timer", async () => {
  const hooks = `import { timers } from "modyard/sdk";
    export function on_join() { timers.after("later", 0.1); }
    export function on_timer({ name }) { console.log(name); }`;
  const { host, step, logsOf } = (await simulationsOf([mod("t:a", "", hooks)]))();
  step(2);
  expect(host.named("t:a").idle).toBe(true);
  step(4, { kind: "join", peer: 0, id: "ada", name: "ada" });
  expect([host.named("t:a").idle, logsOf("t:a")]).toEqual([false, []]);
  step(6);
  expect([host.named("t:a").idle, logsOf("t:a")]).toEqual([true, ["later"]]);
});
