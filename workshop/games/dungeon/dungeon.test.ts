import { startSession, type TestPlayer } from "modyard/testing";
import { expect, test } from "vitest";

const kindsSeenBy = (player: TestPlayer) => player.entities().map(({ archetype }) => archetype.split("/").at(-1));

test("the key from the crypt opens the vault, and what was opened stays open while its room is unloaded", async () => {
  const session = await startSession();
  const ada = await session.join("ada");
  expect(ada.levels).toHaveLength(4);

  await ada.walkTo([7.5, 0, 7.5]);
  await ada.walkTo([7.5, 0, 0]);
  expect(ada.position[2]).toBeGreaterThan(1.5);
  await ada.use([8, 1.3, 1.5]);
  expect(ada.messages.at(-1)).toBe("It is locked.");

  await ada.teleport([2.5, 0, 12]);
  await ada.use([2.5, 0.3, 13.5]);
  expect(ada.messages.at(-1)).toBe("ada finds 10 gold, which makes 10.");

  await ada.teleport([14, 0, 8]);
  await ada.walkTo([40, 0, 8]);
  await ada.walkTo([39.5, 0, 27]);
  await ada.use([39.5, 0.3, 28.5]);
  expect(ada.messages.at(-1)).toBe("ada finds the key.");
  expect(kindsSeenBy(ada)).not.toContain("gate");

  await ada.teleport([2.5, 0, 12]);
  await ada.use([2.5, 0.3, 13.5]);
  expect(ada.messages.at(-1)).toBe("ada finds the key.");

  await ada.teleport([7.5, 0, 3]);
  await ada.use([8, 1.3, 1.5]);
  await session.step(90);
  await ada.walkTo([7.5, 0, -10.4]);
  expect(ada.position[1]).toBeCloseTo(0.4);
  await ada.use([7.5, 0.7, -11.5]);
  expect(ada.messages.at(-1)).toBe("ada finds 90 gold, which makes 100.");
  expect((await session.join("bob")).messages).toEqual(["The vault stands open."]);
});

test("whoever falls off the bridge starts again in the hall", async () => {
  const session = await startSession();
  const ada = await session.join("ada");
  await ada.teleport([24, 0, 12]);
  await session.stepUntil(() => ada.position[0] < 16, { every: 10 });
  expect(ada.position).toEqual([2.5, 0, 7.5]);
});
