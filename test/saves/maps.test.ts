import { join } from "node:path";
import { expect, test } from "vitest";
import { startSession } from "../../host/testing/index.ts";
import { GREEN } from "../features/maps/support.ts";
import { box, script, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const SCRIPT = script(`import { map } from "modyard/sdk";
  export function init() { Entity.spawn("crate", { position: [3, 3, 0] }).setId(map.name.split("/")[2]); }
  export function on_start({ reason }) {
    state.starts = (state.starts ?? 0) + 1;
    storage.set("starts", (storage.get("starts") ?? 0) + 1);
    console.log(reason, state.starts, storage.get("starts"));
  }`);

test("a save keeps a world for each map, and storage across them all", async () => {
  const files = { "maps/green.json": JSON.stringify({ ...GREEN, spawns: [[1, 1]] }) };
  const workshop = workshopWith(mod("ada:park", box("crate", [1, 1, 1]), SCRIPT, files));
  const save = join(folderWith(), "world.db");
  const play = async (map) => {
    const session = await startSession({ workshop, save, map });
    try {
      const ada = await session.join("ada");
      const { position } = ada;
      await ada.teleport([-2, 0, 0]);
      const crates = (await session.entities()).filter(({ archetype }) => archetype.endsWith("crate"));
      return [position, crates.map(({ id }) => id), ...takeLogs(session)];
    } finally {
      await session.close();
    }
  };
  const told = (words) => expect.stringContaining(words);
  expect(await play("flat")).toEqual([[0, 0, 0], ["flat"], "new 1 1"]);
  expect(await play("green")).toEqual([[1, 0, 1], ["green"], told("map/flat is kept"), "new 1 2"]);
  expect(await play("flat")).toEqual([[-2, 0, 0], ["flat"], told("map/flat goes on"), "restore 2 3"]);
  expect(await play("green")).toEqual([[-2, 0, 0], ["green"], told("map/green goes on"), "restore 2 4"]);
});
