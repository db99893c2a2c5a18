import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { groundOf } from "../../../../host/content/ground/ground.ts";
import { NO_MONITOR } from "../../../../host/content/workshop.ts";
import { previewMap } from "../../../../host/features/maps/load/preview-map.ts";
import { seedOf } from "../../../../host/features/maps/objects/prop-pose.ts";
import { LoadMemo } from "../../../../host/load/workshop/load-memo.ts";
import { createLoader } from "../../../../host/load/workshop/load-workshop.ts";
import { Character } from "../../../../host/physics/character.ts";
import { Instance } from "../../../../host/physics/instance.ts";
import { Physics } from "../../../../host/physics/physics.ts";
import { rotationOfYaw } from "../../../../sdk/vectors.ts";
import { glbOf } from "../../../support/glb.ts";
import { FIXED } from "../../../support/traits.ts";
import { workshopWith } from "../../../support/workshop.ts";
import { mapText } from "../objects/support.ts";
import { park, pen } from "./support.ts";

const POST = { kind: "post", position: [0, 6] };
const memo = new LoadMemo();

async function check(props, more = {}, { ready = true, files = {}, manifest = "", text = undefined } = {}) {
  const workshop = workshopWith(park(text ?? mapText({}), files, manifest));
  const request = { workshop, map: "green", ready, text: text ?? mapText(props, { spawns: [[0, -6]], ...more }) };
  let steps = 0;
  const preview = await previewMap(
    request,
    createLoader({ monitor: { ...NO_MONITOR, nowReading: () => steps++ }, memo }),
  );
  return { ...preview, steps, messages: preview.diagnostics.map(({ message }) => message) };
}

/** Whether the real character, walking straight from the first spawn point, comes to the post's approach point. */
function arrives({ map, props, scenes }) {
  const models = scenes.map(({ scene }) => scene);
  const physics = new Physics(models, groundOf(map.ground, models));
  for (const { archetype, position, yaw, scale } of props) {
    new Instance(
      physics,
      1,
      archetype,
      { ...FIXED, solid: archetype.solid },
      [...position, ...rotationOfYaw(yaw), ...scale],
      0,
    );
  }
  const character = new Character(physics, 0, map.spawns[0].position);
  const goal = props.find(({ key }) => key === "post").approachPoint;
  let way = [];
  for (let tick = 0; tick < 300; tick++) {
    way = goal.map((value, axis) => value - character.position[axis]);
    if (Math.hypot(...way) < 0.3) break;
    physics.step();
    character.settle();
    character.walk({ x: way[0] * 10, z: way[2] * 10, jump: false }, 1);
  }
  character.remove();
  physics.free();
  return Math.hypot(...way) < 0.3;
}

const block = (size, position, more = {}) => ({ kind: "box", size, position, ...more });
const doorway = (gap) => ({
  left: block([10, 3, 0.2], [-5 - gap / 2, 0]),
  right: block([10, 3, 0.2], [5 + gap / 2, 0]),
});
/** One character for each row of the map, from -z to +z. */
const rows = (levels: string) => [...levels].map((level) => level.repeat(20));
const moat = { water: rows("......44444444......") };

test.each([
  ["a doorway just wide enough", true, doorway(0.75)],
  ["a doorway too narrow", false, doorway(0.58)],
  ["a beam over the player's head", true, { beam: block([20, 1, 1], [0, 2.4, 0]) }],
  ["a beam at the player's head", false, { beam: block([20, 1, 1], [0, 2.2, 0]) }],
  ["a kerb of a step's height", true, { kerb: block([20, 0.55, 2], [0, 0]) }],
  ["a kerb just higher", false, { kerb: block([20, 0.6, 2], [0, 0]) }],
  ["a wall that is not solid", true, { mist: block([20, 3, 1], [0, 0], { solid: false }) }],
  ["a closed pen", false, pen([0, 6], 3)],
  ["a pen with a gate", true, pen([0, 6], 3, 1)],
  ["a stair of one level a cell", true, {}, { heights: rows("11111111234555555555") }],
  ["a wall of two levels", false, {}, { heights: rows("11111111113333333333") }],
  ["a drop of six levels", true, {}, { heights: rows("77777777771111111111") }],
  [
    "a drop behind a fence",
    false,
    { rail: { kind: "fence", position: [-10, -0.1], end: [10, -0.1] } },
    { heights: rows("77777777771111111111") },
  ],
  ["a chasm", false, {}, { cells: rows("ggggggggg..ggggggggg") }],
  ["a bridge over a chasm", true, { deck: block([1.5, 0.2, 4], [0, 0, 0]) }, { cells: rows("ggggggggg..ggggggggg") }],
  ["deep water with shallows beyond", true, {}, { ...moat, heights: rows("44444400000023444444") }],
  ["deep water with a steep bank beyond", false, {}, { ...moat, heights: rows("44444432000000444444") }],
])("the check and the real character agree on %s", async (_, passes, props, more = {}) => {
  const preview = await check({ post: POST, ...props }, more);
  expect({ check: preview.readiness.failures.length === 0, character: arrives(preview) }).toEqual({
    check: passes,
    character: passes,
  });
});

test.each([
  ["door", []],
  ["slab", ["unreachable"]],
])("a body in a doorway blocks it only if it outweighs a player: %s", async (kind, codes) => {
  const { readiness } = await check({ post: POST, ...doorway(1.6), leaf: { kind, position: [0, 0] } });
  expect(readiness.failures.map(({ code }) => code)).toEqual(codes);
});

test.each([
  [45, true],
  [55, false],
])("they agree on a glTF map's ramp of %i degrees", async (degrees, passes) => {
  const angle = (degrees * Math.PI) / 180;
  const length = 3 / Math.sin(angle);
  const ramp = {
    box: [20, 0.01, length],
    position: [0, 1.5, (-length * Math.cos(angle)) / 2],
    rotation: [-Math.sin(angle / 2), 0, 0, Math.cos(angle / 2)],
  };
  const files = {
    "maps/a.glb": glbOf([
      { box: [20, 1, 20], position: [0, -0.5, 0] },
      { box: [20, 3, 10], position: [0, 1.5, 5] },
      ramp,
    ]),
  };
  const text = JSON.stringify({ scene: "a.glb", spawns: [[0, -6]], props: { post: POST } });
  const preview = await check({}, {}, { files, text });
  expect([preview.readiness.failures.length === 0, arrives(preview)]).toEqual([passes, passes]);
});

test("a gap of 1 m passes at any angle and one of 0.55 m never does", async () => {
  for (const [gap, lost] of [
    [1, 0],
    [0.55, 1],
  ]) {
    for (const yaw of [0.2, 0.5, Math.PI / 4]) {
      const half = (side) =>
        block([20, 3, 1], [side * (10 + gap / 2) * Math.cos(yaw), 1.5, -side * (10 + gap / 2) * Math.sin(yaw)], {
          yaw,
        });
      expect((await check({ post: POST, a: half(1), b: half(-1) })).messages).toHaveLength(lost);
    }
  }
});

test("a failure names the prop and the spawn points that are cut off, at the entry's line", async () => {
  const props = {
    tree: { kind: "tree", position: [1.5, 6] },
    statue: { kind: "statue", position: [-1.5, 7] },
    post: POST,
    ...pen([0, 6], 3),
  };
  const { diagnostics, readiness } = await check(props, {
    spawns: [
      [0, -6],
      [2, 4],
      [5, 0],
    ],
  });
  const from = "from spawns[0] at [0, 0, -6] or spawns[2] at [5, 0, 0]";
  expect(diagnostics).toMatchObject([
    {
      code: "unreachable",
      line: 3,
      column: 1,
      message: `the prop "statue": no character can walk to any side of it ${from}`,
    },
    {
      code: "unreachable",
      line: 4,
      message: `the prop "post": no character can walk to its approach point [0, 0, 5] ${from}`,
    },
  ]);
  expect(readiness).toMatchObject({
    objects: 2,
    spawns: 3,
    failures: [{ prop: "statue", spawns: [0, 2] }, { position: [0, 0, 5] }],
  });
});

test("a drop leads one way only", async () => {
  const more = {
    heights: rows("77777777771111111111"),
    spawns: [
      [0, -6],
      [0, 2],
    ],
  };
  const { readiness } = await check({ low: POST, high: { kind: "statue", position: [4, -6] } }, more);
  expect(readiness.failures).toMatchObject([{ prop: "high", spawns: [1] }]);
});

test("one open side is enough, but an approach point in a wall is not", async () => {
  const { messages } = await check({
    statue: { kind: "statue", position: [4, 6] },
    post: POST,
    wall: block([12, 3, 1.5], [0, 5]),
  });
  expect(messages).toEqual(['the prop "post": its approach point [0, 0, 5] is inside the prop "wall"']);
});

test("a spawn point inside a prop or over nothing is named, and one in the air or in a hill is not", async () => {
  const spawns = [
    [5, 5],
    [0, 1, 30],
    [0, 9, 0],
    [-5, -1, 0],
  ];
  const { diagnostics } = await check(
    { post: POST, dome: { kind: "sphere", radius: 3, position: [5, 0, 5] } },
    { spawns },
  );
  expect(diagnostics.filter(({ code }) => code !== "off-map")).toMatchObject([
    { code: "blocked-spawn", message: 'spawns[0] at [5, 0, 5] is inside the prop "dome"' },
    { code: "blocked-spawn", message: "spawns[1] at [0, 1, 30] has nowhere under it that a character can stand" },
  ]);
});

test("a map with an error is not walked", async () => {
  expect(await check({ post: { kind: "psot", position: [0, 0] } })).toMatchObject({
    readiness: null,
    diagnostics: [{ code: "unknown-kind" }],
  });
});

test("on a large map only the way to an object is meshed, and one past the limit is refused", async () => {
  const large = { cells: Array(256).fill("g".repeat(256)), cellSize: 4, spawns: [[-500, 0]] };
  const { messages, steps } = await check({ post: { kind: "post", position: [500, 0] } }, large);
  expect(messages).toEqual([]);
  // The map has 4,356 tiles.
  expect(steps).toBeLessThan(300);
  const far = await check({ a: block([1, 1, 1], [3000, 0, 3000]) });
  expect(far).toMatchObject({ readiness: null, diagnostics: [{ code: "too-large-to-check" }] });
});

test("the picture has the spawn point, the failure and the ground that is cut off in their places", async () => {
  const png = Buffer.from((await check({ post: POST, ...pen([0, 6], 3) }, {}, { ready: "drawn" })).readiness.image);
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(["PNG", 1024, 1024]);
  const bytes = inflateSync(png.subarray(41, -16));
  const at = (x, z, right = 0) => bytes.readUIntBE((512 + z * 48) * 3073 + 1 + (512 + x * 48 + right) * 3, 3);
  const coloursAt = (x, z) => new Set(Array.from({ length: 8 }, (_, right) => at(x, z, right))).size;
  expect([at(0, -6, 8), at(0, 5, 16), coloursAt(2, 7), coloursAt(6, 7)]).toEqual([0x1456d8, 0xe5173f, 2, 1]);
});

test("on rough ground the verdict for each cell is that of a search from cell to cell", async () => {
  for (let seed = 0; seed < Number(process.env.MODYARD_RUNS ?? 4); seed++) {
    const level = Array.from({ length: 100 }, (_, cell) => [1, 1, 2, 2, 3, 4][seedOf(seed, `${cell}`) % 6]);
    const start = level.indexOf(4);
    const reached = new Set([start]);
    for (const cell of reached) {
      const beside = [cell - 10, cell + 10, cell % 10 > 0 ? cell - 1 : -1, cell % 10 < 9 ? cell + 1 : -1];
      for (const next of beside) if (level[next] <= level[cell] + 1) reached.add(next);
    }
    const middle = (cell) => [(cell % 10) - 4.5, Math.floor(cell / 10) - 4.5];
    const props = Object.fromEntries(level.map((_, cell) => [`c${cell}`, { kind: "spot", position: middle(cell) }]));
    const heights = Array.from({ length: 10 }, (_, row) => level.slice(row * 10, row * 10 + 10).join(""));
    const { readiness } = await check(props, {
      cells: Array(10).fill("g".repeat(10)),
      heights,
      spawns: [middle(start)],
    });
    const lost = level.flatMap((_, cell) => (reached.has(cell) ? [] : `c${cell}`));
    expect(
      readiness.failures.map(({ prop }) => prop),
      heights.join("\n"),
    ).toEqual(lost);
  }
});

test("an object is not reached through the fence that it stands against, and is reached over its table", async () => {
  const statue = { kind: "statue", position: [0, 4.3] };
  const shut = await check({ statue, ...pen([0, 6], 2) });
  expect(shut.readiness.failures).toMatchObject([{ code: "unreachable", prop: "statue" }]);

  const table = block([0.7, 0.8, 0.7], [0, 4]);
  const shown = await check({ statue: { kind: "statue", position: [0, 0.8, 4] }, table });
  expect(shown.readiness.failures).toEqual([]);
});
