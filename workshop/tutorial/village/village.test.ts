import { readFileSync } from "node:fs";
import { startSession, type TestPlayer, type TestSession } from "modyard/testing";
import { beforeAll, expect, test } from "vitest";

const { props, spawns } = JSON.parse(readFileSync(new URL("maps/village.json", import.meta.url), "utf8"));

const ZONE = [7, 0, 9];
const BUTTON = [-4, 0, 7];
const BALLOON = [0, 0, 3];

/** The corners on the way from the first spawn point to each house. */
const ROUTES = {
  bakery: [
    { x: 0, z: 15 },
    { x: 6, z: 15 },
  ],
  cottage: [
    { x: 0, z: 16.5 },
    { x: -6, z: 16.5 },
  ],
  weavers: [
    { x: 0, z: 16.5 },
    { x: -12, z: 16 },
  ],
  inn: [
    { x: 7, z: 9 },
    { x: 11, z: 9 },
  ],
  farm: [
    { x: 0, z: -5.5 },
    { x: 6, z: -5.5 },
  ],
  lodge: [
    { x: 0, z: -5.5 },
    { x: -6, z: -5.5 },
  ],
};

let session: TestSession;
let ada: TestPlayer;
beforeAll(async () => {
  session = await startSession({ mods: ["tutorial:village", "tutorial:balloons"], map: "village" });
  ada = await session.join("ada");
});

test("a player starts at the origin, and the way to the other tutorial mods is open", async () => {
  expect(ada.position).toEqual([0, expect.closeTo(0, 1), 0]);
  const walks = [[[0, 0], ZONE], [[0, 0], BUTTON], ...spawns.map(({ position }) => [position, BALLOON])];
  for (const [[x, z], place] of walks) {
    await ada.teleport([x, 0, z]);
    await ada.walkTo(place);
    expect(ada.position).toEqual(place.map((part) => expect.closeTo(part, 1)));
  }
  await ada.use([0, 1.5, 5]);
  expect(ada.messages.at(-1)).toBe("Pop! You burst the red balloon.");
});

const houses = Object.keys(props).filter((key) => props[key].kind === "house");

test.each(houses)("a player walks up the doorstep of the %s, and the door stops them", async (key) => {
  const { position, yaw, fields } = props[key];
  const inFront = (metres) => [position[0] + Math.sin(yaw) * metres, 0, position[1] + Math.cos(yaw) * metres];
  const wall = (fields.depth ?? 5) / 2;
  await ada.teleport([0, 0, 0]);
  for (const { x, z } of ROUTES[key]) await ada.walkTo([x, 0, z]);
  await ada.walkTo(inFront(wall + 1.8));
  await ada.walkTo(inFront(0));
  const [x, y, z] = ada.position;
  expect(y).toBeCloseTo(0.2, 1);
  expect(Math.hypot(x - position[0], z - position[1]) - wall).toBeCloseTo(0.35, 0.5);
});

test("the garden's fence blocks a player, and its gateway does not", async () => {
  await ada.teleport([-9, 0, 9]);
  await ada.walkTo([-9, 0, 12]);
  expect(ada.position[2]).toBeLessThan(10);
  await ada.teleport([-6, 0, 9]);
  await ada.walkTo([-6, 0, 12]);
  expect(ada.position[2]).toBeCloseTo(12, 1);
});

test("a press on a signpost reads out its own small print", async () => {
  for (const key of ["welcome", "mill-sign"]) {
    const [x, z] = props[key].position;
    await ada.teleport([x - 0.5, 0, z - 1.5]);
    await ada.use([x, 1.3, z]);
    expect(ada.messages.at(-1)).toBe(props[key].fields.smallPrint);
  }
});

test("a player pushes the garden's door open from either side, and it closes behind them", async () => {
  await ada.teleport([-6, 0, 13]);
  await session.step(300);
  for (const z of [17.2, 12.8]) {
    await ada.walkTo([-6, 0, z]);
    expect(ada.position[2]).toBeCloseTo(z, 1);
    expect(Math.abs(ada.entity("garden-door").rotation[1])).toBeGreaterThan(0.3);
    await session.step(300);
    const { position, rotation } = ada.entity("garden-door");
    expect([position[0], position[2], rotation[1]]).toEqual([-6.75, 15, 0].map((part) => expect.closeTo(part, 2)));
  }
});

test("a player crosses the pond on the rope bridge, which holds them above the water", async () => {
  await ada.teleport([-10.5, 0, -3]);
  for (const z of [1.5, 3.5, 5.5]) {
    await ada.walkTo([-10.5, 0, z]);
    await session.step(30);
    expect(ada.position).toEqual([expect.closeTo(-10.5, 0), expect.closeTo(0.55, 0), expect.closeTo(z, 0)]);
  }
  await ada.walkTo([-10.5, 0, 9.4]);
  expect(ada.position[2]).toBeCloseTo(9.4, 1);
});
