import { fileURLToPath } from "node:url";
import { type Vec3, vec } from "modyard/sdk";
import { startSession, type TestPlayer, type TestSession } from "modyard/testing";
import { expect, test } from "vitest";

const ADDONS = ["armour", "chat-filter", "hard-mode", "runner", "safe-zone"] as const;
type Addon = (typeof ADDONS)[number];
type Enabled = (addon: Addon) => boolean;

const SUBSETS = Array.from({ length: 2 ** ADDONS.length }, (_, bits) => ADDONS.filter((_, bit) => bits & (1 << bit)));
const ZOMBIE = "games:survival/archetype/zombie";
const RUNNER = "addons:runner/archetype/runner";
const INSIDE_RING: Vec3 = [-2, 0, 4];
const OUTSIDE_RING: Vec3 = [-5, 0, 4];
const FAR_AWAY: Vec3 = [-60, 0, 4];

for (const addons of SUBSETS) {
  test(`a wave of survival plays with ${addons.join(", ") || "no add-on"}`, async () => {
    const has: Enabled = (addon) => addons.includes(addon);
    const session = await startSession({
      workshop: fileURLToPath(new URL("../workshop", import.meta.url)),
      mods: ["games:survival", ...addons.map((addon) => `addons:${addon}`)],
      config: {
        settings: { "games:survival": { day_seconds: 1 } },
        grants: has("chat-filter") ? [{ mod: "addons:chat-filter", moderate: true }] : [],
      },
    });
    try {
      const ada = await session.join("ada");
      await ada.teleport(FAR_AWAY);
      await checkWave(session, ada, has);

      // With one zombie left, each bite can be measured alone.
      await killAllBut(1, session, ada);
      await checkArmour(session, ada, has);
      await checkSafeZone(session, ada, has);

      await ada.teleport(OUTSIDE_RING);
      await session.step(90);
      await killAllBut(0, session, ada);
      await session.stepUntil(() => ada.viewText("status").includes("Wave 2"), { within: 60 });

      await checkChat(ada, has);
      expect(session.logs.filter(({ level }) => level === "warn" || level === "error")).toEqual([]);
    } finally {
      await session.close();
    }
  });
}

async function checkWave(session: TestSession, ada: TestPlayer, has: Enabled) {
  // Zombies rise one by one. The wave's end shows later that there were no more.
  const size = has("hard-mode") ? 5 : 3;
  await session.stepUntil(() => ada.entities().filter(({ archetype }) => archetype === ZOMBIE).length === size, {
    every: 30,
  });
  const enemies = await findEnemies(session);
  const zombies = enemies.filter(({ archetype }) => archetype === ZOMBIE);
  const runners = enemies.filter(({ archetype }) => archetype === RUNNER);
  expect(runners).toHaveLength(has("runner") ? Math.ceil(size / 4) : 0);
  expect(ada.viewText("health")).toContain(`Lives: ${has("hard-mode") ? 3 : 5}`);
  for (const zombie of zombies) {
    expect(await session.getComponent(zombie, "health")).toMatchObject({ current: has("hard-mode") ? 60 : 40 });
  }
  for (const runner of runners) expect(await session.getComponent(runner, "health")).toMatchObject({ current: 20 });

  await session.step(30);
  const before = await findEnemies(session);
  await session.step(30);
  const after = await findEnemies(session);
  const speeds = after.map(({ position }, index) => 2 * vec.distance(position, before[index]?.position ?? position));
  expect(speeds.map(Math.round)).toEqual(enemies.map(({ archetype }) => (archetype === RUNNER ? 4 : 2)));
}

async function checkArmour(session: TestSession, ada: TestPlayer, has: Enabled) {
  await ada.teleport([4, 0, 5]);
  await ada.use([6, 1, 5]);
  expect(ada.viewText("shop")).toContain("Bandage");
  expect(ada.viewText("shop").includes("Armour")).toBe(has("armour"));
  if (has("armour")) await ada.click("shop", "addons:armour/armour");
  await session.step(2);
  expect(ada.viewText("armour")).toBe(has("armour") ? "Armour: 10" : "");

  await heal(session, ada);
  await ada.teleport(vec.add((await oldestEnemy(session)).position, [1, 0, 0]));
  await session.stepUntil(() => !ada.viewText("health").includes("Health: 100"), { within: 120, every: 5 });
  await session.step(2);
  const bite = (has("hard-mode") ? 16 : 10) / (has("armour") ? 2 : 1);
  expect(await session.getComponent(ada, "health")).toMatchObject({ current: 100 - bite });
  expect(ada.viewText("armour")).toBe(has("armour") ? "Armour: 9" : "");
}

async function checkSafeZone(session: TestSession, ada: TestPlayer, has: Enabled) {
  expect(ada.entities().some(({ archetype }) => archetype.startsWith("addons:safe-zone/"))).toBe(has("safe-zone"));
  await ada.teleport(INSIDE_RING);
  await heal(session, ada);
  const armour = ada.viewText("armour");
  const isNear = ({ archetype, position }: { archetype: string; position: Vec3 }) =>
    archetype === ZOMBIE && vec.distance(position, INSIDE_RING) < 1.5;
  await session.stepUntil(() => ada.entities().some(isNear), { every: 30 });
  await session.step(90);
  expect(ada.viewText("health").includes("Health: 100")).toBe(has("safe-zone"));
  // A bite that the ring has denied does not wear armour.
  expect(ada.viewText("armour") === armour).toBe(has("safe-zone") || !has("armour"));

  const zombie = await oldestEnemy(session);
  await session.setComponent(ada, "fighter", { damage: 1 });
  await ada.act("strike", { at: vec.add(zombie.position, [0, 1, 0]) });
  const health = await session.getComponent(zombie, "health");
  expect(health?.current).toBe(Number(health?.max) - (has("safe-zone") ? 0 : 1));
}

async function checkChat(ada: TestPlayer, has: Enabled) {
  await ada.chat("Snoobs █ are fine");
  await ada.chat("You NOOB!");
  expect(ada.messages).toContain(has("chat-filter") ? "ada: You ████!" : "ada: You NOOB!");
  await ada.chat("loser");
  expect(ada.refusal).toBeNull();
  await ada.chat("idiot");
  expect(ada.refusal).toEqual(has("chat-filter") ? expect.stringContaining("Repeated bad language") : null);
}

/** Runners rise before zombies, so they die first. */
async function killAllBut(count: number, session: TestSession, ada: TestPlayer) {
  await session.setComponent(ada, "fighter", { damage: 1000 });
  for (let left = (await findEnemies(session)).length; left > count; left--) {
    const { position } = await oldestEnemy(session);
    await ada.teleport(vec.add(position, [-1, 0, 0]));
    await ada.act("strike", { at: vec.add(position, [0, 1, 0]) });
    await session.step(30);
  }
  expect(await findEnemies(session)).toHaveLength(count);
}

async function heal(session: TestSession, ada: TestPlayer) {
  await session.setComponent(ada, "health", { current: 100 });
  await session.stepUntil(() => ada.viewText("health").includes("Health: 100"), { within: 60, every: 5 });
}

async function findEnemies(session: TestSession) {
  return (await session.entities()).filter(({ archetype }) => archetype === ZOMBIE || archetype === RUNNER);
}

async function oldestEnemy(session: TestSession) {
  const enemy = (await findEnemies(session))[0];
  if (!enemy) throw new Error("no enemy is left");
  return enemy;
}
