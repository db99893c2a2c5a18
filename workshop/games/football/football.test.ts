import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startSession } from "modyard/testing";
import { expect, onTestFinished, test } from "vitest";

async function start(settings, save?) {
  const config = { settings: { "games:football": settings } };
  const session = await startSession({ mods: ["games:football"], config, save });
  onTestFinished(() => session.close());
  return { session, ada: await session.join("ada"), bob: await session.join("bob") };
}

const whistle = (session, player) => session.stepUntil(() => !player.view("banner"), { every: 10 });

/** From the kick-off, runs up to the ball and shoots at full power at the goal whose z has this sign. */
async function shoot(session, player, end) {
  await player.act("kick", { pressed: true });
  await session.reload();
  await player.walkTo([0, 0, -1.5 * end]);
  await session.stepUntil(() => player.view("power"), { every: 5 });
  await player.act("kick", { pressed: false, at: [0, 1.5, 18 * end] });
  await session.stepUntil(() => player.view("banner"), { every: 5, within: 300 });
}

test("a match is played to its end across a reload and a restart, and the next one begins", async () => {
  const folder = mkdtempSync(join(tmpdir(), "football-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const save = join(folder, "world.db");
  let { session, ada, bob } = await start({ goals_to_win: 2 }, save);
  expect([ada.viewText("score"), bob.viewText("score")]).toEqual([
    "0 3:00 0\nYou play for Red",
    "0 3:00 0\nYou play for Blue",
  ]);
  await ada.walkTo([0, 0, 0]);
  expect(ada.position[2]).toBe(-6);

  await whistle(session, ada);
  await bob.walkTo([6, 0, 6]);
  expect(bob.entity("ball").position).toEqual([expect.closeTo(0), expect.closeTo(0.5, 1), expect.closeTo(0)]);
  await shoot(session, ada, 1);
  expect(bob.messages).toEqual(["Goal for Red, by ada!"]);
  await session.close();

  ({ session, ada, bob } = await start({ goals_to_win: 2 }, save));
  expect(bob.viewText("score")).toMatch(/^1 2:5\d 0\nYou play for Blue$/);
  await whistle(session, ada);
  // Bob runs round the ball, and dribbles it into his own goal.
  for (const corner of [
    [3, 0, -3],
    [0, 0, -3],
    [0, 0, 18],
  ])
    await bob.walkTo(corner);
  await session.stepUntil(() => bob.view("banner"), { within: 120 });
  expect(ada.messages).toEqual(["Goal for Red, an own goal by bob!"]);
  expect(bob.viewText("banner")).toContain("Red wins!");

  await session.stepUntil(() => bob.viewText("score").startsWith("0 3:00 0"), { every: 30 });
  expect(session.logs).toEqual([]);
}, 180_000);

test("the teams stay even, the ball stays in, and at full time the next goal wins", async () => {
  const { session, ada, bob } = await start({ match_seconds: 10 });
  await ada.chat("/team");
  expect(ada.messages).toEqual(["Red cannot spare you."]);
  const cy = await session.join("cy");
  await ada.chat("/team");
  expect([ada, bob, cy].map((player) => player.viewText("score").split(" ").at(-1))).toEqual(["Blue", "Blue", "Red"]);

  await whistle(session, cy);
  await cy.walkTo([1.5, 0, 0]);
  await cy.act("kick", { at: [-11, 8, 0] });
  await session.stepUntil(() => cy.viewText("score").includes("Next goal wins"), { every: 30 });
  const [x, , z] = cy.entity("ball").position;
  expect(x).toBeGreaterThan(-11);
  expect(x).not.toBeCloseTo(0);

  await bob.walkTo([x, 0, z + 3]);
  await bob.walkTo([x, 0, z + 1.5]);
  await bob.act("kick", { pressed: true });
  await session.step(60);
  const [fromX] = bob.entity("ball").position;
  await bob.act("kick", { pressed: false, at: [x - fromX, 1.5, -17] });
  await session.stepUntil(() => bob.view("banner"), { every: 5, within: 300 });
  expect(cy.viewText("banner")).toContain("Blue wins!");
  expect(session.logs).toEqual([]);
});
