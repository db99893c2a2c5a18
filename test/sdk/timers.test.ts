import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";

test("named timers fire on their tick, repeat, and can be replaced and cancelled", async () => {
  const hook = `export function on_timer({ name, data }) {
    console.log(name, data);
    if (name === "first") timers.cancel("second");
  }`;
  const { session, run } = await labOf(labMod("test:lab", "", hook));
  await run(
    'timers.after("once", 9, "old"); timers.after("once", 0.5, { n: 1 }); timers.every("beat", 1); timers.after("first", 0.25); timers.after("second", 0.25)',
  );
  const start = session.tick;
  await session.step(149);
  expect(await run('return [timers.remaining("beat"), timers.remaining("once") ?? "none"]')).toEqual([0.5, "none"]);
  await run('timers.cancel("beat")');
  await session.step(600);
  expect(session.logs.map(({ message, tick }) => [message, tick - start])).toEqual([
    ["first null", 15],
    ["once { n: 1 }", 30],
    ["beat null", 60],
    ["beat null", 120],
  ]);
});
