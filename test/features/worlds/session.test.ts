import { join } from "node:path";
import { expect, test } from "vitest";
import { replaySession } from "../../../host/testing/index.ts";
import { childOf } from "../../support/processes.ts";
import { box, sessionOf, takeLogs } from "../../support/session.ts";
import { mod, workshopWith, writeFiles } from "../../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../../support/world.ts";

const SCRIPT = `export function on_level({ name, edge }) { console.log(name, edge); }
  export function on_interact({ entity }) { entity.data.opened = (entity.data.opened ?? 0) + 1; entity.label = entity.data.opened + " of " + entity.data.gold; }`;

function land(gold: number) {
  const levels = ["A", "B", "C", "D"].map((name, at) =>
    room(name, [at * 16, 0], [thing("chest", "Chest", [8, 10], { gold })]),
  );
  const manifest =
    box("chest", [1, 1, 1], "interact = true") + worldToml('load_radius = 4\nkinds = { Chest = "chest" }');
  return mod("a:land", manifest, SCRIPT, { "land.ldtk": worldFile(levels), "stone.png": "" });
}

test("peers follow the levels, and a world goes on through a crash, replays exactly, and takes an edit", async () => {
  const workshop = workshopWith(land(5));
  const record = join(workshop, "play.rec");
  const session = await sessionOf([], { workshop, map: "land", record });
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  expect([ada.levels, takeLogs(session)]).toEqual([["a"], ["A loaded"]]);
  await ada.use([8, 0.5, 10]);
  await bob.teleport([56, 0, 8]);
  await ada.teleport([40, 0, 8]);
  expect([ada.levels, bob.levels]).toEqual([
    ["c", "d"],
    ["c", "d"],
  ]);
  expect(ada.entities().map(({ id }) => id)).toEqual(expect.arrayContaining(["c/chest", "d/chest"]));
  expect(takeLogs(session)).toEqual(["D loaded", "A unloaded", "C loaded"]);

  await session.step(60);
  await ada.teleport([8, 0, 8]);
  await ada.use([8, 0.5, 10]);
  const before = await session.entities();
  process.kill(childOf(process.pid, "simulation"), "SIGKILL");
  await session.step(2);
  expect(await session.entities()).toEqual(before);
  expect([ada.levels, ada.entity("a/chest")?.label, ada.position[1]]).toEqual([["a", "d"], "2 of 5", 0]);
  await session.step(60);

  const replay = await replaySession(record, { workshop });
  expect(replay.differences).toEqual([]);
  expect(replay.entities).toEqual(before);

  writeFiles(workshop, land(9));
  await session.reload();
  await session.step(10);
  await ada.use([8, 0.5, 10]);
  expect([ada.levels, ada.entity("a/chest")?.label, ada.position[1]]).toEqual([["a", "d"], "3 of 9", 0]);
});
