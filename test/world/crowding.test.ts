import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Change } from "../../host/world/changes.ts";
import { CROWD } from "../../host/world/footprint.ts";
import { archetypeOf, ballScene, bareWorld, lattice } from "../support/bare-world.ts";

const TRIGGER = { solid: false, contact: true };
const scene = (index, collider = "mesh") => ({ form: { kind: "scene", scene: index, collider } });
const [SOLID, CRATE, SENSOR, ZONE, PLANE] = [0, 1, 2, 3, 4];
const KINDS = [
  archetypeOf(),
  archetypeOf({ body: "dynamic" }),
  archetypeOf(TRIGGER),
  archetypeOf(TRIGGER, [2000, 20, 2000]),
  archetypeOf(TRIGGER, [100_000, 1, 100_000]),
];
const spot = () => [0.5, 5.5, 0.5];
const UPRIGHT = [0, 0, 0, 1];

test("a pile gets colliders up to its limit with one warning, and another mod's entity in the same spot gets its own", () => {
  for (const [kind, most] of [
    [SOLID, CROWD.plain],
    [CRATE, CROWD.dynamic],
    [SENSOR, CROWD.contact],
  ]) {
    using it = bareWorld(KINDS);
    const pile = it.spawn(2000, kind, spot);
    const innocent = it.spawn(1, kind, spot, { mod: 1 });
    it.world.colliders.sync();
    expect([it.built(pile), it.built(innocent)]).toEqual([most, 1]);
    expect(it.warnings).toEqual([expect.stringMatching(/^0: .*t:a\/archetype\/thing.* one spot.*spread them out/)]);
  }
});

test("what waits gets its collider when others leave or it moves away, and touches stay paired", () => {
  using it = bareWorld(KINDS);
  const pile = it.spawn(CROWD.contact + 3, SENSOR, spot);
  const [first, second, third] = pile.slice(-3);
  it.step();
  it.world.despawn(pile[0], 0);
  it.world.pose(third, [50, 5, 0], UPRIGHT);
  it.step();
  expect([first, second, third].map((slot) => it.built([slot]))).toEqual([1, 0, 1]);

  const [visited] = it.spawn(1, SENSOR, () => [50, 5, 0], { mod: 1 });
  it.step();
  const before = it.open.size;
  it.world.pose(third, spot(), UPRIGHT);
  it.step();
  expect([it.built([third]), it.built([visited]), before - it.open.size]).toEqual([0, 1, 2]);
  for (const slot of pile) it.world.despawn(slot, 0);
  it.step();
  expect(it.open.size).toBe(0);
});

test("a dynamic body that waits stays put, and sets off at the speed that it was given", () => {
  using it = bareWorld(KINDS);
  const pile = it.spawn(CROWD.dynamic + 1, CRATE, spot);
  const last = pile.pop();
  it.world.colliders.setMotion(last, [
    [30, 0, 0],
    [0, 0, 0],
  ]);
  it.step();
  expect(it.world.table.position(last)).toEqual(spot());
  for (const slot of pile) it.world.despawn(slot, 0);
  it.step(2);
  expect(it.world.table.position(last)[0]).toBeCloseTo(1.5, 1);
});

test("dynamic bodies that converge by themselves are stopped at the limit too", () => {
  using it = bareWorld(KINDS);
  const place = lattice(400, 1.5, 50.5);
  const swarm = it.spawn(400, CRATE, place);
  for (const [at, slot] of swarm.entries()) {
    it.world.setField(slot, "gravityScale", 0, 0);
    it.world.setField(slot, "ignoreGroups", [0], 0);
    it.world.colliders.setMotion(slot, [
      [(0.5 - place(at)[0]) * 6, 0, (0.5 - place(at)[2]) * 6],
      [0, 0, 0],
    ]);
  }
  it.step(10);
  expect(it.built(swarm)).toBeLessThan(200);
});

test("a heap, a kill plane, a zone over thousands, many mods' zones and a scene of many meshes are left alone", () => {
  const rooms = ballScene(
    4,
    Array.from({ length: 400 }, (_, at) => lattice(400, 0.7)(at)),
  );
  using it = bareWorld([...KINDS, archetypeOf({ ...scene(0), contact: true })], [rooms]);
  const all = [
    ...it.spawn(343, CRATE, (at) => [-20 - (at % 7), 0.5 + Math.floor(at / 49), Math.floor(at / 7) % 7]),
    ...it.spawn(1, PLANE, () => [0, -50, 0]),
    ...it.spawn(1, ZONE, () => [0, 0, 0]),
    ...it.spawn(3000, SOLID, lattice(3000, 3)),
    ...it.spawn(1, 5, () => [0, 40, 0]),
    ...Array.from({ length: 150 }, (_, mod) => it.spawn(1, SENSOR, () => [0, 90, 0], { mod })).flat(),
  ];
  it.step(10);
  expect([it.built(all), it.warnings]).toEqual([all.length, []]);
});

test("world-sized triggers give way, whether they come before or after what they cover, and come back when it goes", () => {
  for (const zonesFirst of [true, false]) {
    using it = bareWorld(KINDS, [], { overlaps: 2500 });
    const spawnZones = () => it.spawn(20, ZONE, () => [0, 0, 0], { mod: 1 });
    const early = zonesFirst ? spawnZones() : null;
    it.step();
    const props = it.spawn(1000, SOLID, lattice(1000, 3));
    const zones = early ?? spawnZones();
    it.step();
    expect([it.built(props), it.built(zones)]).toEqual([1000, 2]);
    expect(it.warnings).toEqual([expect.stringMatching(/^1: .*raise overlaps under \[limits\]/)]);
    for (const slot of props) it.world.despawn(slot, 0);
    it.step();
    expect(it.built(zones)).toBe(20);
  }
});

test("colliders and collision triangles are limited for each mod, and instances at one scale share their triangles", () => {
  const many = ballScene(
    4,
    Array.from({ length: 100 }, (_, at) => [at * 2, 0, 0]),
  );
  const kinds = [archetypeOf(scene(0)), archetypeOf(scene(1)), archetypeOf({ ...scene(1), contact: true })];
  using it = bareWorld(kinds, [many, ballScene(32)], { colliders: 1000, collisionTriangles: 10_000 });
  const scenes = it.spawn(50, 0, (at) => [0, 0, at * 3]);
  const scaled = it.spawn(50, 1, lattice(50, 5, 20), { mod: 1, scale: (at) => [1 + at / 100, 1, 1] });
  const alike = it.spawn(50, 1, lattice(50, 5, 40), { mod: 2 });
  const detailed = it.spawn(50, 2, spot, { mod: 3 });
  it.world.colliders.sync();
  expect([scenes, scaled, alike, detailed].map(it.built)).toEqual([10, 5, 50, 4]);
  expect(it.warnings.map((text) => /raise \w+|simpler shapes/.exec(text)[0])).toEqual([
    "raise colliders",
    "raise collision_triangles",
    "simpler shapes",
  ]);
  for (const slot of detailed) it.world.despawn(slot, 3);
  it.world.despawn(scenes[0], 0);
  it.world.despawn(scaled[0], 1);
  it.step();
  expect([scenes, scaled].map(it.built)).toEqual([10, 5]);
});

test("a big mesh that is rescaled on every tick is rebuilt only now and then, and ends up at its last scale", () => {
  using it = bareWorld([archetypeOf(scene(0))], [ballScene(100)]);
  const [slot] = it.spawn(1, 0, () => [0, 10, 0]);
  it.step();
  const { shapes } = it.world.physics;
  const acquire = shapes.acquire.bind(shapes);
  const scales = [];
  shapes.acquire = (geometry) => scales.push(geometry.stretch[0][0]) && acquire(geometry);
  for (let tick = 1; tick <= 32; tick++) {
    it.world.table.transform(slot).fill(1 + tick / 8, 7);
    it.world.moved(slot, Change.scale, 0);
    it.step();
  }
  it.step(20);
  expect(scales.length).toBeLessThan(12);
  expect(scales.at(-1)).toBe(5);
  expect(it.warnings[0]).toMatch(/rescale less often/);
});

test("the work of journeys and of awake bodies is put down to the mod that spawned them", () => {
  using it = bareWorld(KINDS);
  it.spawn(20, CRATE, lattice(20, 3, 100), { mod: 1 });
  const walkers = it.spawn(1000, SOLID, lattice(1000, 3), { mod: 2 });
  it.step(2);
  expect(it.world.workload.loads().map(({ mod }) => mod)).toEqual([1]);
  for (const slot of walkers) it.world.setField(slot, "journey", { to: [9000, 0, 0], speed: 1, face: false }, 2);
  it.step(2);
  expect(it.world.workload.heaviest().mod).toBe(2);
});

test("no accepted size, scale, place or speed makes Rapier panic, and all room is given back afterwards", async () => {
  const shapes = [0.0001, 1, 100_000].flatMap((size) => [
    { kind: "box", size: [size, 1, size] },
    { kind: "sphere", radius: size },
    { kind: "capsule", radius: size, length: 1 },
    { kind: "cylinder", radius: 1, height: size },
  ]);
  const forms = [
    ...shapes.map((shape) => ({ form: { kind: "shape", shape } })),
    ...["mesh", "hull", "box"].map((kind) => scene(0, kind)),
  ];
  const roles = [
    {},
    TRIGGER,
    { body: "dynamic", contact: true, mass: 1e-6 },
    { body: "dynamic", mass: 1e9, restitution: 1 },
  ];
  const kinds = forms.flatMap((form) => roles.map((role) => archetypeOf({ ...form, ...role })));
  const triple = (...values) => fc.tuple(...[0, 1, 2].map(() => fc.constantFrom(...values)));
  const entity = fc.record({
    kind: fc.nat(kinds.length - 1),
    position: triple(0, 0, 0.5, 1e5, -1e5, 5e-324),
    scale: triple(1, 1, 0, -1, 1000, 1e-3, 1e-300),
    later: triple(1, 0, 1000, -1e-30),
    speed: triple(0, 1000, -1000),
    continuous: fc.boolean(),
    gravityScale: fc.constantFrom(1, 100, -100),
  });
  const property = fc.property(fc.array(entity, { minLength: 3, maxLength: 6 }), (entities) => {
    using it = bareWorld(
      kinds,
      [
        ballScene(4, [
          [0, 0, 0],
          [1, 0, 0],
        ]),
      ],
      { colliders: 12 },
    );
    const { world } = it;
    const player = world.players.join("ada", "ada");
    const slots = entities.map(({ kind, position, scale, speed, continuous, gravityScale }) => {
      const [slot] = it.spawn(1, kind, () => position, { scale: () => scale });
      world.setField(slot, "continuous", continuous, 0);
      world.setField(slot, "gravityScale", gravityScale, 0);
      world.colliders.setMotion(slot, [speed, speed]);
      return slot;
    });
    it.step(3);
    for (const [at, slot] of slots.entries()) {
      if (!world.table.isAlive(slot)) continue;
      if (at % 2 === 0 && world.table.archetype(slot).form.kind === "scene")
        world.setPart(slot, 0, "scale", entities[at].later, 0);
      world.table.transform(slot).set(entities[at].later, 7);
      world.moved(slot, Change.scale, 0);
    }
    it.step(3);
    expect(
      [...slots.flatMap((slot) => [...world.table.transform(slot)]), ...player.position].every(Number.isFinite),
    ).toBe(true);
    for (const slot of slots) world.despawn(slot, 0);
    it.step(2);
    expect(it.open.size).toBe(0);
    const fresh = it.spawn(13, 16, spot);
    it.step();
    expect(it.built(fresh)).toBe(12);
  });
  await fc.assert(property, { seed: 4, numRuns: Number(process.env.MODYARD_RUNS ?? 100), endOnFailure: true });
});

test("a body can be despawned straight after a step in which no time passes", () => {
  using it = bareWorld(KINDS);
  const [first, second] = it.spawn(2, CRATE, lattice(2, 5, 9));
  it.world.step(() => {}, true);
  expect(it.world.table.position(second)).toEqual([5, 9, 0]);
  it.world.despawn(first, 0);
  it.step(3);
  expect(it.world.table.position(second)[1]).toBeLessThan(9);
});
