import RAPIER from "@dimforge/rapier3d-compat";
import * as fc from "fast-check";
import { BoxGeometry } from "three";
import { expect, onTestFinished, test, vi } from "vitest";
import { CharacterCapsule } from "../../host/physics/character-capsule.ts";
import { rotationOfYaw, vec } from "../../sdk/vectors.ts";
import { archetypeOf, bareWorld } from "../support/bare-world.ts";

const between = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((value) => value / 1000);
const SITE = { x: between(-300, 300), z: between(-300, 300), yaw: between(-3.14, 3.14) };
const check = (shape, holds, numRuns = 40) =>
  fc.assert(
    fc.property(fc.record({ ...SITE, ...shape }), (values) => {
      using site = siteAt(values);
      holds(site, values);
    }),
    { seed: 19, numRuns, endOnFailure: true },
  );

/** A cube as a mesh, less the triangles from `from` up to `to`. */
function cubeScene(from = 0, to = 0) {
  const { attributes, index } = new BoxGeometry(1, 1, 1, 3, 1, 3);
  const indices = new Uint32Array([...index.array].toSpliced(3 * from, 3 * (to - from)));
  const node = { name: "", parent: -1, position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
  const [nodes, meshes] = [[{ ...node, mesh: 0, fileIndex: 0 }], [{ positions: attributes.position.array, indices }]];
  return { hash: "", references: [], scene: { nodes, meshes, bounds: null, drawnBounds: null, animations: [] } };
}
const [BOX, MESH, HOUSE, FLOORLESS, BODY] = [0, 1, 2, 3, 4];
const SCENES = [cubeScene(), cubeScene(0, 2), cubeScene(30, 48)];
const ARCHETYPES = [
  archetypeOf(),
  ...SCENES.map((_, scene) => archetypeOf({ form: { kind: "scene", scene, collider: "mesh" } })),
  archetypeOf({ body: "dynamic", mass: 8 }),
];

/** A world with one player. All its positions and directions are relative to a place and a heading. */
function siteAt({ x, z, yaw }) {
  const bare = bareWorld(ARCHETYPES, SCENES);
  const { world } = bare;
  const turn = rotationOfYaw(yaw);
  const toWorld = (point) => vec.add([x, 0, z], vec.rotate(point, turn));
  const toSite = (point) => vec.rotate(vec.sub(point, [x, 0, z]), rotationOfYaw(-yaw));
  const player = world.players.join("ada", "ada");
  const squeezes = [];
  world.players.onSqueeze = (_, slot) => squeezes.push(slot);
  world.players.teleport(player, toWorld([0, 0, 0]), 0);
  return {
    ...{ world, player, squeezes, toWorld },
    [Symbol.dispose]: bare[Symbol.dispose],
    feet: () => toSite(player.position),
    at: (slot) => toSite(world.table.position(slot)),
    put: (position) => world.players.teleport(player, toWorld(position), null),
    add: (archetype, position, size) => world.spawn(archetype, 0, [...toWorld(position), ...turn, ...size], 0),
    send: (slot, to, speed, more = {}) =>
      world.setField(slot, "journey", { to: toWorld(to), speed, face: false, ...more }, 0),
    /** Returns the position of the feet after each tick. */
    run(ticks, direction = [0, 0, 0], jump = false) {
      const [x, , z] = vec.rotate(direction, turn);
      player.queue({ type: "move", sequence: 1, x, z, jump, hold: true, yaw: player.yaw, pitch: 0 });
      return Array.from({ length: Math.ceil(ticks) }, () => bare.step() ?? toSite(player.position));
    },
  };
}
const most = (path, axis) => Math.max(...path.map((point) => point[axis]));

test("a jump on a moving platform lands where it began", async () => {
  await check({ vx: between(-12, 12), vy: between(-3, 5), vz: between(-12, 12) }, (site, { vx, vy, vz }) => {
    const deck = site.add(BOX, [0, 20, 0], [6, 0.4, 6]);
    site.put([1, 20.2, 1]);
    site.run(5);
    site.send(deck, [10 * vx, 20 + 10 * vy, 10 * vz], Math.hypot(vx, vy, vz) || 1);
    site.run(10);
    site.run(20, undefined, true);
    expect(site.feet()[1] - site.at(deck)[1]).toBeGreaterThan(1.2);
    site.run(40);
    expect(vec.distance(vec.sub(site.feet(), site.at(deck)), [1, 0.2, 1])).toBeLessThan(0.05);
  });
});

test("a player who walks off a platform keeps its velocity until they land", async () => {
  await check(
    { speed: between(1, 12) },
    (site, { speed }) => {
      const deck = site.add(BOX, [0, 5, 0], [2, 0.4, 2]);
      site.put([0, 5.2, 0]);
      site.run(5);
      site.send(deck, [100, 5, 0], speed);
      const path = site.run(90, [0, 0, 1]);
      const landing = path.findIndex(([, y]) => y < 0.01);
      expect((path[landing - 1][0] - path[landing - 11][0]) * 6).toBeCloseTo(speed, 1);
      expect(path.at(-1)[0]).toBeCloseTo(path[landing + 1][0], 2);
    },
    15,
  );
});

test("a platform that leaps once does not fling a player who jumps just then", () => {
  using site = siteAt({ x: 0, z: 0, yaw: 0 });
  const deck = site.add(BOX, [0, 5, 0], [6, 0.4, 6]);
  site.put([0, 5.2, 0]);
  site.run(5);
  site.world.pose(deck, [1, 5, 0], [0, 0, 0, 1]);
  expect(site.run(60, undefined, true).at(-1)[0]).toBeCloseTo(1);
});

test("a turning platform turns its rider by its own angle", async () => {
  await check(
    { rate: between(-0.1, 0.1), out: between(0, 2) },
    (site, { rate, out, yaw }) => {
      const deck = site.add(BOX, [0, 1, 0], [6, 0.4, 6]);
      site.put([out, 1.2, 0]);
      site.run(5);
      for (let tick = 1; tick <= 30; tick++) {
        site.world.pose(deck, site.toWorld([0, 1, 0]), rotationOfYaw(yaw + tick * rate));
        site.run(1);
      }
      expect(site.player.yaw).toBeCloseTo(30 * rate, 2);
    },
    15,
  );
});

const KIND = fc.constantFrom(BOX, MESH);

test("a door pushes a player up to a wall and never through it, reports one squeeze, and lets them walk out", async () => {
  const shape = { speed: between(0.3, 15), thick: between(0.05, 2), wall: between(0.02, 1), mover: KIND, still: KIND };
  await check(
    { ...shape, lean: between(-1, 1) },
    (site, { speed, thick, wall, mover, still, lean }) => {
      site.add(still, [1 + wall / 2, 2, 0], [wall, 4, 20]);
      const door = site.add(mover, [-0.5 - thick / 2, 1.3, 0], [thick, 2.6, 4]);
      site.run(3);
      site.send(door, [1 - thick / 2, 1.3, 0], speed);
      const path = site.run(90 / speed + 10, [Math.max(0, lean), 0, 0]);
      expect(most(path, 0)).toBeLessThan(0.72);
      expect(most(path, 1)).toBeLessThan(0.05);
      expect(site.feet()[0]).toBeGreaterThan(0.68 - speed / 60 - 0.03);
      expect(site.squeezes).toEqual([door]);
      expect(site.run(60, [-1, 0, 0]).at(-1)[0]).toBeLessThan(-4);
      expect(site.run(60, [1, 0, 0]).at(-1)[0], "it is solid again").toBeLessThan(0.72 - thick);
    },
    80,
  );
});

test("a lift never puts its rider through the floor above, nor a press through the floor below", async () => {
  const shape = { speed: between(0.3, 12), thick: between(0.05, 1), mover: KIND, still: KIND, rises: fc.boolean() };
  await check(
    shape,
    (site, { speed, thick, mover, still, rises }) => {
      site.add(still, [0, rises ? 7.5 + thick / 2 : 5 - thick / 2, 0], [8, thick, 8]);
      const slab = site.add(mover, [0, rises ? 4.9 : 7.5, 0], [3, 0.2, 3]);
      site.put([0.3, 5, 0.2]);
      site.run(5);
      site.send(slab, [0, rises ? 7.2 : 5.3, 0], speed);
      const path = site.run(140 / speed + 10);
      if (rises) expect(most(path, 1)).toBeLessThan(5.73);
      else expect(Math.min(...path.map(([, y]) => y))).toBeGreaterThan(4.95);
      expect(site.squeezes).toEqual([slab]);
    },
    80,
  );
});

test("a solid that has room pushes a player all the way, with no squeeze", async () => {
  await check({ speed: between(0.3, 15), thick: between(0.05, 2), mover: KIND }, (site, { speed, thick, mover }) => {
    const door = site.add(mover, [-0.5 - thick / 2, 1.3, 0], [thick, 2.6, 4]);
    site.run(3);
    site.send(door, [2 - thick / 2, 1.3, 0], speed);
    expect(site.run(150 / speed + 10).at(-1)[0]).toBeCloseTo(2.31, 1);
    expect(site.squeezes).toEqual([]);
  });
});

test("a walking solid never shoves a player", async () => {
  await check(
    { speed: between(1, 15), size: between(0.5, 2), aside: between(-0.4, 0.4) },
    (site, { speed, size, aside }) => {
      const walker = site.add(BOX, [-3, size / 2, aside], [size, size, size]);
      const [start] = site.run(3).slice(-1);
      site.send(walker, [3, size / 2, aside], speed, { walk: true });
      for (const feet of site.run(360 / speed + 5)) expect(vec.distance(feet, start)).toBeLessThan(0.001);
      expect(site.squeezes).toEqual([]);
    },
    20,
  );
});

test("a player in a closed model gets out on their own side of a wall, however they got in", async () => {
  const shape = { width: between(0.7, 12), height: between(1, 9), off: between(-0.45, 0.45) };
  const kinds = { kind: fc.constantFrom(BOX, MESH, FLOORLESS), how: fc.constantFrom("spawn", "move", "teleport") };
  await check(
    { ...shape, ...kinds },
    (site, { width, height, off, kind, how }) => {
      const middle = [off * width, height / 2, 0.1];
      site.add(BOX, [0.5, 10, 0], [0.1, 20, 60]);
      if (how === "teleport") site.put([-30, 0, 0]);
      site.run(3);
      const model = site.add(kind, how === "move" ? [0, 50, 0] : middle, [width, height, width]);
      site.run(3);
      if (how === "move") site.world.pose(model, site.toWorld(middle), site.world.table.rotation(model));
      if (how === "teleport") site.put([0, 0, 0]);
      const path = site.run(5);
      expect(most(path, 0)).toBeLessThan(0.2);
      // A model whose side lands near the player cannot be told from a fast push, and the player walks out of it.
      if (site.squeezes.length > 0) site.run(160, [-1, 0, 0]);
      const [x, , z] = vec.sub(site.feet(), middle).map(Math.abs);
      expect(Math.max(x, z) > width / 2 + 0.1 || site.feet()[1] > height - 0.05, `${site.feet()}`).toBe(true);
      if (how !== "move") expect(site.squeezes).toEqual([]);
    },
    80,
  );
});

test("a solid that is put on a player does not take them out of a cage", async () => {
  await check({ gap: between(0.05, 0.45), half: between(0.6, 1.2) }, (site, { gap, half }) => {
    const count = Math.ceil(half / (gap + 0.05)) + 1;
    for (let bar = -count; bar < count; bar++) {
      const along = (bar + 0.5) * (gap + 0.05);
      for (const side of [-half, half]) {
        site.add(BOX, [along, 2, side], [0.05, 4, 0.05]);
        site.add(BOX, [side, 2, along], [0.05, 4, 0.05]);
      }
    }
    site.add(BOX, [0, 4, 0], [9, 0.2, 9]);
    site.run(3);
    site.add(BOX, [0, 2, 0], [5, 4, 5]);
    const [x, y, z] = site.run(5).at(-1);
    expect([Math.abs(x) < half, y < 4, Math.abs(z) < half]).toEqual([true, true, true]);
  });
});

test("a player who is put in a low tunnel of the map stays in it", () => {
  const { scene } = cubeScene();
  const slab = (position, scale) => ({ ...scene.nodes[0], position, scale });
  const [floor, roof] = [-0.1, 1.5].map((y) => slab([10, y, 10], [9, 0.2, 9]));
  const nodes = [
    floor,
    roof,
    ...[9, 11].flatMap((at) => [slab([at, 1, 10], [0.2, 2, 9]), slab([10, 1, at], [9, 2, 0.2])]),
  ];
  using bare = bareWorld([], [{ ...cubeScene(), scene: { ...scene, nodes } }], {}, undefined, {
    kind: "scene",
    scene: 0,
  });
  const player = bare.world.players.join("ada", "ada");
  bare.world.players.teleport(player, [10, 0, 10], 0);
  bare.step(5);
  expect(vec.distance(player.position, [10, 0, 10])).toBeLessThan(0.7);
});

test("hundreds of solids on a player cost one search, and no push", () => {
  using site = siteAt({ x: 0, z: 0, yaw: 0 });
  site.add(BOX, [0, 3, 0], [9, 0.2, 9]);
  site.run(3);
  for (let count = 0; count < 200; count++) site.add(BOX, [0, -10, 0], [200, 40, 200]);
  const casts = vi.spyOn(site.world.physics.world, "castRayAndGetNormal");
  const slides = vi.spyOn(CharacterCapsule.prototype, "slide");
  onTestFinished(() => slides.mockRestore());
  site.run(1);
  expect(site.player.character.passing).toHaveLength(200);
  expect(slides.mock.calls.length).toBeLessThan(5);
  expect(casts.mock.calls.length).toBeLessThan(400);
});

test("a jump in a move that catches up is in the next tick's input, once", () => {
  using site = siteAt({ x: 0, z: 0, yaw: 0 });
  const { player } = site;
  site.run(5);
  for (const [sequence, jump] of [false, true, false, false].entries())
    player.queue({ type: "move", sequence, x: 0, z: 0, jump, hold: false, yaw: 0, pitch: 0 });
  const seen = Array.from({ length: 4 }, () => [player.input.jump, [...player.walks()]][0]);
  expect(seen).toEqual([false, true, false, false]);
});

test("a player in a house with a doorway is left alone", async () => {
  await check(
    { width: between(3, 20), off: between(-0.35, 0.35) },
    (site, { width, off }) => {
      site.run(3);
      site.add(HOUSE, [off * width, 1.45, 0], [width, 3, width]);
      expect(vec.length(site.run(5).at(-1))).toBeLessThan(0.001);
    },
    15,
  );
});

test("a player passes a doorway with a sill if they fit, at any stride", async () => {
  const shape = { sill: between(0.03, 0.54), spare: between(0.04, 0.8), deep: between(0.05, 1.5), kind: KIND };
  await check(
    { ...shape, start: between(0, 0.5), pace: between(0.15, 6) },
    (site, { sill, spare, deep, kind, start, pace }) => {
      site.add(kind, [1 + deep / 2, sill / 2, 0], [deep, sill, 3]);
      site.add(kind, [1 + deep / 2, sill + 1.8 + spare + 0.5, 0], [deep, 1, 3]);
      site.put([start, 0, 0]);
      site.player.speed = pace;
      site.run(3);
      expect(site.run(60 / pace + 10, [1, 0, 0]).at(-1)[0]).toBeGreaterThan(1.5 + deep);
    },
    150,
  );
});

test("a player who does not fit stays out, and one who does climbs stairs under a low ceiling", async () => {
  await check(
    { rise: between(0.1, 0.4), spare: between(0.05, 0.3), fits: fc.boolean() },
    (site, { rise, spare, fits }) => {
      for (const step of [1, 2, 3]) site.add(BOX, [5 + step, (step * rise) / 2, 0], [10, step * rise, 3]);
      site.add(BOX, [0, 3 * rise + 2.3 + (fits ? spare : -spare), 0], [30, 1, 3]);
      site.run(3);
      expect(site.run(70, [1, 0, 0]).at(-1)[0] > 4).toBe(fits);
    },
  );
});

/** Joins two bodies, or one to the world, by a hinge at a point of the site. */
function hinge({ world, toWorld }, [a, b], point, axis) {
  const { physics, colliders } = world;
  const bodyOf = (slot) => colliders.instanceOf(slot)?.body;
  const first =
    bodyOf(a) ?? physics.world.createRigidBody(RAPIER.RigidBodyDesc.fixed().setRotation(bodyOf(b).rotation()));
  const anchors = [first, bodyOf(b)].map((body) => {
    const [at, { x, y, z, w }] = [body.translation(), body.rotation()];
    const local = vec.rotate(vec.sub(toWorld(point), [at.x, at.y, at.z]), [-x, -y, -z, w]);
    return new RAPIER.Vector3(...local);
  });
  const joint = RAPIER.JointData.revolute(...anchors, new RAPIER.Vector3(...axis));
  physics.world.createImpulseJoint(joint, first, bodyOf(b), true).setContactsEnabled(false);
}

test("a player pushes a hinged door open", async () => {
  await check(
    { aside: between(-0.1, 0.35) },
    (site, { aside }) => {
      const door = site.add(BODY, [1, 1.1, 0], [0.1, 2, 1.2]);
      site.put([0, 0, aside]);
      site.world.colliders.sync();
      hinge(site, [-1, door], [1, 1.1, -0.6], [0, 1, 0]);
      expect(site.run(45, [1, 0, 0]).at(-1)[0]).toBeGreaterThan(3);
    },
    10,
  );
});

test("a player walks over a bridge of hinged planks", async () => {
  await check(
    { step: between(0, 0.3), pace: between(0.4, 1.5) },
    (site, { step, pace }) => {
      for (const x of [-1, 9]) site.add(BOX, [x, 2.5, 0], [4, 5, 4]);
      const y = 5 + step;
      const planks = Array.from({ length: 10 }, (_, index) =>
        site.add(BODY, [1.3 + 0.6 * index, y, 0], [0.5, 0.1, 1.5]),
      );
      site.put([0, 5, 0]);
      site.world.colliders.sync();
      for (const [index, plank] of planks.entries())
        hinge(site, [planks[index - 1] ?? -1, plank], [1 + 0.6 * index, y, 0], [0, 0, 1]);
      hinge(site, [-1, planks[9]], [7, y, 0], [0, 0, 1]);
      site.run(30);
      site.player.speed = pace;
      const [x, height] = site.run(110 / pace, [1, 0, 0]).at(-1);
      expect([x > 8, height]).toEqual([true, expect.closeTo(5, 1)]);
    },
    10,
  );
});
