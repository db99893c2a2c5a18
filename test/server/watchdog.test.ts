import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Journal } from "../../host/server/runner/journal.ts";
import { RestartPolicy } from "../../host/server/runner/restart-policy.ts";
import { CHECK_MS, Watchdog } from "../../host/server/runner/watchdog.ts";
import { folderWith } from "../support/workshop.ts";

const calm = { residentMb: 100, cpuMs: 1000, grownMb: [] };
const inCall = { serial: 1, phase: "call", mod: 1, allowedMs: 250 } as const;

function watchdog(grownMb: number[] = []) {
  const dog = new Watchdog(4000);
  const mods = ["a:honest", "b:suspect"].map((id) => ({ id, heapMb: 128 }));
  dog.watch(mods, { ...calm, grownMb });
  return dog;
}

/** The first incident, and how many checks came before it. */
function firstOf(checks: number, at: (check: number) => [note: object, vitals: object]) {
  const dog = watchdog();
  for (let check = 0; check < checks; check++) {
    const [note, vitals] = at(check);
    const incident = dog.check({ ...inCall, ...note }, { ...calm, ...vitals });
    if (incident) return { check, ...incident };
  }
  return null;
}

test("a call that burns CPU past its allowance is a hang, and many short calls are not", () => {
  const burning = (check: number) => ({ cpuMs: 1000 + check * CHECK_MS });
  expect(firstOf(100, (check) => [{}, burning(check)])).toMatchObject({ check: 16, mod: "b:suspect", certain: true });
  expect(firstOf(100, (check) => [{ serial: check >> 2 }, burning(check)])).toBeNull();
});

test("neither a starved process nor other threads' CPU gets a mod blamed", () => {
  expect(firstOf(600, (check) => [{}, { cpuMs: 1000 + check }])).toBeNull();
  expect(firstOf(10, (check) => [{}, { cpuMs: 1000 + check * 5000 }])).toBeNull();
  expect(firstOf(3000, () => [{}, {}])).toMatchObject({ mod: null, what: expect.stringMatching(/from running/) });
});

test("memory is blamed on the mod in whose calls it grew, not on the one that is running", () => {
  const swelling = (check: number) => ({ residentMb: 100 + check * 200 });
  expect(firstOf(10, (check) => [{}, swelling(check)])).toMatchObject({ check: 3, mod: "b:suspect", certain: true });
  expect(firstOf(10, (check) => [{ phase: "commit" }, swelling(check)])).toBeNull();
  expect(firstOf(99, (serial) => [{ serial, mod: 0 }, { grownMb: [90, serial * 10] }])).toMatchObject({
    ...{ check: 52, mod: "b:suspect", certain: false },
  });
  expect(firstOf(1, () => [{ mod: 0 }, { residentMb: 4001, grownMb: [70, 300] }])?.mod).toBe("b:suspect");
  expect(firstOf(1, () => [{}, { residentMb: 4001, grownMb: [5, 5] }])).toMatchObject({ mod: null });
  expect(watchdog([0, 500]).check(inCall, { ...calm, grownMb: [0, 600] })).toBeNull();
});

test("the simulation notes which mod's calls raise its peak size, and charges none with its own heap", () => {
  const args = [join(import.meta.dirname, "growing-process.ts"), join(folderWith(), "activity")];
  const [honest, suspect] = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
  expect(honest).toBeLessThan(8);
  expect(suspect).toBeGreaterThan(40);
  expect(suspect).toBeLessThan(80);
});

test("a mod that is only suspected is disabled the second time, and restarts that blame none are bounded", () => {
  const policy = new RestartPolicy();
  const killed = watchdog().explain(inCall, "SIGKILL", "");
  expect([1, 2].map(() => policy.decide(killed, new Set(), 0).kind)).toEqual(["restart", "disable"]);
  const aborted = watchdog().explain(inCall, "SIGABRT", "\nFATAL ERROR: out of \x1b[2Jmemory\n 1: 0x1");
  expect(policy.decide(aborted, new Set(), 0)).toMatchObject({ kind: "disable", mod: "b:suspect" });
  expect(aborted.what).toMatch(/^crashed the simulation in a hook \(FATAL ERROR: out of [ -~\ufffd]*memory\)$/);
  expect(
    [0, 20_000, 20_001, 20_002, 20_003].map((tick) => policy.decide(aborted, new Set(["b:suspect"]), tick)),
  ).toMatchObject([...[false, false, true, true].map((again) => ({ kind: "restart", again })), { kind: "end" }]);
});

test("physics proves no mod guilty, and its suspect is disabled only where the session would otherwise end", () => {
  const policy = new RestartPolicy();
  const crashed = watchdog().explain({ ...inCall, phase: "physics" }, "status 1", "RuntimeError: unreachable");
  expect(crashed).toMatchObject({ mod: null, suspect: "b:suspect" });
  expect([1, 2, 3, 4].map((tick) => policy.decide(crashed, new Set(), tick))).toMatchObject([
    ...Array(3).fill({ kind: "restart" }),
    { kind: "disable", mod: "b:suspect" },
  ]);
  const killed = watchdog().explain({ ...inCall, phase: "physics" }, "SIGKILL", "");
  const others = new RestartPolicy();
  expect([1, 2, 3, 4].map((tick) => others.decide(killed, new Set(), tick).kind).at(-1)).toBe("end");
});

test("a checkpoint in the middle of a step takes its inputs, and leaves its ticks pending", () => {
  const journal = new Journal();
  const ada = { peer: 0, id: "a", name: "ada" };
  journal.add({ until: 90, flush: true, isDelivered: false, inputs: [{ kind: "join", ...ada }] });
  journal.next();
  journal.checkpoint(60);
  const leave = { kind: "leave", peer: 0 } as const;
  journal.add({
    until: 91,
    flush: true,
    isDelivered: false,
    inputs: [{ kind: "messages", peer: 0, bytes: Buffer.of(1) }, leave],
  });
  journal.next();
  journal.rewind();
  journal.dropMessages();
  expect(journal.peers).toEqual([ada]);
  expect([journal.next(), journal.next(), journal.next()]).toMatchObject([
    { until: 90, inputs: [] },
    { until: 91, inputs: [leave] },
    undefined,
  ]);
});
