import { expect, test } from "vitest";
import { startSession } from "../../host/testing/index.ts";
import { mod, workshopWith } from "../support/workshop.ts";

test("outside a mod's own tests an error is only logged, but one that is expected must come", async () => {
  const script = 'export function on_tick({ tick }) { throw new Error("tick " + tick); }';
  const session = await startSession({ workshop: workshopWith(mod("a:b", "", script)) });
  session.expectError(/tick 2/g);
  session.expectError("tick 99");
  await session.step(3);
  expect(session.logs.filter(({ level }) => level === "error")).toHaveLength(3);
  await expect(session.close()).rejects.toThrow('No mod failed with "tick 99"');
});
