import { expect, test } from "vitest";
import { Change } from "../../host/world/changes.ts";
import { MAX_SPEED } from "../../sdk/checks.ts";
import { rotationOfYaw, UNTURNED, vec, yawOf, ZERO } from "../../sdk/vectors.ts";
import { archetypeOf, bareWorld, lattice } from "../support/bare-world.ts";
import { glbOf } from "../support/glb.ts";
import { LOG_TOUCHES, labMod, labOf, near } from "../support/lab.ts";
import { seeded } from "../support/seeded.ts";
import { box } from "../support/session.ts";

const [BLOCK, CRATE, ZONE, ALARM] = [0, 1, 2, 3];
const ARCHETYPES = [
  archetypeOf(),
  archetypeOf({ body: "dynamic" }),
  archetypeOf({ solid: false, contact: true }),
  archetypeOf({ contact: true }),
];

/** With `isCulled`, every plain solid is out of Rapier until something comes near. */
function scene(isCulled = false) {
  const bare = bareWorld(ARCHETYPES, [], {}, isCulled ? 0 : undefined);
  const { world } = bare;
  const edges: boolean[] = [];
  world.listener.touched = (_touch, started, _slot, other) => void (other >= 0 && edges.push(started));
  /** Writes a pose as a script does. */
  function write(slot, position, rotation = UNTURNED) {
    world.table.transform(slot).set([...position, ...rotation]);
    world.moved(slot, Change.position | Change.rotation, 0);
  }
  return {
    ...bare,
    edges,
    write,
    put: (archetype, position, scale = [1, 1, 1]) => world.spawn(archetype, 0, [...position, ...UNTURNED, ...scale], 0),
    at: (slot) => world.table.position(slot),
    speedOf: (slot) => vec.length(world.colliders.motionOf(slot)[0]),
    /** Moves the entity at an even velocity for some ticks, in one of the ways that a mod can. */
    move(way, slot, velocity, ticks) {
      const from = world.table.position(slot);
      const after = (tick) => vec.add(from, vec.scale(velocity, tick / 60));
      const moved = way === "attachment" ? world.spawn(BLOCK, 0, [...from, ...UNTURNED, 1e-3, 1e-3, 1e-3], 0) : slot;
      if (moved !== slot) {
        world.setField(moved, "ignoreGroups", [0], 0);
        world.setField(slot, "attachment", { to: world.table.uid(moved), offset: ZERO, rotation: UNTURNED }, 0);
      }
      if (way === "body") {
        world.setField(slot, "gravityScale", 0, 0);
        world.colliders.setMotion(slot, [velocity, ZERO]);
      } else if (way !== "script")
        world.setField(moved, "journey", { to: after(ticks), speed: vec.length(velocity), face: false }, 0);
      for (let tick = 1; tick <= ticks; tick++) {
        if (way === "script") write(slot, after(tick));
        bare.step();
      }
    },
  };
}

const WAYS = ["moveTo", "script", "attachment"];
const PLACES = [0, -300, 2000, 9000, -99_000];

test("a lift or a ferry carries a sleeping crate, whatever moves it, and wherever it is", () => {
  const random = seeded(1);
  for (let round = 0; round < 60; round++) {
    const [way, x, isLift] = [random.pick(WAYS), random.pick(PLACES), round % 2 === 0];
    const [speed, size] = [random.spread(0.02, isLift ? 12 : 2), random.between(0.3, 1.5)];
    using s = scene(round % 3 === 0);
    const deck = s.put(BLOCK, [x, 2, 0], [6, random.between(0.05, 1), 6]);
    const crate = s.put(CRATE, [x, 2.5 + size / 2, 0], [size, size, size]);
    s.step(120);
    const label = JSON.stringify({ way, x, isLift, speed, size });
    expect(s.world.physics.awakeBodies().length, label).toBe(0);
    const before = vec.sub(s.at(crate), s.at(deck));
    s.move(way, deck, isLift ? [0, speed, 0] : [speed, 0, 0], 180);
    // Friction needs this far to bring the crate up to speed.
    const slip = isLift ? 0 : speed ** 2 / (2 * 0.5 * 9.81);
    const wanted = vec.sub(before, [slip, 0, 0]);
    expect.soft(vec.distance(vec.sub(s.at(crate), s.at(deck)), wanted), label).toBeLessThan(0.04);
  }
});

test("a turntable turns a crate", () => {
  using s = scene();
  const [table, crate] = [s.put(BLOCK, [0, 1, 0], [6, 0.2, 6]), s.put(CRATE, [1, 1.6, 0])];
  s.step(60);
  for (let tick = 1; tick <= 120; tick++) {
    s.write(table, [0, 1, 0], rotationOfYaw(tick / 120));
    s.step();
  }
  expect(yawOf(s.world.table.rotation(crate))).toBeCloseTo(1, 1);
  expect(s.at(crate)).toEqual(near([Math.cos(1), 1.6, -Math.sin(1)], 1));
});

test("a paddle of any speed and thickness strikes a crate, and gives it no more than its own speed", () => {
  const random = seeded(2);
  for (let round = 0; round < 80; round++) {
    const [way, speed, size] = [random.pick(WAYS), random.spread(1, 300), random.between(0.2, 1)];
    const gap = 1 + (speed / 60) * random.between(1, 3);
    using s = scene(round % 2 === 0);
    const paddle = s.put(BLOCK, [-gap, 5, 0], [random.spread(0.02, 1), 2, 2]);
    const crate = s.put(CRATE, [0, 5, 0], [size, size, size]);
    s.world.setField(crate, "gravityScale", 0, 0);
    s.step(60);
    s.move(way, paddle, [speed, 0, 0], Math.ceil(((gap + 1) / speed) * 60) + 2);
    const label = JSON.stringify({ way, speed, size, round });
    expect.soft(s.at(crate)[0], label).toBeGreaterThan(s.at(paddle)[0]);
    expect.soft(s.speedOf(crate) / speed, label).toBeCloseTo(1, 0);
  }
});

/** Ticks in which mod 0 is held back, except for each turn of `pattern`, when `script` gets the seconds so far. */
function takeTurns(s, pattern, ticks, script, afterTurn = () => {}) {
  for (let tick = 0, turn = 0; tick < ticks; turn++) {
    const gap = pattern[turn % pattern.length];
    s.world.heldBack.add(0);
    s.step(gap - 1);
    s.world.heldBack.clear();
    tick += gap;
    script(tick / 60);
    s.step();
    afterTurn();
  }
}

test.each([[[2]], [[3]], [[2, 3, 1]], [[8]]])("a mod that runs every %j ticks still carries and strikes", (pattern) => {
  for (const velocity of [
    [1, 0, 0],
    [8, 0, 0],
    [0, 2, 0],
  ]) {
    using s = scene();
    const [deck, crate] = [s.put(BLOCK, [0, 2, 0], [30, 0.2, 6]), s.put(CRATE, [0, 2.6, 0])];
    s.step(60);
    const speeds = [];
    const place = (seconds) => s.write(deck, vec.add([0, 2, 0], vec.scale(velocity, seconds)));
    takeTurns(s, pattern, 180, place, () => speeds.push(s.speedOf(crate)));
    const speed = vec.length(velocity);
    for (const each of speeds.slice(-5)) expect.soft(each, `${velocity}`).toBeCloseTo(speed, 1);
    expect.soft(s.at(crate)[1] - s.at(deck)[1], `${velocity}`).toBeCloseTo(0.6, 1);
    s.step(300);
    expect.soft([s.speedOf(crate), s.at(crate)[1] - s.at(deck)[1]]).toEqual(near([0, 0.6], 1));
  }
  for (const gap of [3, 3.1, 3.2, 3.3]) {
    using s = scene();
    const [paddle, crate] = [s.put(BLOCK, [-gap, 5, 0], [0.05, 2, 2]), s.put(CRATE, [0, 5, 0], [0.2, 0.2, 0.2])];
    s.world.setField(crate, "gravityScale", 0, 0);
    s.put(ZONE, [-1.5, 5, 0], [0.02, 1, 1]);
    s.step(60);
    takeTurns(s, pattern, 40, (seconds) => s.write(paddle, [10 * seconds - gap, 5, 0]));
    expect.soft(Math.abs(s.speedOf(crate) - 10), `${gap}`).toBeLessThan(1);
    expect.soft(s.edges, `${gap}`).toEqual([true, false]);
  }
});

test("a held-back mod's journey carries a crate at its mean speed, and its teleport throws nothing", () => {
  using s = scene();
  const [deck, crate] = [s.put(BLOCK, [0, 2, 0], [30, 0.2, 6]), s.put(CRATE, [0, 2.6, 0])];
  s.step(60);
  takeTurns(s, [2], 6, (seconds) => s.write(deck, [seconds < 0.05 ? 0 : 3, 2, 0]));
  expect(s.speedOf(crate)).toBeLessThan(0.01);
  s.world.setField(deck, "journey", { to: [99, 2, 0], speed: 6, face: false }, 0);
  takeTurns(s, [3], 90, () => {});
  expect(s.speedOf(crate)).toBeCloseTo(2, 1);
});

test("among many bodies, a plough moves those in its way and leaves the others asleep", () => {
  using s = scene();
  const crates = s.spawn(100, CRATE, lattice(100, 5));
  const plough = s.put(BLOCK, [-3, 0.55, 20], [0.2, 1, 2]);
  s.step(60);
  s.move("moveTo", plough, [5, 0, 0], 180);
  expect(crates.slice(40, 43).map((slot) => s.at(slot)[0] > 12)).toEqual([true, true, true]);
  expect(s.world.physics.awakeBodies().length).toBeLessThanOrEqual(4);
});

test("a teleport or a sudden turn throws nothing, and no solid throws a body faster than the limit", () => {
  using s = scene();
  const [deck, crate] = [s.put(BLOCK, [0, 1, 0], [40, 0.2, 40]), s.put(CRATE, [3, 1.6, 0])];
  s.step(20);
  for (const [x, yaw] of [
    [2, 0],
    [0, 0],
    [2, 0],
    [2, 1.5],
    [-9, 0],
  ]) {
    s.write(deck, [x, 1, 0], rotationOfYaw(yaw));
    s.step();
    expect(s.speedOf(crate)).toBeLessThan(0.01);
  }
  for (const speed of [900, 5000, 1e6]) {
    const target = s.put(CRATE, [0, 100, speed / 100]);
    s.move("moveTo", s.put(BLOCK, [-3, 100, speed / 100]), [speed, 0, 0], 3);
    expect(s.speedOf(target)).toBeLessThanOrEqual(MAX_SPEED);
  }
});

test("a solid has a kinematic body only while it moves near a body, and its touch stays open meanwhile", () => {
  using s = scene();
  const bodies = () => s.world.physics.world.bodies.len();
  const [deck, far] = [s.put(ALARM, [0, 1, 0], [6, 0.2, 6]), s.put(BLOCK, [50, 1, 0])];
  const crate = s.put(CRATE, [0, 1.6, 0]);
  s.move("moveTo", far, [1, 0, 0], 60);
  expect(bodies()).toBe(1);
  for (let round = 0; round < 3; round++) {
    s.move("moveTo", deck, [0.5, 0.1, 0], 30);
    expect(bodies()).toBe(2);
    s.step(120);
    expect(bodies()).toBe(1);
  }
  expect(s.edges).toEqual([true]);
  s.move("moveTo", deck, [0.5, 0, 0], 5);
  s.world.despawn(deck, 0);
  s.step(60);
  expect([bodies(), s.edges, s.at(crate)[1]]).toEqual([1, [true, false], expect.closeTo(0.5, 1)]);
});

test("a fast mover and a thin zone touch once, whichever of them moves", () => {
  const random = seeded(3);
  for (let round = 0; round < 400; round++) {
    const [way, x] = [random.pick([...WAYS, "body"]), random.pick(PLACES)];
    const isRound = round % 4 === 0;
    // Round numbers put the ends of steps exactly on the zone's faces.
    const speed = isRound ? random.pick([6, 12, 30, 60, 120]) : random.spread(2, 390);
    const [size, thickness] = isRound ? [0.2, 0.2] : [random.spread(0.05, 1), random.spread(0.02, 0.5)];
    const gap = isRound ? random.pick([1.2, 1.8, 2.2]) : random.between(1, 4);
    const doesZoneMove = way !== "body" && random.pick([true, false]);
    using s = scene(round % 3 === 0);
    const zone = s.put(ZONE, [doesZoneMove ? x - gap : x, 5, 0], [thickness, 2, 2]);
    const thing = s.put(way === "body" ? CRATE : BLOCK, [doesZoneMove ? x : x - gap, 5, 0], [size, size, size]);
    if (round % 5 > 0) s.step(way === "body" ? 1 : 30);
    else if (way !== "moveTo" && way !== "body") s.step();
    s.move(way, doesZoneMove ? zone : thing, [speed, 0, 0], Math.ceil(((gap + 2) / speed) * 60) + 1);
    s.step(3);
    const label = JSON.stringify({ way, x, speed, size, thickness, gap, doesZoneMove, round });
    expect.soft(s.edges, label).toEqual([true, false]);
  }
});

test.each([1, 3])("a mover whose mod skips the tick after its sudden start touches a thin zone at x = %d", (x) => {
  using s = scene();
  s.put(ZONE, [x, 5, 0], [0.1, 2, 2]);
  const thing = s.put(BLOCK, [0, 5, 0], [0.1, 0.1, 0.1]);
  s.step(2);
  takeTurns(s, [1, 2], 3, (seconds) => s.write(thing, [120 * seconds, 5, 0]));
  s.step(3);
  expect(s.edges).toEqual([true, false]);
});

test("fast movers touch where they cross or swing, and not where they follow each other or teleport", () => {
  using s = scene();
  const go = (slot, to) => s.world.setField(slot, "journey", { to, speed: 120, face: false }, 0);
  const touches = () => {
    s.step(10);
    return s.edges.splice(0);
  };
  const [zone, dart] = [s.put(ZONE, [-3, 5, 0], [0.1, 0.1, 0.1]), s.put(BLOCK, [0, 5, -3], [0.1, 0.1, 0.1])];
  go(zone, [3, 5, 0]);
  go(dart, [0, 5, 3]);
  expect(touches(), "crossing").toEqual([true, false]);

  go(s.put(ZONE, [3.5, 20, 0], [0.1, 0.1, 0.1]), [13.5, 20, 0]);
  go(s.put(BLOCK, [0, 20, 0], [6, 6, 6]), [10, 20, 0]);
  expect(touches(), "following").toEqual([]);

  s.write(dart, [3, 5, -1]);
  s.step(5);
  s.write(dart, [3, 5, 1]);
  expect(touches(), "teleporting across").toEqual([]);

  const blade = s.put(ZONE, [0, 40, 0], [0.05, 0.05, 4]);
  s.put(BLOCK, [1.8 * Math.sin(1.05), 40, 1.8 * Math.cos(1.05)], [0.05, 0.05, 0.05]);
  for (let tick = 0; tick < 6; tick++) {
    s.write(blade, [0, 40, 0], rotationOfYaw(tick * 0.3));
    s.step();
  }
  expect(touches(), "swinging").toEqual([true, false]);
});

/** Sends a mod's cubes along x, through everything up to 310 m in one tick. Returns their slots. */
function volley(s, mod, count, zOf, archetype = BLOCK) {
  const slots = s.spawn(count, archetype, (at) => [-5, 5, zOf(at)], { mod });
  for (const [at, slot] of slots.entries())
    s.world.setField(slot, "journey", { to: [310, 5, zOf(at)], speed: 20_000, face: false }, 0);
  return slots;
}

/** The milliseconds that a mod is charged for the last tick. */
function chargeOf({ world }, mod) {
  const { bodiesMs = 0, otherMs = 0 } = world.workload.loads().find((load) => load.mod === mod) ?? {};
  return bodiesMs + otherMs;
}

test("a mod's sweeps among its own entities are charged to it, and limited", () => {
  using s = scene();
  s.spawn(100, ZONE, (at) => [at * 2, 5, 0], { mod: 1, scale: () => [0.1, 2, 400] });
  volley(s, 1, 100, (at) => at * 1.5);
  const [innocent] = volley(s, 2, 1, () => -9);
  let touched = 0;
  s.world.listener.touched = (_touch, started, _slot, other) => {
    if (started && other === innocent) touched++;
  };
  s.step();
  expect(touched).toBe(100);
  expect(s.world.workload.heaviest().mod).toBe(1);
  expect(s.warnings).toEqual([expect.stringMatching(/^1: its fast entities need over 10000 tests/)]);
});

test.each([
  ["large triggers", BLOCK, 400],
  ["small triggers", BLOCK, 15],
  ["large triggers that both sides watch", ALARM, 400],
])("a mod pays for its many %s in another's way, which keeps its own touches", (_, archetype, width) => {
  using s = scene();
  s.spawn(120, ZONE, (at) => [at * 2, 5, 0], { scale: () => [0.1, 2, width] });
  const [goal] = s.spawn(1, ZONE, () => [300, 5, 0], { mod: 1, scale: () => [0.1, 2, 15] });
  s.step();
  volley(s, 1, 60, (at) => at / 5 - 6, archetype);
  let goals = 0;
  s.world.listener.touched = (_touch, started, slot) => {
    if (started && slot === goal) goals++;
  };
  s.step();
  expect(goals).toBe(60);
  expect([chargeOf(s, 0) > 70, chargeOf(s, 1) < 6]).toEqual([true, true]);
  expect(s.warnings).toEqual([expect.stringMatching(/^0: its entities in the way.*over 10000 tests/)]);
});

test("a mod pays for its many movers through another's one trigger", () => {
  using s = scene();
  s.put(ZONE, [100, 5, 0], [0.1, 2, 15]);
  s.step();
  volley(s, 1, 400, (at) => at / 30 - 6);
  s.step();
  expect([s.edges.length, chargeOf(s, 0) < 0.3, chargeOf(s, 1) > 6]).toEqual([400, true, true]);
});

test("a blade that spins inside another mod's triggers needs no tests for them, and keeps its touches", () => {
  using s = scene();
  s.spawn(100, ZONE, () => [0, 5, 0], { scale: () => [50, 4, 50] });
  const [blade] = s.spawn(1, BLOCK, () => [0, 5, 0], { mod: 1, scale: () => [0.1, 0.1, 4] });
  s.step();
  const open = s.open.size;
  for (let tick = 1; tick < 6; tick++) {
    s.write(blade, [0, 5, 0], rotationOfYaw(tick * 0.3));
    s.step();
  }
  expect([s.open.size, chargeOf(s, 0) < 0.5, chargeOf(s, 1) < 0.01]).toEqual([open, true, true]);
});

test("a fast solid pays no more for another mod's many bodies in its way than for one", () => {
  const [one, many] = [1, 60].map((count) => {
    using s = scene();
    s.spawn(count, CRATE, (at) => [0, 0.5, at * 2]);
    const [plough] = s.spawn(1, BLOCK, () => [-2, 0.6, 60], { mod: 1, scale: () => [0.1, 1, 130] });
    s.step(5);
    s.move("moveTo", plough, [60, 0, 0], 1);
    return chargeOf(s, 1);
  });
  expect(many).toBeCloseTo(one, 2);
});

test("a slow body goes its way anywhere in the world, and a sliding one stops and sleeps", () => {
  const random = seeded(4);
  for (let round = 0; round < 40; round++) {
    const far = () => random.pick([1, -1]) * random.spread(100, 99_900);
    const from = [far(), Math.abs(far()), far()];
    const direction = vec.normalize([random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)]);
    const velocity = vec.scale(direction, random.spread(0.06, 5));
    using s = scene();
    const [drifter, slider] = [s.put(CRATE, from), s.put(CRATE, [from[0], 0.5, from[2]])];
    s.step();
    s.world.colliders.setMotion(slider, [[2, 0, 0], ZERO]);
    const start = s.at(drifter);
    s.move("body", drifter, velocity, 180);
    const label = JSON.stringify({ from, velocity });
    const error = vec.distance(s.at(drifter), vec.add(start, vec.scale(velocity, 3)));
    expect.soft(error / (vec.length(velocity) * 3), label).toBeLessThan(0.02);
    expect.soft(Math.abs(s.at(slider)[0] - from[0] - 4 / 9.81), label).toBeLessThan(0.03);
    expect
      .soft(
        s.world.physics.awakeBodies().map(({ key }) => key),
        label,
      )
      .toEqual([drifter]);
  }
});

test("a body falls and flies freely with solids attached to it, which still stop other bodies", () => {
  const random = seeded(5);
  for (let round = 0; round < 20; round++) {
    using s = scene(round % 2 === 0);
    const velocity = [random.spread(0.1, 100), random.between(0, 20), 0];
    const [holder, free] = [s.put(CRATE, [0, 50, 0]), s.put(CRATE, [0, 50, 20])];
    const plates = [s.put(ALARM, [0, 50, 0]), s.put(ALARM, [0, 50, 0])];
    if (round % 4 < 2) s.step();
    for (const [index, plate] of plates.entries()) {
      const offset = [random.between(0, 1.5), random.between(-0.5, 0.5), 0];
      const to = s.world.table.uid(index === 1 && round % 3 === 0 ? plates[0] : holder);
      s.world.setField(plate, "attachment", { to, offset, rotation: UNTURNED }, 0);
    }
    for (const slot of [holder, free]) s.world.colliders.setMotion(slot, [velocity, ZERO]);
    const start = vec.sub(s.at(holder), s.at(free));
    s.step(60);
    expect.soft(vec.sub(s.at(holder), s.at(free)), `round ${round}`).toEqual(near(start));
    expect.soft(s.edges.filter(Boolean).length, `round ${round}`).toBe(s.edges.length / 2);
  }
  using s = scene();
  const [holder, tray, load] = [s.put(CRATE, [0, 0.5, 0]), s.put(BLOCK, ZERO, [3, 0.2, 3]), s.put(CRATE, [1, 3, 0])];
  s.world.setField(tray, "attachment", { to: s.world.table.uid(holder), offset: [0, 0.5, 0], rotation: UNTURNED }, 0);
  s.step(120);
  expect([s.at(holder), s.at(load)]).toEqual([near([0, 0.5, 0], 1), near([1, 1.6, 0], 1)]);
});

test("in a session: a model's part lifts, a walker pushes, a fast zone finds a player, and offsets scale", async () => {
  const manifest = [
    '[[declares.archetype]]\nid = "lift"\nscene = "lift.glb"',
    box("crate", [1, 1, 1], 'body = "dynamic"'),
    box("block", [1, 1, 1]),
    box("sheet", [0.05, 2, 2], "solid = false", "contact = true"),
  ].join("\n");
  const files = { "lift.glb": glbOf([{ name: "deck", position: [0, 0.1, 0], box: [3, 0.2, 3] }]) };
  const { session, run, heard } = await labOf(labMod("test:lab", manifest, LOG_TOUCHES, files));
  const at = (id) => run(`return Entity.byId("${id}").position`);
  await run(
    'Entity.ensure("lift", "lift", { position: [9, 0, 0] }); Entity.ensure("a", "crate", { position: [9, 0.7, 0] })',
  );
  await session.step(60);
  await run('let y = 0.1; kept.everyTick = () => { Entity.byId("lift").part("deck").position = [0, y += 0.1, 0] }');
  await session.step(30);
  const [deck, crate] = await run('return [Entity.byId("lift").part("deck").position, Entity.byId("a").position]');
  expect([deck[1] > 3, crate[1] - deck[1]]).toEqual([true, expect.closeTo(0.6, 1)]);

  await run(
    'Entity.ensure("b", "crate", { position: [2, 0.5, 9] }); Entity.ensure("w", "block", { position: [0, 0.5, 9] }).walkTo([5, 0.5, 9], { speed: 3 })',
  );
  await session.step(120);
  expect((await at("b"))[0]).toBeGreaterThan((await at("w"))[0] + 0.9);

  const ada = await session.join("ada");
  await ada.teleport([0, 0, -9]);
  await run('Entity.ensure("s", "sheet", { position: [-5, 1.1, -9] }).moveTo([7, 1.1, -9], { speed: 200 })');
  await session.step(6);
  expect(await heard()).toEqual(["started s ada", "ended s ada"]);

  await run(
    'Entity.ensure("hat", "block").attach(Entity.ensure("h", "block", { position: [0, 9, 0], yaw: Math.PI / 2 }), { offset: [1, 1, 0] })',
  );
  await run('Entity.byId("h").scale = [2, 3, 4]');
  expect(await at("hat")).toEqual(near([0, 12, -2]));
});
