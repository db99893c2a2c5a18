import { join } from "node:path";
import { expect, test } from "vitest";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { folderWith, workshopWith } from "../../support/workshop.ts";
import { yard, yardsOf } from "./support.ts";

test("a replay is exact, although it skips the findPath calls that were cut off, and a reload rebuilds the mesh", async () => {
  const workshop = workshopWith(yard(), yard("slow"));
  const record = join(folderWith(), "session.rec");
  const session = await startSession({ workshop, record });
  const ada = await session.join("ada");
  const overrun = async (z) => {
    await ada.chat(`/slow findPath([-40, 0, ${z}], [40, 0, ${z}]); for (;;);`);
    await session.step(5);
  };
  await ada.chat(
    "/yard for (let at = 0; at < 40; at++) wall(Math.random() * 70 - 35, Math.random() * 70 - 35, 6, 0.3, at)",
  );
  await overrun(20);
  await ada.chat('/yard for (let at = 0; at < 20; at++) walker("", -40, at).navigateTo([40, 0, 20], { speed: 9 })');
  await session.step(60);
  await overrun(-30);
  await ada.chat('/yard wall(0, -30, 0.3, 20); walker("", -40, -30).navigateTo(Player.all()[0], { speed: 9 })');
  await ada.chat("/yard return findPath([-40, 0, -30], [40, 0, -30])");
  await session.step(60);
  await session.reload();
  await ada.walkTo([9, 0, 3]);
  await session.step(200);
  const entities = await session.entities();
  const answers = (logs) => logs.filter(({ mod }) => mod === "t:yard");
  const logs = answers(session.logs);
  await session.close();
  expect(logs[0].message).toMatch(/^=\[\[-40,0,-30\],\[/);
  const replay = await replaySession(record, { workshop });
  expect([replay.differences, replay.entities, answers(replay.logs)]).toEqual([[], entities, logs]);
});

test("a walker goes further than one search reaches, and the tiles that it has left behind are dropped", async () => {
  const { run, step, heard, at, report } = (await yardsOf())();
  run(`walker("a", 0, 0).navigateTo([4400, 0, 30], { speed: 20 })`);
  step(13_400);
  expect([heard(), at("a")]).toEqual([["a null"], [4400, 0.5, 30]]);
  step(31 * 60);
  expect(report().tiles).toBe(0);
});
