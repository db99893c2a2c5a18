import { beforeAll, expect, onTestFinished, test } from "vitest";
import { FLAT_GROUND } from "../../host/content/ground/ground.ts";
import { SceneGround } from "../../host/content/ground/scene-ground.ts";
import { Terrain } from "../../host/content/ground/terrain.ts";
import { readScene } from "../../host/formats/gltf/read-scene.ts";
import { Character } from "../../host/physics/character.ts";
import { BLOCKING, queryGroups } from "../../host/physics/groups.ts";
import { Instance } from "../../host/physics/instance.ts";
import { loadPhysics, Physics } from "../../host/physics/physics.ts";
import { castRay } from "../../host/physics/queries.ts";
import { vec } from "../../sdk/vectors.ts";
import { mapOf, rowsOf, seeded } from "../features/maps/support.ts";
import { glbOf } from "../support/glb.ts";
import { near } from "../support/lab.ts";

beforeAll(loadPhysics);

const BODY = {
  dynamic: true,
  solid: true,
  meetsMap: true,
  gravityScale: 1,
  continuous: false,
  group: 0,
  ignoreGroups: [],
};
const BALL = { kind: "sphere", radius: 0.25 };
const CRATE = { kind: "box", size: [0.5, 0.5, 0.5] };

function terrainOf(columns, rows, levelAt, more = {}) {
  const heights = rowsOf(columns, rows, levelAt);
  return new Terrain(mapOf({ cells: rowsOf(columns, rows, () => "g"), heights, ...more }).terrain);
}

/** Level ground with posts beside the lane along z = 0, so that the lane's faces are short and do not line up. */
const lane = () =>
  terrainOf(200, 8, (column, row) => ((row === 1 && column % 3 === 0) || (row === 6 && column % 2) ? 4 : 1));

function yard(ground) {
  const physics = new Physics([], ground);
  onTestFinished(() => physics.free());
  return {
    physics,
    /** Returns the character's position after each tick. */
    walk(from, ticks, intent) {
      const character = new Character(physics, 0, from);
      const path = Array.from({ length: ticks }, (_, tick) => {
        physics.step();
        character.settle();
        character.walk({ x: 0, z: 0, jump: false, ...(typeof intent === "function" ? intent(tick) : intent) }, 1);
        return character.position;
      });
      character.remove();
      return path;
    },
    drop(shape, position, velocity = [0, 0, 0], friction = 0) {
      const archetype = { form: { kind: "shape", shape }, solid: true, friction, restitution: 0, mass: null };
      const instance = new Instance(physics, 1, archetype, BODY, [...position, 0, 0, 0, 1, 1, 1, 1], 0);
      instance.body.setLinvel({ x: velocity[0], y: velocity[1], z: velocity[2] }, true);
      return instance;
    },
  };
}

test.each([0, 0.5, 0.97])("a walker crosses the seams of cells and chunks at full speed, and level, at z = %s", (z) => {
  const path = yard(lane()).walk([-50, 0, z], 700, { x: 1 });
  const distances = path.slice(1).map(([x], tick) => x - path[tick][0]);
  expect(Math.min(...distances)).toBeGreaterThan((5 / 60) * 0.999);
  expect(Math.max(...path.map(([, y]) => Math.abs(y)))).toBeLessThan(0.001);
});

test("a character slides along a wall of many faces without catching", () => {
  const wall = terrainOf(100, 6, (column, row) => (row < 2 ? 5 + (column % 3) : 1));
  const path = yard(wall).walk([-30, 0, 0], 600, { x: 0.8, z: -0.6 });
  expect(path.at(-1)).toEqual(near([10, 0, -0.69], 1));
});

test.each([BALL, CRATE, { kind: "cylinder", radius: 0.25, height: 0.5 }])(
  "a $kind crosses the seams as it crosses the flat map",
  (shape) => {
    const slide = (ground, speed, reading) => {
      const { physics, drop } = yard(ground);
      const bodies = [0, 0.9].map((z) => drop(shape, [-72, 0.25, z], [speed, 0, 0]));
      return Array.from({ length: 120 }, () => {
        physics.step();
        return bodies.flatMap((body) => body[reading]);
      });
    };
    // Rapier sweeps a fast body, which may cut a tick's travel short at a seam, though never its speed.
    for (const [speed, reading] of [
      [6, "position"],
      [20, "velocity"],
    ]) {
      const onFlat = slide(FLAT_GROUND, speed, reading).map((values) => near(values, reading === "position" ? 1 : 0));
      expect(slide(lane(), speed, reading)).toEqual(onFlat);
    }
  },
);

test("a ball rolls down steps, and one that strikes a step is never thrown faster than it came", () => {
  const { physics, drop } = yard(terrainOf(60, 12, (column) => (column < 30 ? 1 : Math.min(5, column - 28))));
  const falling = drop(BALL, [5, 2.25, -4], [-4, 0, 0], 0.5);
  const striking = [0.25, 0.6, 1].map((radius, at) =>
    drop({ kind: "sphere", radius }, [-3, radius, at * 2.5 - 1], [5, 0, 0], 0.5),
  );
  for (let tick = 0; tick < 240; tick++) {
    physics.step();
    for (const { velocity } of striking) expect(vec.length(velocity)).toBeLessThan(5.01);
  }
  expect(falling.position[1]).toBeCloseTo(0.25, 1);
  expect(striking[0].position).toEqual(near([-0.25, 0.25, -1], 0));
});

test("a trigger, a hull and a mesh that are moved onto terrain each touch it", async () => {
  const { scene } = await readScene({
    file: "box.glb",
    bytes: glbOf([{ box: [1, 1, 1] }]),
    readReferenced: () => null,
  });
  const physics = new Physics(
    [scene],
    terrainOf(200, 8, () => 1),
  );
  onTestFinished(() => physics.free());
  const forms = [
    { kind: "shape", shape: BALL },
    { kind: "shape", shape: CRATE },
    ...["hull", "mesh"].map((collider) => ({ kind: "scene", scene: 0, collider })),
  ];
  const cases = forms.flatMap((form) =>
    [true, false].map((solid) => ({ form, solid, contact: true, friction: 0, restitution: 0 })),
  );
  for (const [key, archetype] of cases.entries()) {
    new Instance(
      physics,
      key,
      archetype,
      { ...BODY, dynamic: false, solid: archetype.solid },
      [key * 20 - 80, 0.2, 0, 0, 0, 0, 1, 1, 1, 1],
      0,
    );
  }
  const touching = new Set();
  physics.step((a, b) => touching.add(Math.max(a, b)));
  expect([...touching].sort()).toEqual([...cases.keys()]);
});

test("one level is a step, up and down; two are a jump; four are a wall", () => {
  const { walk } = yard(
    terrainOf(20, 9, (column, row) =>
      row < 3 ? Math.min(9, 1 + Math.max(0, column - 9)) : column < 10 ? 1 : row < 6 ? 3 : 5,
    ),
  );
  expect(walk([-3, 0, -3], 145, { x: 1 }).at(-1)[1]).toBe(4);
  expect(walk([9, 4, -3], 160, { x: -1 }).at(-1)[1]).toBe(0);
  expect(walk([-3, 0, 0], 90, { x: 1 }).at(-1)).toEqual(near([-0.31, 0, 0], 1));
  expect(walk([-3, 0, 0], 100, (tick) => ({ x: 1, jump: tick === 40 })).at(-1)[1]).toBe(1);
  expect(walk([-3, 0, 3], 150, { x: 1, jump: true }).at(-1)[0]).toBeLessThan(0);
});

test("over rough ground of single steps a character is never stopped, and never inside it", () => {
  const random = seeded(3);
  const terrain = terrainOf(80, 80, () => 1 + Math.floor(random() * 2));
  const { walk } = yard(terrain);
  for (let turn = 0; turn < 8; turn++) {
    const angle = turn * 0.785 + (turn % 2 ? random() : 0);
    const path = walk([0.5, 0.5, 0.5], 300, { x: Math.cos(angle), z: Math.sin(angle) });
    expect(Math.min(...path.map(([x, y, z]) => y - terrain.heightAt(x, z)))).toBeGreaterThan(-0.01);
    expect(vec.distance(path[0], path.at(-1)), `at ${angle}`).toBeGreaterThan(22);
  }
});

test("a character wades slowly, floats in the deep, and leaves by the shallows or with a jump", () => {
  const levels = (column, row) => (row < 3 ? Math.min(9, column >> 1) : column < 18 ? 0 : 9);
  const { walk } = yard(terrainOf(24, 6, levels, { water: 9 }));
  expect(walk([-8, 9, 1.5], 240, {}).at(-1)[1]).toBeCloseTo(3.9 - 1.25, 1);
  const out = walk([-8, 2.65, -1.5], 330, { x: 1 });
  expect(out[30][0] - out[0][0]).toBeCloseTo(1.5, 2);
  expect(out.at(-1)[1]).toBe(4);
  expect(walk([4, 2.65, 1.5], 90, { x: 1 }).at(-1)[0]).toBeLessThan(6);
  expect(walk([4, 2.65, 1.5], 110, (tick) => ({ x: 1, jump: tick === 50 })).at(-1)[1]).toBe(4);
});

test("what is put inside a hill, or falls too fast for it, comes out on top; a hole swallows", () => {
  const { physics, walk, drop } = yard(
    terrainOf(9, 3, () => 9, { cells: rowsOf(9, 3, (column) => (column < 7 ? "g" : ".")) }),
  );
  expect(walk([0, 0, 0], 5, {}).at(-1)).toEqual([0, 4, 0]);
  const bodies = [drop(CRATE, [-2, 0, 0]), drop(BALL, [0, 30, 0], [0, -90, 0]), drop(BALL, [3.5, 5, 0])];
  for (let tick = 0; tick < 120; tick++) physics.step();
  expect(bodies.map(({ position }) => position[1])).toEqual([
    ...near([4.25, 4.25], 1),
    expect.toSatisfy((y) => y < -10),
  ]);
});

test("a ray that walks the cells agrees with the colliders", () => {
  const random = seeded(5);
  const cells = rowsOf(40, 30, () => (random() < 0.1 ? "." : "g"));
  const { physics } = yard(terrainOf(40, 30, () => Math.floor(random() * 6), { cells, cellSize: 1.5 }));
  physics.map.chunks.cover([0, 0, 0], 100, true);
  physics.step();
  let hits = 0;
  for (let count = 0; count < 500; count++) {
    const origin = [random() * 80 - 40, 2.1 + random() * 3, random() * 60 - 30];
    const direction =
      count % 10 ? vec.normalize([random() - 0.5, random() * 0.3 - 0.28, count % 7 && random() - 0.5]) : [0, -1, 0];
    const [from, way] = [origin, direction].map(([x, y, z]) => ({ x, y, z }));
    const theirs = physics.world.castRayAndGetNormal(
      { origin: from, dir: way },
      50,
      true,
      undefined,
      queryGroups(BLOCKING),
    );
    const ours = castRay(physics, { origin, direction, length: 50 }, BLOCKING);
    expect(ours && [ours.distance, ...ours.normal]).toEqual(
      theirs && near([theirs.timeOfImpact, theirs.normal.x, theirs.normal.y, theirs.normal.z]),
    );
    if (ours) hits++;
  }
  expect(hits).toBeGreaterThan(100);
});

test("only chunks that something has neared exist, and the unused ones go again, but not from under a sleeper", () => {
  const { physics, drop } = yard(terrainOf(512, 512, () => 1));
  const crate = drop(CRATE, [8, 0.25, 8]);
  for (let tick = 0; tick < 200; tick++) physics.step();
  expect([physics.map.chunks.count, crate.body.isSleeping()]).toEqual([1, true]);
  physics.map.chunks.cover([0, 0, 0], 1000, true);
  for (let tick = 0; tick < 600; tick++) physics.step();
  expect([physics.map.chunks.count, crate.body.isSleeping()]).toEqual([512, true]);
});

test("a glTF floor of two vast triangles is walked and rolled on as evenly", async () => {
  const bytes = glbOf([{ position: [0, 1, 0], children: [{ box: [1, 2, 1], scale: [-1000, 1, 1000] }] }]);
  const ground = new SceneGround((await readScene({ file: "floor.glb", bytes, readReferenced: () => null })).scene);
  expect([ground.heightAt(499, -3), ground.heightAt(501, 0)]).toEqual([2, null]);
  const { physics, walk, drop } = yard(ground);
  const path = walk([300, 2, 1], 600, { x: 1 });
  expect(path.at(-1)).toEqual(near([350, 2, 1], 1));
  const ball = drop(BALL, [-100, 2.25, 3], [20, 0, 0]);
  for (let tick = 0; tick < 150; tick++) {
    physics.step();
    expect(ball.position[1]).toBeCloseTo(2.25, 1);
  }
});
