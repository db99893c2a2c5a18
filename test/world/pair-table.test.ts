import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MAP } from "../../host/physics/owner-id.ts";
import { NO_PAIR, PairTable } from "../../host/world/pair-table.ts";

test("a pair table finds and lists what a plain list of pairs would, as it grows and reuses numbers", async () => {
  const sides = fc.tuple(fc.nat(40), fc.integer({ min: -6, max: 40 })).filter(([slot, other]) => slot !== other);
  const property = fc.property(fc.array(sides, { minLength: 900, maxLength: 1500 }), (toggles) => {
    const table = new PairTable();
    const model = [];
    for (const [a, b] of toggles) {
      const at = model.findIndex(({ slot, other }) => (slot === a && other === b) || (slot === b && other === a));
      expect(table.find(a, b)).toBe(model[at]?.pair ?? NO_PAIR);
      if (at < 0) model.push({ slot: a, other: b, pair: table.add(a, b) });
      else table.remove(model.splice(at, 1)[0].pair);
    }
    expect(model.length).toBeGreaterThan(256);
    for (let side = -6; side <= 40; side++) {
      const listed = table
        .pairsOf(side)
        .map((pair) => ({ slot: table.slotOf(pair), other: table.otherOf(pair), pair }));
      expect(listed).toEqual(side === MAP ? [] : model.filter(({ slot, other }) => slot === side || other === side));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 10, endOnFailure: true });
});
