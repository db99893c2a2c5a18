import { expect, test } from "vitest";
import { BLOCKING, CollisionLayer } from "../../host/physics/groups.ts";
import { castRay, overlapping } from "../../host/physics/queries.ts";
import { Change } from "../../host/world/changes.ts";
import { CROWD } from "../../host/world/footprint.ts";
import { vec } from "../../sdk/vectors.ts";
import { archetypeOf, ballScene, bareWorld, lattice } from "../support/bare-world.ts";

const SPHERE = { kind: "shape", shape: { kind: "sphere", radius: 0.4 }, color: 0 };
const [CRATE, WALL, MODEL, COIN, PROBE, ZONE, BALL] = [0, 1, 2, 3, 4, 5, 6];
const ARCHETYPES = [
  archetypeOf(),
  archetypeOf({}, [7, 2, 0.5]),
  archetypeOf({ form: { kind: "scene", scene: 0, collider: "box" } }),
  archetypeOf({ solid: false, interact: true }),
  archetypeOf({ solid: false, contact: true }),
  archetypeOf({ solid: false, contact: true }, [70, 1, 30]),
  archetypeOf({ form: SPHERE, body: "dynamic", contact: true, restitution: 0.5 }),
];
const SCENES = [
  ballScene(4, [
    [0, 0, 0],
    [1.5, 0, 0],
  ]),
];
const collidersOf = ({ world }) => world.physics.world.colliders.len();

function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** All that can be observed of a busy world, tick by tick. */
function play(seed: number, alwaysInRapier: number) {
  using it = bareWorld(ARCHETYPES, SCENES, {}, alwaysInRapier);
  const { world } = it;
  const { table, players, physics } = world;
  const random = seeded(seed);
  const upTo = (reach) => (random() * 2 - 1) * reach;
  const spot = () => [upTo(45), 0.5 + random() * 2, upTo(45)];
  const pick = (list) => list[Math.floor(random() * list.length)];
  const make = (kind) => ({ slot: it.spawn(1, kind, spot)[0], way: random() < 0.5 ? [upTo(0.1), 0, upTo(0.1)] : null });
  const passives = Array.from({ length: 500 }, () => make(pick([CRATE, CRATE, CRATE, CRATE, WALL, MODEL, COIN])));
  const triggers = [ZONE, PROBE, PROBE, PROBE].map(make);
  const walkers = ["ada", "bob"].map((id) => players.join(id, id));
  // Each in a lane of its own: the order in which Rapier solves a pile depends on what else it holds.
  const balls = it.spawn(3, BALL, (at) => [200, 0.4, at * 20]);
  it.spawn(3, WALL, (at) => [200, 1, at * 20 + 10]);
  it.step();
  for (const [at, slot] of balls.entries())
    world.colliders.setMotion(slot, [[0, 0, 10 + at * 5], vec.scale(spot(), 0)]);

  let edges = [];
  world.listener.touched = (_, started, slot, other) => edges.push(`${started} ${slot} ${other}`);
  const nameOf = (owner) => (owner.kind === "entity" ? `${owner.instance.key}/${owner.node}` : owner.kind);
  const seen = [];
  for (let tick = 0; tick < 240; tick++) {
    for (const { slot, way } of [...passives, ...triggers])
      if (way) world.pose(slot, vec.add(table.position(slot), way), table.rotation(slot));
    const one = pick(passives);
    if (tick % 4 === 0) world.pose(one.slot, spot(), [0, Math.sin(tick), 0, Math.cos(tick)]);
    else if (tick % 4 === 1) {
      table.transform(one.slot).fill(pick([0.5, 1, 3, 6]), 7);
      world.moved(one.slot, Change.scale, 0);
    } else if (tick % 4 === 2) {
      world.despawn(one.slot, 0);
      Object.assign(one, make(CRATE));
    }
    if (tick % 50 === 25) world.pose(pick(triggers).slot, spot(), [0, Math.SQRT1_2, 0, Math.SQRT1_2]);
    if (tick % 60 === 30) players.teleport(pick(walkers), spot(), null);
    for (const player of tick % 20 === 0 ? walkers : [])
      player.queue({ sequence: tick, x: upTo(1), z: upTo(1), jump: random() < 0.3, hold: true, yaw: 0, pitch: 0 });
    it.step();

    const rays = [0, 1, 2].map(() => {
      const ray = {
        origin: vec.add(spot(), [0, 3, 0]),
        direction: vec.normalize([upTo(1), -0.1, upTo(1)]),
        length: 80,
      };
      const hit = castRay(physics, ray, BLOCKING | CollisionLayer.pickUp);
      // From inside several at once, any of them is the first.
      return hit && [hit.distance > 0 && nameOf(hit.owner), hit.distance];
    });
    const volume = tick % 2 ? { radius: 6 } : { size: [20, 1, 3] };
    const inside = overlapping(
      physics,
      { center: spot(), ...volume },
      CollisionLayer.solid | CollisionLayer.pickUp,
    ).map(nameOf);
    const places = [...walkers.map(({ position }) => position), ...balls.map((slot) => table.position(slot))];
    seen.push({ tick, edges: edges.sort(), rays, inside: inside.sort(), places });
    edges = [];
  }
  return { seen, colliders: collidersOf(it) };
}

test.each([1, 2, 3])("touches, walks, bounces and queries are the same with culling as without (seed %i)", (seed) => {
  const [plain, lazy] = [play(seed, Infinity), play(seed, 0)];
  for (const [tick, expected] of plain.seen.entries()) {
    // Rapier's rounding depends on the order in which it meets colliders.
    const places = expected.places.map((place) => place.map((part) => expect.closeTo(part, 3)));
    const rays = expected.rays.map((hit) => hit && [hit[0], expect.closeTo(hit[1], 3)]);
    expect(lazy.seen[tick]).toEqual({ ...expected, places, rays });
  }
  expect(plain.seen.flatMap(({ edges }) => edges).length).toBeGreaterThan(100);
  expect(plain.seen.at(-1).places.at(-1)[2], "a ball has bounced off its wall").toBeLessThan(50);
  expect(lazy.colliders).toBeLessThan(plain.colliders * 0.8);
});

test("Rapier holds only what is near a walker, and lets it go once the walker has left", () => {
  using it = bareWorld(ARCHETYPES, SCENES, {}, 0);
  it.spawn(2500, CRATE, lattice(2500, 3));
  it.step();
  expect(collidersOf(it), "the ground").toBe(1);

  const ada = it.world.players.join("ada", "ada");
  it.world.players.teleport(ada, [60, 1.2, 60], null);
  it.step(30);
  expect(ada.position[1], "the player stands on a crate").toBeCloseTo(1, 2);
  expect(collidersOf(it)).toBeLessThan(40);
  it.world.players.leave(ada);
  it.step(30);
  expect(collidersOf(it)).toBe(1);
});

test("a trigger gives colliders only to what it is about to touch, and meets a thin mover that steps over it", () => {
  const thin = [0.02, 1, 1];
  using it = bareWorld([archetypeOf({}, thin), archetypeOf({ solid: false, contact: true }, thin)], [], {}, 0);
  const { world } = it;
  const starts = [];
  world.listener.touched = (_, started, __, other) => started && starts.push(other);
  it.spawn(1, 1, () => [2, 2, 2]);
  it.spawn(1, 0, () => [2, 2, 3.9]);
  const [blade] = it.spawn(1, 0, () => [-0.1, 2, 2]);
  it.step();
  // The map's, and the trigger's.
  expect(collidersOf(it)).toBe(2);
  for (let tick = 0; tick < 20; tick++) {
    world.pose(blade, vec.add(world.table.position(blade), [0.2, 0, 0]), world.table.rotation(blade));
    it.step();
  }
  expect(starts).toEqual([blade]);
});

test("a long bar that spins fast meets a trigger at its tip as often with culling as without", () => {
  const touchesWith = (alwaysInRapier: number): number => {
    const kinds = [archetypeOf({}, [20, 1, 1]), archetypeOf({ solid: false, contact: true }, [0.3, 0.3, 0.3])];
    using it = bareWorld(kinds, [], {}, alwaysInRapier);
    const { world } = it;
    let touches = 0;
    world.listener.touched = (_, started) => started && touches++;
    it.spawn(1, 1, () => [6.8, 5, 6.8]);
    const [bar] = it.spawn(1, 0, () => [0, 5, 0]);
    it.step();
    for (let tick = 1; tick <= 240; tick++) {
      const angle = tick * 0.4;
      world.pose(bar, [0, 5, 0], [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)]);
      it.step();
    }
    return touches;
  };
  expect(touchesWith(Infinity)).toBeGreaterThan(25);
  expect(touchesWith(0)).toBe(touchesWith(Infinity));
});

test("solids that were piled up while nothing was near are held to the limit once something is", () => {
  using it = bareWorld(ARCHETYPES, SCENES, {}, 0);
  const pile = it.spawn(900, CRATE, (at) => [0.5 + (at % 3), 0.5, 0.5]);
  it.step();
  for (const slot of pile) it.world.pose(slot, [3.5, 0.5, 3.5], [0, 0, 0, 1]);
  it.step();
  expect(it.warnings).toEqual([]);

  it.spawn(1, PROBE, () => [3.5, 2, 3.5]);
  it.step();
  expect(it.built(pile)).toBe(CROWD.plain);
  expect(collidersOf(it), "with the ground and the trigger").toBe(CROWD.plain + 2);
  expect(it.warnings).toEqual([expect.stringMatching(/one spot/)]);
});
