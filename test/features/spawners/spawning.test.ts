import { expect, test } from "vitest";
import { SEGMENTS_PER_TICK } from "../../../host/features/movement/system/walks.ts";
import { CHECK_INTERVAL_TICKS, DESPAWN_MARGIN } from "../../../host/features/spawners/system/creatures.ts";
import { POPULATION_LIMITS, WORK } from "../../../host/features/spawners/system/limits.ts";
import { vec } from "../../../sdk/vectors.ts";
import { readPage } from "../../support/pages.ts";
import { mod } from "../../support/workshop.ts";
import { farm, regionOf, ruleOf, spawnerOf, worldsOf } from "./support.ts";

const STRANGER = { key: "t:stranger:horde", id: "stranger:horde", mod: "t:stranger" };

test("a spawner fills by its cadence, replaces its dead after the delay, and says what it is waiting for", async () => {
  const begin = await worldsOf();
  const { step, creatures, heard, run, report } = begin([spawnerOf("field", { maxAlive: 5, respawnDelay: 100 })]);
  const counts = Array.from({ length: 31 }, () => step() && creatures().length);
  expect(counts).toEqual([...Array(10).fill(2), ...Array(10).fill(4), ...Array(11).fill(5)]);
  expect(heard()).toEqual(Array(5).fill("spawn farm:field farm:sheep null"));
  expect(report()).toMatchObject({ status: "full", alive: 5, spawned: 5, nextCheck: 10, nextRespawn: null });

  run(`for (const sheep of Entity.find("sheep").slice(0, 3)) sheep.despawn()`);
  step();
  expect(report()).toMatchObject({ status: "respawning", alive: 2, waiting: 3, nextRespawn: 100 });
  expect(report().why[0]).toMatch(/in 1.67 s; for sooner, lower respawn.delay/);
  step(108);
  expect(creatures()).toHaveLength(2);
  step();
  expect(creatures()).toHaveLength(4);
  step(10);
  expect(creatures()).toHaveLength(5);
});

test("over a long run no cap is passed, nothing spawns too near or too far, and weights hold", async () => {
  const begin = await worldsOf();
  const limits = { minDistance: 12, maxDistance: 70, perRegion: 3, categoryPerRegion: 4 };
  const rules = [ruleOf("sheep", { ...limits, weight: 3 }), ruleOf("goat", limits)];
  const region = regionOf([-50, 0, -50], [49, 0, 49]);
  const spawners = ["a", "b"].map((name) => spawnerOf(name, { region, rules: [0, 1], maxAlive: 7, cadence: 3 }));
  const { step, creatures, place, kill, world, report } = begin(spawners, rules);
  step(1, { kind: "join", peer: 1, id: "bob", name: "bob" });
  const seen = new Set();
  const breaches = [];
  const squareOf = ({ position }) => `${Math.floor(position[0] / 64)} ${Math.floor(position[2] / 64)}`;
  for (let tick = 0; tick < 4000; tick++) {
    if (tick % 50 === 0) place([60 * Math.sin(tick), 0, 60 * Math.cos(tick * 3)], (tick / 50) % 2);
    const players = [...world.players.present].map((player) => player.position);
    step();
    const all = creatures();
    for (const creature of all) {
      const near = all.filter((other) => squareOf(other) === squareOf(creature));
      if (near.length > 4 || near.filter(({ rule }) => rule === creature.rule).length > 3) breaches.push("density");
      if (all.filter(({ spawner }) => spawner === creature.spawner).length > 7) breaches.push("max_alive");
      if (seen.has(world.table.uid(creature.slot))) continue;
      seen.add(world.table.uid(creature.slot));
      const nearest = Math.min(...players.map((feet) => vec.distance(feet, creature.position)));
      if (tick > 0 && (nearest < 12 || nearest > 70)) breaches.push(`distance ${nearest}`);
      if (creature.position.some((part) => part < -50 || part >= 50)) breaches.push("region");
    }
    if (tick % 8 === 0 && all.length > 0) kill(all[tick % all.length].slot);
  }
  expect(breaches).toEqual([]);
  expect(seen.size).toBeGreaterThan(400);
  expect(Object.keys(report().refused)).toEqual(
    expect.arrayContaining(["too_near", "too_far", "per_region", "category_per_region"]),
  );

  const many = spawnerOf("many", {
    region,
    rules: [0, 1],
    maxAlive: 1600,
    cadence: 1,
    attemptsPerEval: 9,
    catchUpMax: 9,
  });
  const weighed = begin([many], [ruleOf("sheep", { weight: 3 }), ruleOf("goat")]);
  weighed.step(400);
  // Four standard deviations.
  expect(weighed.creatures()).toHaveLength(1600);
  expect(Math.abs(weighed.creatures().filter(({ rule }) => rule === "farm:goat").length - 400)).toBeLessThan(70);
});

test("density goes by where creatures are, and the same seed spawns the same", async () => {
  const begin = await worldsOf();
  const start = (seed) => begin([spawnerOf()], [ruleOf("sheep", { perRegion: 2 })], { seed });
  const positionsFor = (seed) => {
    const { step, creatures } = start(seed);
    step(30);
    return creatures().map(({ position }) => position);
  };
  expect(positionsFor(1)).toEqual(positionsFor(1));
  expect(positionsFor(1)).not.toEqual(positionsFor(2));
  const { step, creatures, run } = start(1);
  step(30);
  expect(creatures()).toHaveLength(2);
  run(`Entity.find("sheep")[0].position = [70, 0.5, 0]`);
  step(30);
  expect(creatures()).toHaveLength(3);
});

test("creatures go once players are well beyond max, which is no death", async () => {
  const begin = await worldsOf();
  const spawner = spawnerOf("field", { region: regionOf([10, 0, 0], [10, 0, 0]), maxAlive: 1, respawnDelay: 9999 });
  const { step, creatures, place, heard, report } = begin([spawner], [ruleOf("sheep", { maxDistance: 20 })]);
  step(2);
  place([-8 - DESPAWN_MARGIN, 0, 0]);
  step(2 * CHECK_INTERVAL_TICKS);
  expect(creatures()).toHaveLength(1);
  place([-11 - DESPAWN_MARGIN, 0, 0]);
  step(CHECK_INTERVAL_TICKS + 1);
  expect(heard().at(-1)).toBe("despawn farm:sheep");
  expect(report()).toMatchObject({ status: "asleep", alive: 0, waiting: 0, nextCheck: null });
  expect(report().why[0]).toMatch(/the nearest player is 37 m from its region, \(10, 0, 0\) to \(10, 0, 0\)/);
  place([900, 0, 0]);
  step(50);
  place([0, 0, 0]);
  step();
  expect(creatures()).toHaveLength(1);
});

test("a spawner that cannot spawn as it is set says which field to change", async () => {
  const begin = await worldsOf();
  const sets = [{ enabled: false }, { attemptsPerEval: 0 }, { catchUpMax: 0 }];
  const { step, creatures, simulation } = begin(sets.map((more, index) => spawnerOf(`s${index}`, more)));
  step(30);
  expect(creatures()).toEqual([]);
  expect(simulation.systems.spawners.report().map(({ status, why }) => `${status} ${why}`)).toEqual(
    [/^off .*enabled: false/, /^off .*attempts_per_eval/, /^off .*catch_up_max/].map((each) =>
      expect.stringMatching(each),
    ),
  );
});

test("a thousand spawners with no player near take no work, and wake for one who comes", async () => {
  const begin = await worldsOf();
  const spawners = Array.from({ length: 1000 }, (_, index) => {
    const [x, z] = [1000 + (index % 32) * 300, Math.floor(index / 32) * 300];
    return spawnerOf(`s${index}`, { region: regionOf([x, 0, z], [x + 20, 0, z + 20]), cadence: 1 });
  });
  const { step, place, simulation, creatures } = begin(spawners, [ruleOf("sheep", { maxDistance: 64 })]);
  const { work } = simulation.systems.spawners;
  for (let x = 0; x < 100; x += 10) place([x, 0, 0]) && step(60);
  expect(work.done).toBe(0);
  place([1300, 0, 300]);
  step(30);
  expect(new Set(creatures().map(({ spawner }) => spawner))).toEqual(new Set(["farm:s33"]));
  place([0, 0, 0]);
  step(30);
  const before = work.done;
  step(300);
  expect(work.done).toBe(before);
});

test("a stranger's thousands of greedy spawners get bounded work, and hold up nobody else's", async () => {
  const begin = await worldsOf([farm(), mod("t:stranger")]);
  const greed = { maxAlive: 65_535, cadence: 1, attemptsPerEval: 255, catchUpMax: 255, rules: [1] };
  const region = regionOf([-(2 ** 31), -(2 ** 31), -(2 ** 31)], [2 ** 31 - 1, 2 ** 31 - 1, 2 ** 31 - 1]);
  const horde = Array.from({ length: 3000 }, (_, at) =>
    spawnerOf("", { ...STRANGER, key: `k${at}`, ...greed, region }),
  );
  const rules = [ruleOf(), ruleOf("goat", { mod: "t:stranger" })];
  const { step, simulation, report, host } = begin([...horde, spawnerOf()], rules);
  const { work } = simulation.systems.spawners;
  step();
  for (let tick = 0; tick < 400; tick++) {
    const before = work.done;
    step();
    expect(work.done - before).toBeLessThan(POPULATION_LIMITS.work + 2 * WORK.spawn);
    if (tick === 15) expect(report(3000).alive).toBe(4);
  }
  expect(host.named("t:stranger").entities.size).toBe(POPULATION_LIMITS.creaturesPerMod);
  expect(host.named("t:farm").entities.size).toBe(4);
});

test("creatures count toward their spawner's mod's entities, in the script's eyes too", async () => {
  const begin = await worldsOf([farm()], { limits: { entities: 3 } });
  const { step, report, run, heard } = begin([spawnerOf()]);
  step(30);
  expect(report()).toMatchObject({
    alive: 3,
    why: [expect.anything(), expect.stringMatching(/^limit .*raise entities/)],
  });
  run(`Entity.spawn("slab")`);
  step();
  expect(heard().at(-1)).toMatch(/this mod has its limit of 3 entities/);
});

test("a disabled mod's spawners stop, and so do the rules that need it", async () => {
  const begin = await worldsOf([farm(), mod("t:stranger")]);
  for (const [culprit, left, why] of [
    ["t:stranger", 4, /^t:stranger is disabled/],
    ["t:farm", 0, /^mod_disabled .*needs t:farm/],
  ]) {
    const { step, host, creatures, report, saved } = begin([spawnerOf("", STRANGER), spawnerOf()]);
    step(30);
    host.disable(host.named(culprit), "a test says so");
    step(30);
    expect(creatures()).toHaveLength(left);
    expect(report()).toMatchObject({ alive: 0, waiting: 0, why: expect.arrayContaining([expect.stringMatching(why)]) });
    expect(begin([], [], { records: saved() }).simulation.entities().filter(isSheep)).toEqual([]);
  }
});

function isSheep({ archetype }) {
  return archetype.endsWith("/sheep");
}

test("docs/spawners.md states the real limits", () => {
  const page = readPage("docs/spawners.md");
  const stated = [...page.split("## Limits")[1].matchAll(/\| ([\d,]+) +\|/g)].map(([, figure]) =>
    Number(figure.replace(",", "")),
  );
  expect(stated).toEqual([...Object.values(POPULATION_LIMITS), SEGMENTS_PER_TICK]);
  expect(page).toContain(`${DESPAWN_MARGIN} m beyond`);
});
