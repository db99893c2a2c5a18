import { startSession } from "modyard/testing";
import { expect, test } from "vitest";

test("a gem scores a point, and comes back after five seconds", async () => {
  const session = await startSession();
  const ada = await session.join("ada");
  const gem = ada.entity("left");
  if (!gem) throw new Error("there is no gem with the id left");

  await ada.walkTo(gem.position);
  expect(ada.view("score")?.items).toMatchObject([{ text: "Gems: 1" }]);
  expect(ada.entity("left")).toBeUndefined();

  await ada.teleport([0, 0, 0]);
  await session.step(5 * 60);
  expect(ada.entity("left")).toBeDefined();
});
