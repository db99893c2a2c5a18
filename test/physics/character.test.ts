import { beforeAll, expect, onTestFinished, test } from "vitest";
import { Character } from "../../host/physics/character.ts";
import { Instance } from "../../host/physics/instance.ts";
import { loadPhysics, Physics } from "../../host/physics/physics.ts";
import { near } from "../support/lab.ts";
import { FIXED } from "../support/traits.ts";

beforeAll(loadPhysics);

const UNTURNED = [0, 0, 0, 1];

function yard(feet = [0, 0, 0]) {
  const physics = new Physics([]);
  const character = new Character(physics, 0, feet);
  onTestFinished(() => {
    character.remove();
    physics.free();
  });
  return {
    character,
    add(size: number[], position: number[], rotation = UNTURNED, traits = {}) {
      const form = { kind: "shape", shape: { kind: "box", size }, color: 0 };
      const archetype = { form, solid: true, friction: 0.5, restitution: 0, mass: null };
      return new Instance(physics, 1, archetype, { ...FIXED, ...traits }, [...position, ...rotation, 1, 1, 1], 0);
    },
    /** Returns the character's position after each tick. */
    run(ticks: number, walk: (tick: number) => object = () => ({})) {
      return Array.from({ length: ticks }, (_, tick) => {
        const wanted = { x: 0, z: 0, jump: false, ...walk(tick) };
        physics.step();
        character.settle();
        character.walk(wanted, 1);
        return character.position;
      });
    },
  };
}

test.each([4, 50, 1000])("a character walks at full speed, and level, on a floor %i m wide", (width) => {
  const { add, run } = yard([0, 1, 0]);
  add([width, 1, width], [0, 0.5, 0]);
  const turn = (tick: number) => tick / (width < 10 ? 10 : 60);
  const path = run(1200, (tick) => ({ x: Math.cos(turn(tick)), z: Math.sin(turn(tick)) }));
  for (const [tick, [x, y, z]] of path.slice(1).entries()) {
    expect(Math.hypot(x - path[tick][0], z - path[tick][2])).toBeCloseTo(5 / 60, 3);
    expect(y).toBeCloseTo(1, 1);
  }
});

test.each([
  [0.1, true],
  [0.3, true],
  [0.5, true],
  [0.7, false],
  [1, false],
])("a step of %f m is climbed: %s", (height, climbed) => {
  const { add, run } = yard();
  add([4, height, 4], [4, height / 2, 0]);
  expect(run(48, () => ({ x: 1 })).at(-1)).toEqual(climbed ? near([4, height, 0], 1) : near([1.69, 0, 0], 1));
});

test("a character goes up a flight of stairs and down again without leaving the ground", () => {
  const { add, run, character } = yard();
  for (let step = 1; step <= 8; step++) add([6, 0.25 * step, 4], [4.7 + step * 0.3, 0.125 * step, 0]);
  run(2);
  const walking = (x: number) => () => {
    expect(character.grounded).toBe(true);
    return { x };
  };
  expect(run(70, walking(1)).at(-1)[1]).toBeCloseTo(2);
  expect(run(70, walking(-1)).at(-1)[1]).toBeCloseTo(0);
});

test.each([
  [30, true],
  [45, true],
  [60, false],
])("a slope of %i degrees is climbed: %s", (degrees, climbed) => {
  const { add, run } = yard();
  const half = (degrees * Math.PI) / 360;
  add([40, 1, 8], [4, -0.5, 0], [0, 0, Math.sin(half), Math.cos(half)]);
  const top = run(120, () => ({ x: 1 })).at(-1);
  expect(top[1] > 3).toBe(climbed);
  if (climbed) expect(run(60).at(-1), "it does not slide back").toEqual(top);
});

test("a jump clears 1.2 m, gets a character onto a 1 m block and not onto a 2 m wall", () => {
  expect(
    Math.max(
      ...yard()
        .run(60, (tick) => ({ jump: tick === 2 }))
        .map(([, y]) => y),
    ),
  ).toBeCloseTo(1.24, 1);
  for (const [height, landing] of [
    [1, 1],
    [2, 0],
  ]) {
    const { add, run } = yard();
    add([40, height, 4], [22, height / 2, 0]);
    run(120, () => ({ x: 1, jump: true }));
    expect(run(60).at(-1)[1]).toBeCloseTo(landing);
  }
});

test.each([[[2, 0, 0]], [[0, 2, 0]], [[0, -1, 0]], [[6, 3, -4]]])(
  "a character rides a platform that moves at %j m/s",
  (velocity) => {
    const { add, run } = yard([0, 5.25, 0]);
    const platform = add([3, 0.5, 3], [0, 5, 0]);
    run(3);
    const at = (seconds: number, y: number) => velocity.map((speed, axis) => speed * seconds + (axis === 1 ? y : 0));
    const path = run(180, (tick) => platform.move([...at((tick + 1) / 60, 5), ...UNTURNED, 1, 1, 1], 0) ?? {});
    expect(path.at(-1)).toEqual(near(at(3, 5.25)));
  },
);

test("a character rides a platform that turns", () => {
  const { add, run } = yard([2, 5.25, 0]);
  const platform = add([6, 0.5, 6], [0, 5, 0]);
  run(3);
  const half = (tick: number) => (((tick + 1) / 60) * Math.PI) / 4;
  const path = run(
    60,
    (tick) => platform.move([0, 5, 0, 0, Math.sin(half(tick)), 0, Math.cos(half(tick)), 1, 1, 1], 0) ?? {},
  );
  expect(path.at(-1)).toEqual(near([0, 5.25, -2]));
});

test("a moving wall pushes a character, and a solid that appears around it lets it out above ground", () => {
  const pushed = yard();
  const wall = pushed.add([0.2, 3, 4], [-1, 1.5, 0]);
  const path = pushed.run(60, (tick) => wall.move([-1 + (tick + 1) / 20, 1.5, 0, ...UNTURNED, 1, 1, 1], 0) ?? {});
  expect(path.at(-1)).toEqual(near([2.41, 0, 0], 1));

  const buried = yard();
  buried.add([2, 2, 2], [0, 1, 0]);
  const [x, y, z] = buried.run(30).at(-1);
  expect(y).toBeGreaterThanOrEqual(0);
  expect(Math.max(Math.abs(x), Math.abs(z), y - 0.7)).toBeGreaterThan(1.29);
});

test("a character pushes a light dynamic body ahead of it", () => {
  const { add, run } = yard();
  const crate = add([0.4, 0.4, 0.4], [2, 0.2, 0], UNTURNED, { dynamic: true, meetsMap: true });
  run(60, () => ({ x: 1 }));
  expect(crate.body.translation().x).toBeGreaterThan(2.5);
});
