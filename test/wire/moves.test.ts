import * as fc from "fast-check";
import { expect, test } from "vitest";
import { advanceBaseline, advanceSteadily, BASELINE_SIZE, deltasBy, expected } from "../../host/wire/baseline.ts";
import { bendBetween, bentX, bentZ } from "../../host/wire/bend.ts";
import { SMALL_MOVES } from "../../host/wire/move-codes.ts";

const RUNS = { seed: 7, numRuns: 5000 };
const upTo = (most: number) => fc.integer({ min: -most, max: most });

test("the host's short cut leaves the baseline that a peer gets from its code, or changes nothing", async () => {
  const seen = { coded: 0, refused: 0 };
  const ticks = fc.integer({ min: 1, max: 3 });
  const axis = (most: number) => fc.tuple(upTo(400), upTo(most));
  const property = fc.property(ticks, ticks, fc.tuple(axis(5), axis(2), axis(5)), (span, elapsed, axes) => {
    const host = new Int32Array(BASELINE_SIZE);
    advanceBaseline(host, 0, 100, 0, 0, 0);
    advanceBaseline(host, 0, 100 + span, ...axes.map(([delta]) => delta));
    const [peer, tick] = [[...host], 100 + span + elapsed];
    const code = advanceSteadily(host, 0, tick, ...axes.map(([delta, residual]) => 2 * delta + residual));
    seen[code < 0 ? "refused" : "coded"]++;
    const decoded = (at: number) => expected(peer, 0, at, deltasBy(peer, 0, tick)) + SMALL_MOVES[code * 3 + at];
    if (code >= 0) advanceBaseline(peer, 0, tick, decoded(0), decoded(1), decoded(2));
    expect([...host]).toEqual(peer);
  });
  await fc.assert(property, RUNS);
  expect(Math.min(seen.coded, seen.refused)).toBeGreaterThan(50);
});

test("a bend predicts a turn of up to 120° to within 7% of the way", async () => {
  const property = fc.property(upTo(2000), upTo(2000), upTo(120), (x, z, degrees) => {
    const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
    const [toX, toZ] = [x * cos - z * sin, x * sin + z * cos];
    const bend = bendBetween(x, z, toX, toZ);
    expect(Math.hypot(bentX(x, z, bend) - toX, bentZ(x, z, bend) - toZ)).toBeLessThan(0.07 * Math.hypot(x, z) + 2);
  });
  await fc.assert(property, RUNS);
});
