import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { script } from "../../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";
import { GAME, SPAWNS } from "./support.ts";

test("a replay repeats writes to components, a test's included, and notices another value on a player", async () => {
  const game = (current) =>
    mod(
      "a:game",
      GAME,
      script(`${SPAWNS}
      export function on_join({ player }) { player.set("health", { current: ${current} }); }
      export function on_chat() { Entity.byId("z").set("secret", { code: Entity.byId("z").get("health").max }); }`),
    );
  const workshop = workshopWith(game(1));
  const record = join(folderWith(), "play.rec");
  const session = await startSession({ workshop, record });
  onTestFinished(() => session.close());
  await session.setComponent("z", "health", { max: 3 });
  await (await session.join("ada")).chat("go");
  await session.reload();
  expect(await session.getComponent("z", "secret")).toEqual({ code: 3 });
  await session.close();
  expect((await replaySession(record, { workshop })).differences).toEqual([]);
  writeFiles(workshop, game(2));
  expect((await replaySession(record, { workshop })).differences[0]).toEqual({ tick: 1, entity: null, mod: "a:game" });
});
