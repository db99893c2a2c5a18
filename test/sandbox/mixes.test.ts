import * as fc from "fast-check";
import { expect, test } from "vitest";
import { filesOf, INNOCENT_MIX, SLOPPY_MIX } from "../../scripts/soak/mixes.ts";
import { simulationsOf, startModelled } from "./support.ts";

// A quarter of the default budgets and of the mods' work, so that a run needs a quarter of the bodies.
const CONFIG = { limits: { cpu_ms: 2, burst_ms: 100 }, session: { tick_ms: 4 } };
const PRELUDE = "function busy(ms) { state.ms = (state.ms ?? 0) + ms / 4; }";
const [INNOCENT, SLOPPY] = [Object.keys(INNOCENT_MIX), Object.keys(SLOPPY_MIX)];

async function play(innocent: string[], sloppy: string[], seed: number) {
  const modsOf = (author, table, names) =>
    names.map((name) =>
      Object.fromEntries(
        Object.entries(filesOf(table[name], PRELUDE)).map(([path, text]) => [`${author}/${name}/${path}`, text]),
      ),
    );
  const patchable = sloppy.filter((name) => name !== "hard" || innocent.includes("wild"));
  const start = await simulationsOf(
    [...modsOf("innocent", INNOCENT_MIX, innocent), ...modsOf("sloppy", SLOPPY_MIX, patchable)],
    CONFIG,
  );
  // Real steps take from half to twice their estimate.
  const errors = await fc.sample(fc.noBias(fc.integer({ min: -100, max: 100 })), { seed, numRuns: 480 });
  const stepError = () => 2 ** (errors.pop() / 100);
  const session = startModelled(start, { seed, stepError, sendMs: 0.2, peers: [{ peer: 1, id: "ada", name: "ada" }] });
  session.step(480);
  return session;
}

test("the innocent mods together need no holding back", async () => {
  const { logs, meanMs } = await play(INNOCENT, [], 1);
  expect(logs.filter(({ level }) => level !== "info")).toEqual([]);
  expect(meanMs(120)).toBeGreaterThan(0.2);
});

test("in any mix of innocent and sloppy mods the session keeps its pace, and only sloppy ones are named", {
  timeout: 300_000,
}, async () => {
  const named = new Set();
  const property = fc.asyncProperty(
    fc.subarray(INNOCENT, { minLength: 2 }),
    fc.subarray(SLOPPY, { minLength: 2 }),
    fc.nat(),
    async (innocent, sloppy, seed) => {
      const { host, logs, meanMs } = await play(innocent, sloppy, seed);
      const complaints = logs.filter(({ level }) => level === "warn" || level === "error");
      expect(host.mods.filter(({ running }) => !running).map(({ id }) => id)).toEqual([]);
      expect(complaints.filter(({ mod }) => mod !== "" && !mod.startsWith("sloppy:"))).toEqual([]);
      expect(complaints.filter(({ mod, message }) => mod === "" && /innocent:|modyard:/.test(message))).toEqual([]);
      expect(meanMs(120)).toBeLessThan(CONFIG.session.tick_ms * 1.25);
      for (const { mod } of complaints) named.add(mod);
    },
  );
  const numRuns = Number(process.env.MODYARD_RUNS ?? 8);
  await fc.assert(property, { seed: 16, numRuns, endOnFailure: true, examples: [[INNOCENT, SLOPPY, 1]] });
  expect([...named].sort()).toEqual(["", ...SLOPPY.map((name) => `sloppy:${name}`)].sort());
});
