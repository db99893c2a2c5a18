import { expect, onTestFinished, test, vi } from "vitest";
import * as meshing from "../../../host/features/maps/readiness/mesh-tile.ts";
import { Obstacles } from "../../../host/features/navigation/mesh/obstacles.ts";
import { TileBuilder } from "../../../host/features/navigation/mesh/tile-builder.ts";
import { box } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";
import { yard, yardsOf } from "./support.ts";

const twoYards = (config = {}) =>
  yardsOf([yard(), yard("other", box("ghost", [0.6, 1, 0.6], "solid = false"))], config);
/** Thin slabs of 20 x 20 m, high over the middle of a tile. */
const storeys = (count, x = 8) =>
  `for (let at = 0; at < ${count}; at++) Entity.spawn("slab", { position: [${x}, 5 + at * 2.5, 8], scale: [20, 0.05, 20] });`;

/** Gives a function that returns the estimated milliseconds of "t:yard" and "t:other" since it was last called. */
function meter({ world: { workload }, host }) {
  const spent = host.mods.map(() => 0);
  const nextTick = workload.nextTick.bind(workload);
  workload.nextTick = () => {
    for (const { mod, otherMs } of workload.loads()) spent[mod] += otherMs;
    nextTick();
  };
  return () => {
    const both = ["t:yard", "t:other"].map((id) => spent[host.named(id).index]);
    spent.fill(0);
    return both;
  };
}

/** Makes each call of a method take so much longer. */
function slowDown(prototype, name, ms) {
  const original = prototype[name];
  const spy = vi.spyOn(prototype, name).mockImplementation(function (...args) {
    for (const until = performance.now() + ms; performance.now() < until; );
    return original.apply(this, args);
  });
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test("large triangles count by their area, and the solid that passes a tile's limit is left out", async () => {
  const { run, path, heard } = (await twoYards())();
  run(storeys(20), "other");
  expect(path([6, 5.1, 8], [9, 5.1, 8])[0][1]).toBeCloseTo(5, 0);
  // Each takes 3.26 ms of the 20.
  const [[, top]] = path([6, 200, 8], [9, 200, 8]);
  expect((top - 5) / 2.5 + 1).toBeCloseTo(6, 0);
  expect(heard()).toEqual([expect.stringMatching(/walkers do not know of the newest/)]);
});

test("a tile that Recast cannot mesh has no ways, and the mod that asks is told", async () => {
  const { run, path, heard } = (await twoYards())();
  run("wall(8, 8, 1, 1)");
  const spy = vi.spyOn(meshing, "meshTile").mockImplementation(() => {
    throw new Error("too many layers");
  });
  onTestFinished(() => spy.mockRestore());
  expect([path([4, 0, 4], [5, 0, 4]), heard()]).toEqual([null, [expect.stringMatching(/x = 8, z = 8.*too intricate/)]]);
});

test("a solid that has no collider is not in the mesh until it gets one", async () => {
  const { run, path, step } = (await twoYards({ limits: { colliders: 1 } }))();
  run("kept.first = wall(40, 40, 1, 1); wall(8, 8, 0.2, 6)");
  expect(path([4, 0, 8], [12, 0, 8])).toHaveLength(2);
  run("kept.first.despawn()");
  step(30);
  expect(path([4, 0, 8], [12, 0, 8]).length).toBeGreaterThan(2);
});

test("another mod's triangles take neither the limit nor the time of a findPath, and it pays for them", async () => {
  const yards = (await twoYards({ limits: { call_ms: 300 } }))();
  const { run, path, step } = yards;
  run(Array.from({ length: 8 }, (_, at) => storeys(5, 8 + at * 16)).join(""), "other");
  for (const _ of [1, 2, 3]) path([0, 0, 90], [1, 0, 90]);
  run("wall(0, 90, 1, 1)");
  step(30);
  const spent = meter(yards);
  slowDown(TileBuilder.prototype, "build", 40);
  expect(path([8, 0, 8], [120, 0, 8])).toHaveLength(2);
  step();
  expect(spent()[1]).toBeGreaterThan(100);
});

test("a walker's mod pays for a new tile, but not for another mod's triangles in it", async () => {
  const yards = (await twoYards())();
  yards.run(storeys(5), "other");
  yards.step(2);
  const spent = meter(yards);
  yards.run(`walker("a", 6, 8).navigateTo([9, 0, 8], { speed: 9 })`);
  yards.follow("a");
  const [own, other] = spent();
  expect([own < 5, other > 12]).toEqual([true, true]);
});

test("a mod that moves a door pays for one tile, and not for each size that another mod keeps", async () => {
  const yards = (await twoYards())();
  const { run, path, step } = yards;
  run("kept.door = wall(8, 8, 1, 0.2)", "other");
  for (const radius of [0.3, 0.4, 0.6, 1, 2]) path([4, 0, 4], [5, 0, 4], radius);
  step(20);
  const spent = meter(yards);
  run("kept.door.despawn(); wall(9, 8, 1, 0.2)", "other");
  step(20);
  expect(spent().map(Math.floor)).toEqual([12, 3]);
});

test("a walker's step costs little among thousands of another mod's entities that have walked", async () => {
  const yards = (await twoYards())();
  const { run, step } = yards;
  run(`walker("a", 4, 4).navigateTo([12, 0, 4], { speed: 0.1 })`);
  run(
    `kept.all = Array.from({ length: 3000 }, () => walker("", 8, 12, "ghost")); for (const each of kept.all) each.walkTo([9, 0, 12])`,
    "other",
  );
  run("for (const each of kept.all) each.stop()", "other");
  step(90);
  const spent = meter(yards);
  step(100);
  expect(spent()[0]).toBeLessThan(0.8);
});

test("the mesh goes when it is no longer used, and moving solids then cost it nothing", async () => {
  const files = Object.fromEntries(
    Object.entries(yard("other")).map(([path, text]) => [path, text.replaceAll("findPath, ", "")]),
  );
  const { run, follow, step } = (await yardsOf([yard(), files]))();
  step(1, { kind: "disable", mod: "t:yard" });
  run(`wall(8, 8, 1, 1).moveTo([900, 0, 8], { speed: 1 }); walker("a", 0, -20).navigateTo([2, 0, -20])`, "other");
  expect(follow("a").said).toContain("a null");
  step(32 * 60);
  const spy = vi.spyOn(Obstacles.prototype, "collectChanges");
  onTestFinished(() => spy.mockRestore());
  step(5);
  expect(spy).not.toHaveBeenCalled();
  run(`Entity.byId("a").navigateTo([0, 0, -20])`, "other");
  expect(follow("a").said).toEqual(["a null"]);
});

test("the tiles round a player are built a few in each tick, so that a findPath there builds none, however rare", async () => {
  const { run, path, step, place, world } = (await twoYards())();
  run("for (let x = 200; x < 312; x += 16) for (let z = 200; z < 312; z += 16) wall(x, z, 6, 6)");
  place([250, 0, 255]);
  const [meshed, listings] = [vi.spyOn(meshing, "meshTile"), vi.spyOn(world.table, "slots")];
  onTestFinished(() => meshed.mockRestore());
  const perTick = Array.from({ length: 180 }, () => {
    meshed.mockClear();
    step();
    return meshed.mock.calls.length;
  });
  expect([Math.max(...perTick), perTick.filter(Boolean).length]).toEqual([1, 49]);
  for (const wait of [0, 40 * 60]) {
    step(wait);
    meshed.mockClear();
    expect(path([205, 0, 200], [290, 0, 296]).length).toBeGreaterThan(2);
    expect([meshed.mock.calls.length, listings.mock.calls.length]).toEqual([0, 0]);
    step(35 * 60);
  }
});

test("the tiles round the spawn point are built before the first tick", async () => {
  const walls = `import { Entity } from "modyard/sdk";
    export function init() { for (const x of [-24, -8, 8, 24]) Entity.spawn("slab", { position: [x, 1, 8], scale: [4, 3, 4] }); }`;
  const { path } = (await yardsOf([yard(), mod("t:walls", box("slab", [1, 1, 1]), walls)]))();
  const meshed = vi.spyOn(meshing, "meshTile");
  onTestFinished(() => meshed.mockRestore());
  expect([path([-30, 0, 8], [30, 0, 8]).length > 2, meshed.mock.calls.length]).toEqual([true, 0]);
});
