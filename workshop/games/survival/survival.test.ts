import { startSession } from "modyard/testing";
import { expect, onTestFinished, test } from "vitest";

async function start(settings) {
  const config = { settings: { "games:survival": { day_seconds: 1, ...settings } } };
  const session = await startSession({ mods: ["games:survival"], config });
  onTestFinished(() => session.close());
  return { session, ada: await session.join("ada") };
}

const zombies = (player) => player.entities().filter(({ archetype }) => archetype.endsWith("/zombie"));

async function fight(session, player, news) {
  await session.stepUntil(
    async () => {
      const [nearest] = zombies(player).filter(
        ({ position: [x, , z] }) => Math.hypot(x - player.position[0], z - player.position[2]) < 3,
      );
      if (nearest) await player.act("strike", { at: nearest.position });
      return player.messages.includes(news);
    },
    { every: 20 },
  );
}

test("players strike zombies down, spend the bounty in the shop, and win, through a reload in the night", async () => {
  const { session, ada } = await start({ waves: 2, day_seconds: 3 });
  await fight(session, ada, "Wave 1 is over.");
  expect(ada.viewText("health")).toContain("60 coins · Lives: 5");

  await ada.walkTo([4, 0, 5]);
  await ada.use([6, 0.8, 5]);
  await ada.click("shop", "whetstone");
  await ada.click("shop", "bandage");
  await session.step(1);
  expect(ada.viewText("shop")).toContain("You have 15 coins");
  await expect(ada.click("shop", "whetstone")).rejects.toThrow("no enabled button");
  expect(await session.getComponent(ada, "fighter")).toEqual({ coins: 15, damage: 30 });
  await ada.walkTo([-2, 0, 2]);
  expect(ada.view("shop")).toBeUndefined();

  await session.stepUntil(() => zombies(ada).length > 2, { every: 15 });
  await session.reload();
  await fight(session, ada, "The camp stands. You win!");
  await session.stepUntil(() => ada.viewText("status").includes("Wave 1 of 2"), { every: 15 });
  expect(await session.getComponent(ada, "fighter")).toEqual({ coins: 30, damage: 20 });
});

test("a player who does not fight dies, and the camp falls with the last life", async () => {
  const { session, ada } = await start({ lives: 2 });
  await session.stepUntil(() => ada.messages.includes("The camp has fallen."), { every: 30 });
  expect(ada.messages.filter((text) => text === "ada has fallen.")).toHaveLength(2);
  expect([zombies(ada), ada.viewText("status")]).toEqual([[], expect.stringContaining("Defeat")]);
});

test("the night stands still while nobody is here", async () => {
  const { session, ada } = await start({});
  await session.stepUntil(() => zombies(ada).length === 3, { every: 15 });
  await ada.leave();
  const before = await session.entities();
  await session.step(600);
  expect(await session.entities()).toEqual(before);
});
