import { startSession } from "modyard/testing";
import { expect, onTestFinished, test } from "vitest";

test("what a player writes on the sign stays for others to read, but they must stand near it", async () => {
  const session = await startSession({ mods: ["games:survival"] });
  onTestFinished(() => session.close());
  const ada = await session.join("ada");
  const open = async () => {
    await ada.teleport([-3, 0, 4.5]);
    await ada.use([-4, 1.3, 6]);
  };
  await open();
  await ada.click("sign", "write", { words: "<b>Keep out</b>" });
  expect(ada.view("sign")).toBeUndefined();
  await session.reload();
  const bob = await session.join("bob");
  expect(bob.entity("sign")?.label).toBe("<b>Keep out</b>\n– ada");

  await open();
  await ada.click("sign", "write", { words: "Welcome", signed: false });
  await open();
  await ada.teleport([5, 0, 0]);
  await ada.click("sign", "write", { words: "From afar" });
  expect(bob.entity("sign")?.label).toBe("Welcome");
});
