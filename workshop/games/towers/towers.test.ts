import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startSession } from "modyard/testing";
import { expect, onTestFinished, test } from "vitest";

async function start(settings, save?) {
  const config = { settings: { "games:towers": settings } };
  const session = await startSession({ mods: ["games:towers"], config, save });
  onTestFinished(() => session.close());
  return { session, ada: await session.join("ada") };
}

async function press(player, id) {
  const [x, , z] = player.entity(id).position;
  await player.walkTo([x, 0, z - 2]);
  await player.use([x, 0.3, z]);
}

async function buy(session, player, plot, button) {
  await press(player, plot);
  await player.click(plot, button);
  // One tick for the request, and one for the reply.
  await session.step(2);
}

async function ringBell(player) {
  await player.walkTo([0, 0, 6]);
  await player.walkTo([0, 0, 2.5]);
  await press(player, "bell");
}

const hears = (session, player, news) => session.stepUntil(() => player.messages.includes(news), { every: 30 });
const coins = (player) => Number.parseInt(player.viewText("purse"), 10);

test("towers bought with coins hold the castle, through a restart and a reload in the middle of waves", async () => {
  const folder = mkdtempSync(join(tmpdir(), "towers-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const save = join(folder, "world.db");
  let { session, ada } = await start({ waves: 2 }, save);
  await buy(session, ada, "plot/0", "cannon/1");
  await buy(session, ada, "plot/1", "archer/1");
  expect(coins(ada)).toBe(0);
  await press(ada, "plot/1");
  await expect(ada.click("plot/1", "archer/2")).rejects.toThrow("no enabled button");
  await ada.click("plot/1", null);

  await ringBell(ada);
  await session.stepUntil(() => coins(ada) > 0, { every: 30 });
  await session.close();

  ({ session, ada } = await start({ waves: 2 }, save));
  await hears(session, ada, "Wave 1 is over.");
  await session.step(2);
  expect(coins(ada)).toBe(6 * 6);
  await ringBell(ada);
  await session.step(600);
  await session.reload();
  await hears(session, ada, "The castle stands. You win!");
  expect(ada.viewText("status")).toContain("Victory!\nCastle: 9");

  await ringBell(ada);
  await session.step(2);
  expect(ada.entity("tower/plot/0")).toBeUndefined();
  expect(coins(ada)).toBe(100);
  expect(session.logs).toEqual([]);
}, 180_000);

test("a thrown stone hurts, but without towers the castle falls", async () => {
  const { session, ada } = await start({ lives: 2 });
  await ringBell(ada);
  await ada.walkTo([0, 0, 2.5]);
  await ada.walkTo([0, 0, 13]);
  const leader = () => ada.entities().find(({ archetype }) => archetype.endsWith("/slime"))?.position ?? [0, 0, 0];
  for (let stones = 0; stones < 3; stones++) {
    await session.stepUntil(() => Math.abs(leader()[2] - 13) < 0.01, { every: 5 });
    await ada.act("throw", { at: [leader()[0], 0.6, 13] });
    await session.step(42);
  }
  expect(coins(ada)).toBe(106);
  await hears(session, ada, "The castle has fallen.");
  expect(ada.viewText("status")).toContain("Defeat\nCastle: 0");
  expect(session.logs).toEqual([]);
});

test("of two who buy on one plot at once, only the first pays, and a tower can be upgraded", async () => {
  const { session, ada } = await start({});
  const bob = await session.join("bob");
  await press(ada, "plot/0");
  expect(ada.entity(`range/${ada.id}`)).toBeDefined();
  expect(bob.entity(`range/${ada.id}`)).toBeUndefined();
  await press(bob, "plot/0");
  await ada.click("plot/0", "archer/1");
  await bob.click("plot/0", "archer/1");
  await session.step(2);
  expect([coins(ada), coins(bob), bob.messages]).toEqual([60, 100, ["Somebody was quicker."]]);

  await buy(session, bob, "plot/0", "archer/2");
  expect([coins(bob), ada.entity("tower/plot/0").label]).toEqual([20, "★★"]);
  expect(session.logs).toEqual([]);
});

test("a wave waits while nobody is here, also in a saved game", async () => {
  const folder = mkdtempSync(join(tmpdir(), "towers-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const save = join(folder, "world.db");
  const first = await start({ lives: 2 }, save);
  await ringBell(first.ada);
  await first.session.step(200);
  await first.session.close();

  const session = await startSession({ mods: ["games:towers"], save });
  onTestFinished(() => session.close());
  await session.step(2);
  const before = await session.entities();
  await session.step(3600);
  expect(await session.entities()).toEqual(before);
  const ada = await session.join("ada");
  expect(ada.viewText("status")).toContain("Castle: 2");
  await hears(session, ada, "The castle has fallen.");
});

test("a player has one shop open, which closes when they walk away", async () => {
  const { session, ada } = await start({});
  await press(ada, "plot/0");
  await press(ada, "plot/1");
  expect([ada.view("plot/0"), ada.view("plot/1")?.title]).toEqual([undefined, "You have 100 coins"]);
  await ada.teleport([0, 0, -20]);
  await session.step(15);
  expect(ada.view("plot/1")).toBeUndefined();
});
