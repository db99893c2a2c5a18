import { startSession } from "modyard/testing";
import { expect, onTestFinished, test } from "vitest";

test("a fallen player watches a friend, or the place where they fell, and then comes back", async () => {
  const session = await startSession({ mods: ["games:survival"] });
  onTestFinished(() => session.close());
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  const kill = async (player) => {
    await session.propose("games:survival/event/damage", { player: player.id, enemy: null, amount: 1000 });
    await session.step(20);
  };
  await ada.teleport([3, 0, -6]);
  await kill(ada);
  expect([ada.camera, ada.frozen, ada.animation]).toMatchObject([{ mode: "follow", target: bob.id }, true, "lie"]);
  expect(ada.viewText("spectator")).toBe("Watching bob\nBack in 5 s");

  await kill(ada);
  expect(ada.messages, "the fallen take no damage").toEqual(["ada has fallen."]);
  await kill(bob);
  await session.reload();
  expect([ada.camera.mode, bob.camera.mode]).toEqual(["fixed", "fixed"]);

  await session.stepUntil(() => !ada.frozen, { every: 15 });
  expect([ada.camera, ada.animation, ada.view("spectator")]).toEqual([{ mode: "first" }, null, undefined]);
  expect(ada.position[2]).not.toBeCloseTo(-6);
  await session.step(15);
  expect(bob.camera).toMatchObject({ target: ada.id });
  expect(session.logs).toEqual([]);
});
