import { expect, test } from "vitest";
import { GREEN, rowsOf } from "../features/maps/support.ts";
import { labMod, labOf, near } from "../support/lab.ts";
import { box } from "../support/session.ts";

const PARK = {
  ...GREEN,
  cells: rowsOf(48, 48, (column, row) => (column === 30 && row === 24 ? "." : "g")),
  heights: rowsOf(48, 48, (column) => (column < 10 ? 0 : 3)),
  water: 1,
  spawns: [[0, 0], { position: [2, 4], yaw: 1.5 }, [4, 8]],
  markers: { goal: { position: [-3, 3], yaw: 1 }, sky: [0, 9, 0] },
};

test("players start and respawn at a map's spawn points, and scripts read the map", async () => {
  const hooks = `import { map } from "modyard/sdk"; sdk.map = map;
    export function on_contact({ target, other, edge }) { console.log(edge, target, other.kind); }`;
  const manifest = `[declares]\nroles = ["gamemode"]\n${box("crate", [1, 1, 1], 'body = "dynamic"', "contact = true")}`;
  const lab = labMod("test:lab", manifest, hooks, { "maps/park.json": JSON.stringify(PARK) });
  const { session, run, heard } = await labOf(lab, { map: "park" });
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  expect([ada.position, bob.position]).toEqual([
    [2, 1, 4],
    [4, 1, 8],
  ]);

  expect(await run("return [map.name, map.bounds, map.spawns[1], map.markers]")).toEqual([
    "test:lab/map/park",
    { min: [-24, -2.5, -24], max: [24, 1, 24] },
    { position: [2, 1, 4], yaw: 1.5 },
    { goal: { position: [-3, 1, 3], yaw: 1 }, sky: { position: [0, 9, 0], yaw: 0 } },
  ]);
  expect(
    await run("return [-20, 0, 6.5, 99].map((x) => [map.heightAt(x, 0.5), map.waterAt(x, 0.5), map.blockAt(x, 0.5)])"),
  ).toEqual([
    [-0.5, -0.1, "greybox:grass"],
    [1, null, "greybox:grass"],
    [null, null, null],
    [null, null, null],
  ]);
  expect(await run("return raycast([20, 9, 20], [0, -1, 0])")).toMatchObject({ kind: "map", point: [20, 1, 20] });
  await run('map.marker("toString")');
  expect((await heard())[0]).toContain('has no marker "toString"; it has "goal"');

  await run('Entity.ensure("crate", "crate", map.marker("sky")).position = [20, 2, -20]');
  await ada.teleport([6.5, 1, 0.5]);
  await bob.teleport([30, 1, 0]);
  await session.step(130);
  expect([ada.position, bob.position]).toEqual([near([2, 1, 4]), near([4, 1, 8])]);
  expect(await heard()).toEqual(["started crate map"]);
});
