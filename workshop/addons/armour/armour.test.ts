import { startSession } from "modyard/testing";
import { expect, test } from "vitest";

test("armour halves bites until it wears out", async () => {
  const session = await startSession();
  const ada = await session.join("ada");
  await session.setComponent(ada, "armour", { bites: 1, game: 1 });
  const bite = () => session.propose("games:survival/event/damage", { player: ada.id, enemy: null, amount: 10 });

  expect((await bite()).data.amount).toBe(5);
  await session.step();
  expect(ada.messages).toContain("Your armour has worn out.");
  expect((await bite()).data.amount).toBe(10);
});
