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
  expect(await session.getComponent(ada, "fighter")).toEqual({ coins: 15, damage: 30, game: 1 });
  await ada.walkTo([-2, 0, 2]);
  expect(ada.view("shop")).toBeUndefined();

  await session.stepUntil(() => zombies(ada).length > 2, { every: 15 });
  await session.reload();
  await fight(session, ada, "The camp stands. You win!");
  await session.stepUntil(() => ada.viewText("status").includes("Wave 1 of 2"), { every: 15 });
  expect(await session.getComponent(ada, "fighter")).toEqual({ coins: 30, damage: 20, game: 2 });
});

test("the sun sets before a wave, the torches burn through the night, and a hit shows sparks", async () => {
  const { session, ada } = await start({ wave_size: 1, day_seconds: 4 });
  await session.step(120);
  expect(ada.environment.hour).toBeCloseTo(13, 0);
  expect(ada.entity("torch/0").light).toBeUndefined();
  await session.stepUntil(() => ada.messages.includes("Wave 1 is coming."), { every: 15 });
  expect(ada.environment).toMatchObject({ hour: 22, daySeconds: 0 });
  expect(ada.entity("torch/0")).toMatchObject({ light: { kind: "point" }, particles: "flame" });
  await fight(session, ada, "Wave 1 is over.");
  expect(ada.bursts.map(({ id }) => id)).toEqual(["sparks", "sparks", "dust"]);
  expect(ada.environment.hour).toBeLessThan(10);
  expect(ada.entity("torch/0").light).toBeUndefined();
});

test("a player who does not fight dies, and the camp falls with the last life", async () => {
  const { session, ada } = await start({ lives: 2 });
  await session.stepUntil(() => ada.messages.includes("The camp has fallen."), { every: 30 });
  expect(ada.messages.filter((text) => text === "ada has fallen.")).toHaveLength(2);
  expect([zombies(ada), ada.viewText("status")]).toEqual([[], expect.stringContaining("Defeat")]);
});

test("zombies come round the walls to a player who stands behind one", async () => {
  const { session, ada } = await start({ wave_size: 10 });
  await ada.teleport([9.9, 0, 4]);
  const inWall = ({ position: [x, , z] }) => Math.abs(Math.abs(x) - 11) < 0.4 && Math.abs(z - 4) < 4.5;
  const isNear = ({ position: [x, , z] }) => Math.hypot(x - 9.9, z - 4) < 3 && x < 11;
  await session.stepUntil(
    () => {
      expect(zombies(ada).filter(inWall)).toEqual([]);
      return zombies(ada).filter(isNear).length >= 2;
    },
    { every: 6 },
  );
});

test("the night stands still while nobody is here", async () => {
  const { session, ada } = await start({});
  await session.stepUntil(() => zombies(ada).length === 3, { every: 15 });
  await ada.leave();
  const before = await session.entities();
  await session.step(600);
  expect(await session.entities()).toEqual(before);
});

test("an add-on can call a wave, hurt and kill, but cannot stage a purchase", async () => {
  const { session, ada } = await start({ day_seconds: 600 });
  const propose = (id, data) => session.propose(`games:survival/event/${id}`, data);
  await propose("wave", { wave: 1, zombies: 2 });
  await session.stepUntil(() => zombies(ada).length === 2, { within: 60 });
  expect((await propose("wave", { wave: 1, zombies: 2 })).reason).toBe("A wave begins only by day");
  expect((await propose("purchase", { player: ada.id, item: "bandage", price: 0 })).allowed).toBe(false);

  const [first, second] = (await session.entities()).filter(({ archetype }) => archetype.endsWith("/zombie"));
  await propose("hit", { player: null, enemy: first.uid, amount: 40 });
  await propose("damage", { player: ada.id, enemy: null, amount: 25 });
  await session.setComponent(second, "health", { current: -5 });
  await session.stepUntil(() => ada.messages.includes("Wave 1 is over."), { within: 60 });
  expect(ada.viewText("health")).toBe("Health: 75\n50 coins · Lives: 5");
});

test("a player who was away when a new game began starts afresh", async () => {
  const { session, ada } = await start({ lives: 1 });
  const bob = await session.join("bob");
  await session.setComponent(bob, "fighter", { coins: 500 });
  await bob.leave();
  await session.stepUntil(() => ada.messages.includes("The camp has fallen."), { every: 30 });
  await session.stepUntil(() => ada.viewText("status").includes("Wave 1"), { every: 15 });
  expect(await session.getComponent(await session.join("bob"), "fighter")).toMatchObject({ coins: 30 });
});
