import { expect, test } from "vitest";
import { Change, ChangeList } from "../../host/world/changes.ts";
import { LOOK_FIELDS } from "../../sdk/fields.ts";
import { archetypeOf, bareWorld } from "../support/bare-world.ts";

test("each kind of change has a bit of its own, which a list of changes can hold", () => {
  const { look, ...others } = Change;
  const bits = [...Object.values(others), ...LOOK_FIELDS.map((_, index) => look * 2 ** index)];
  const list = new ChangeList();
  for (const [slot, bit] of bits.entries()) list.mark(slot, bit);
  expect(bits.map((_, slot) => list.of(slot))).toEqual(bits);
  expect(bits.filter((bit) => bit <= 0 || !Number.isInteger(Math.log2(bit)))).toEqual([]);
  expect(new Set(bits).size).toBe(bits.length);
});

test("a field that is back at its default is no change, also when it is a list", () => {
  using it = bareWorld([archetypeOf()]);
  const [slot] = it.spawn(1, 0, () => [0, 1, 0]);
  it.world.setField(slot, "label", "a", 0);
  expect(it.world.table.changedFields(slot)).toEqual({ label: "a" });
  it.world.setField(slot, "ignoreGroups", [1], 0);
  expect(it.world.table.changedFields(slot)).toEqual({ label: "a", ignoreGroups: [1] });
  it.world.setField(slot, "label", "", 0);
  it.world.setField(slot, "ignoreGroups", [], 0);
  expect(it.world.table.changedFields(slot)).toEqual({});
});
