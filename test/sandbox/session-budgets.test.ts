import { expect, test } from "vitest";
import { CAP_MARGIN } from "../../host/sandbox/budgets/spawn-caps.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { simulationsOf, startModelled } from "./support.ts";

const ear = (at: number) =>
  mod(`t:ear${at}`, "", script("export function on_signal({ name }) { state[name] = (state[name] ?? 0) + 1; }"));
const sender = (id: string, code: string) =>
  mod(id, "", script(`const text = "x".repeat(15_000); export function on_tick() { ${code} }`));

test("a sender pays for each delivery, others' signals still arrive, and receivers keep none of it", async () => {
  const start = await simulationsOf([
    sender("t:noisy", 'for (let at = 0; at < 30; at++) signals.send("grid", text);'),
    sender("t:polite", 'signals.send("hello");'),
    ...[1, 2, 3, 4, 5].map(ear),
  ]);
  const { step, logs, stateOf, host } = startModelled(start);
  step(300);
  expect(logs).toMatchObject([{ mod: "t:noisy", message: expect.stringMatching(/^is held back: its signals/) }]);
  const { grid, hello } = stateOf("t:ear5");
  expect(hello).toBe(299);
  expect(grid * 5 * 15_000).toBeLessThan((300 + 16) * 640 * 1024);
  expect(grid).toBeGreaterThan(2000);
  // It has been sent 40 MB.
  expect(host.named("t:ear5").isolate.heapBytes).toBeLessThan(20 * 2 ** 20);
});

test("all that a mod may send in a tick reaches one receiver, in every tick", async () => {
  const code = 'for (let at = 0; at < 1000; at++) signals.send("grid", text.slice(0, 520));';
  const { step, logs, stateOf } = startModelled(await simulationsOf([sender("t:a", code), ear(1)]));
  step(41);
  expect([logs, stateOf("t:ear1").grid]).toEqual([[], 40_000]);
});

test("the log is shared: a mod that fills it loses lines, and neither a quiet mod's lines nor its own errors are lost", async () => {
  const loud = (id) =>
    sender(id, 'for (let at = 0; at < 3; at++) console.log(text.slice(0, 3900)); throw new Error("oops");');
  const { step, logs, logsOf } = startModelled(
    await simulationsOf([loud("t:a"), loud("t:b"), sender("t:quiet", 'console.log("hi");')]),
  );
  step(600);
  const kbOf = (id) =>
    logs.reduce((sum, { mod, message, tick }) => sum + (mod === id && tick >= 300 ? message.length : 0), 0) / 1024;
  expect(kbOf("t:a") + kbOf("t:b")).toBeLessThan(6 * 100);
  expect(Math.min(kbOf("t:a"), kbOf("t:b"))).toBeGreaterThan(150);
  expect(logsOf("t:quiet")).toEqual(Array(600).fill("hi"));
  expect(logsOf("t:a").filter((line) => line.includes("oops"))).toHaveLength(600);
  expect(logsOf("t:a").find((line) => line.startsWith("logs more"))).toMatch(/session's 100 KB.*log_kb_per_second/);
});

test("when heaps together pass memory_mb, the host is told who is heaviest, and those lose their module variables", async () => {
  const hoarder = (id, mb) =>
    mod(
      id,
      "",
      script(`const kept = [];
      export function on_start({ reason }) { state.reason = reason; }
      export function on_tick({ tick }) { if (tick === 1) kept.push(new Uint8Array(${mb} * 2 ** 20).fill(1)); }`),
    );
  const start = await simulationsOf([hoarder("t:big", 60), hoarder("t:large", 50), hoarder("t:small", 20)], {
    session: { memory_mb: 110 },
  });
  const { step, logsOf, stateOf } = startModelled(start);
  step(600);
  expect(logsOf("")).toEqual([
    expect.stringMatching(/^The mods hold 1\d\d MB.*heaviest are t:big \(6\d MB\), t:large \(5\d MB\)\. .*memory_mb/),
  ]);
  expect(logsOf("t:big")).toEqual([expect.stringMatching(/^is restarted, because the session is short of memory/)]);
  expect(["t:big", "t:large", "t:small"].map((id) => stateOf(id).reason)).toEqual(["restart", "new", "new"]);
});

test("a mod whose entities are what takes the memory is refused more", async () => {
  const litter =
    'export function on_tick({ tick }) { for (let at = 0; at < 100; at++) Entity.spawn("leaf", { position: [at, 0, tick] }); }';
  const start = await simulationsOf([mod("t:a", box("leaf", [1, 1, 1], "solid = false"), script(litter))], {
    session: { memory_mb: 8 },
  });
  // Heaps vary with when they were last collected.
  const { step, logsOf, host } = start({ clock: (subject, value) => (subject === "memory" ? value : 0) });
  step(300);
  expect(host.named("t:a").entities.size).toBe(12_000 + CAP_MARGIN);
  expect(logsOf("t:a")).toEqual([
    expect.stringMatching(/^is held back.*12000 entities/),
    expect.stringMatching(/^RangeError.*short of memory/),
  ]);
});

test("a mod whose stored data takes the memory is named for that, and loses none", async () => {
  const code = 'export function on_tick({ tick }) { if (tick <= 100) storage.set("k" + tick, "x".repeat(100_000)); }';
  const start = await simulationsOf([mod("t:a", "", script(code))], { session: { memory_mb: 8 } });
  const { step, logsOf, host } = start({ clock: (subject, value) => (subject === "memory" ? value : 0) });
  step(130);
  expect(logsOf("t:a")).toEqual([expect.stringMatching(/^has 10 MB in storage.*storage_kb/)]);
  expect(host.named("t:a").memory.storage.size).toBe(100);
});
