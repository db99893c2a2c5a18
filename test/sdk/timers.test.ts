import { join } from "node:path";
import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";
import { script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod } from "../support/workshop.ts";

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

test("a period that is no whole number of ticks keeps its rate, also through a save", async () => {
  const source = script(`
    export function init() { timers.every("a", 0.04); timers.every("b", 0.11); timers.every("c", 0.001); }
    export function on_timer({ name }) { state[name] = (state[name] ?? 0) + 1; }
    export function on_tick({ tick }) { if (tick === 1200) console.log(state.a, state.b, state.c); }`);
  const save = join(folderWith(), "world.db");
  const first = await sessionOf(mod("a:b", "", source), { save });
  await first.step(601);
  await first.close();
  const second = await sessionOf(mod("a:b", "", source), { save });
  await second.step(599);
  expect(takeLogs(second)).toEqual(["500 181 1200"]);
});
