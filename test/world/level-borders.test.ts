import { expect, onTestFinished, test } from "vitest";
import { LevelGround } from "../../host/content/ground/level-ground.ts";
import { LevelTerrain } from "../../host/content/ground/level-terrain.ts";
import { Character } from "../../host/physics/character.ts";
import { Instance } from "../../host/physics/instance.ts";
import { Physics } from "../../host/physics/physics.ts";
import { archetypeOf } from "../support/bare-world.ts";

const [FLOOR, WALL] = [1, 2];
const LOOSE = { dynamic: true, solid: true, meetsMap: true, gravityScale: 1, group: 0, ignoreGroups: [] };
const wallAlongX = (row) => (row === 0 ? WALL : FLOOR);

/** Two levels of 4 by 4 m that meet at x = 4. Each has its colliders before the next arrives. */
function twoLevels(...cellsOfRow) {
  const levels = [0, 4].map((x) => ({ id: String(x), area: [x, 0, x + 4, 4] }));
  const ground = new LevelGround({ kind: "levels", bounds: { min: [0, -2, 0], max: [8, 3, 4] }, levels });
  const physics = new Physics([], ground);
  onTestFinished(() => physics.free());
  const load = (index, cellOf) => {
    const surfaces = [0, 3].map((height) => ({ name: "", height, color: 0 }));
    const shape = { area: levels[index].area, columns: 4, rows: 4, cellSize: 1, bottom: -2, surfaces };
    ground.set(
      levels[index].id,
      new LevelTerrain(
        shape,
        new Uint8Array(16).map((_, cell) => cellOf(cell >> 2)),
      ),
    );
    physics.map.cover([4, 0, 2], 4);
  };
  for (const [index, cellOf] of cellsOfRow.entries()) load(index, cellOf);
  return { physics, load };
}

test.each([1, -1])("a box that slides along a wall does not catch on a border, going %i along x", (way) => {
  const checks = [0.05, 0.2].flatMap((push) =>
    [1.1, 1.07, 1.04, 1].map((distance) => {
      const { physics } = twoLevels(wallAlongX, wallAlongX);
      const transform = [4 - way * distance, 0.5, 1.5, 0, 0, 0, 1, 1, 1, 1];
      const { body } = new Instance(physics, 0, archetypeOf({ body: "dynamic", friction: 0.1 }), LOOSE, transform, 0);
      let slowest = 2;
      for (let tick = 0; tick < 60; tick++) {
        body.setLinvel({ ...body.linvel(), x: way * 2, z: body.linvel().z - push }, true);
        physics.step();
        slowest = Math.min(slowest, body.linvel().x * way);
      }
      return slowest;
    }),
  );
  expect(Math.min(...checks)).toBeGreaterThan(1.8);
});

test("a wall on a border stops a player once an edit has taken away the wall that stood against it", () => {
  const { physics, load } = twoLevels(
    () => WALL,
    () => WALL,
  );
  // Now its side is buried from the start.
  load(0, () => WALL);
  load(1, () => FLOOR);
  const player = new Character(physics, 0, [6, 0, 2]);
  for (let tick = 0; tick < 60; tick++) {
    physics.step();
    player.settle();
    player.walk({ x: -1, z: 0, jump: false }, 1);
  }
  expect(player.position).toEqual([expect.closeTo(4.32, 1), expect.closeTo(0), expect.closeTo(2, 1)]);
});
