import { expect, test, vi } from "vitest";
import { mod as savedMod } from "../../host/checkpoints/saved-forms.ts";
import { hudSystem } from "../../host/features/hud/system.ts";
import { ModMemory } from "../../host/sandbox/mod-memory.ts";
import { simulationsOf } from "../sandbox/support.ts";

vi.mock("../../host/features/hud/system.ts", { spy: true });

test.each([
  ["the engine", "command", { commands: { spawn() {} } }, "spawn"],
  ["the engine", "query", { queries: { find() {} } }, "find"],
  ["another system", "command", { commands: { hold() {} } }, "hold"],
  ["another system", "query", { queries: { prop() {} } }, "prop"],
])("a world does not start when a system and %s define the same %s", async (_, what, system, name) => {
  const start = await simulationsOf([]);
  vi.mocked(hudSystem).mockReturnValueOnce(system);
  expect(start).toThrow(`the ${what} "${name}" is defined twice`);
});

test.each(Object.keys(savedMod.shape))("a system cannot store an extra under the key %s of a mod's record", (key) => {
  const memory = new ModMemory(1, "a:b");
  memory.setExtra("levels", ["a"]);
  expect(() => memory.setExtra(key, "x")).toThrow("give the extra another key");
  expect(memory.extras).toEqual({ levels: ["a"] });
});
