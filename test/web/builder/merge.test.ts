import { expect, test } from "vitest";
import { mergeMaps } from "../../../host/builder/page/merge/merge-maps.ts";
import { BLOCKS } from "./support.ts";

const LAWN = { legend: { g: "grass", s: "sand" }, cells: ["gggg", "gggg"] };
const box = (x, more = {}) => ({ kind: "box", position: [x, 0], ...more });

/** Each side is given by the keys in which it differs from the base. */
function merge(keys, mine, theirs, centreOffset = undefined) {
  const base = { ...LAWN, ...keys };
  const merged = mergeMaps([base, { ...base, ...mine }, { ...base, ...theirs }], BLOCKS, centreOffset);
  return { ...merged, said: merged.conflicts.map(({ subject, outcome }) => `${subject} | ${outcome}`) };
}

test("where both changed one value or one cell, the page's stands, and both are named", () => {
  const { map, said } = merge(
    { props: { a: box(0, { yaw: 1 }) } },
    { heights: ["2211", "1111"], props: { a: box(1, { yaw: 1, fields: { lit: true } }) } },
    { heights: ["3311", "1114"], props: { a: box(-1, { fields: { tall: 2 } }) } },
  );
  expect(map).toEqual({ ...LAWN, heights: ["2211", "1114"], props: { a: box(1, { fields: { lit: true, tall: 2 } }) } });
  expect(said).toEqual([
    'prop "a": position | Yours stands: [1, 0]. The file had: [-1, 0].',
    "the heights of 2 cells | Yours stands, at x -1.5 to -0.5, z -0.5.",
  ]);
});

test("a change outweighs a deletion, from either side", () => {
  const { map, said } = merge({ props: { a: box(0), b: box(1) } }, { props: { a: box(-1) } }, { props: { b: box(2) } });
  expect([map.props, said.length]).toEqual([{ a: box(-1), b: box(2) }, 2]);
});

test("what both sides added alike is there once", () => {
  const added = { props: { a: box(0) }, spawns: [[1, 0]] };
  expect(merge({}, { ...added, seed: 1 }, added)).toMatchObject({ map: added, said: [] });
});

test("cells keep their meaning when the file spells them anew, or changes its sea or its block set", () => {
  const { map, said } = merge(
    { water: 1 },
    { cells: ["gsgggg", "gggggg"] },
    { blockSet: "hot", legend: { s: "greybox:grass", g: "lava" }, cells: ["ssss", "sssg"], water: 2 },
  );
  expect(said).toEqual([]);
  expect(map).toEqual({
    blockSet: "hot",
    legend: { s: "greybox:grass", g: "lava", a: "greybox:sand" },
    cells: ["sassss", "ssssgs"],
    water: 2,
  });
});

test("a cut or a hole gives way to what the other side put there", () => {
  const cut = merge({}, { cells: ["gg", "gg"] }, { props: { a: box(1.5) } });
  expect([cut.map.cells, cut.map.props]).toEqual([LAWN.cells, { a: box(1.5) }]);
  expect(cut.said).toEqual([expect.stringContaining("It is now 4 by 2")]);
  const hole = merge({}, { props: { a: box(1.5) } }, { cells: ["gggg", "g..."] });
  expect([hole.map.cells, hole.said]).toEqual([["gggg", "g..g"], [expect.stringContaining("made a hole")]]);
});

test("a second merge knows that the first left the map off its middle", () => {
  const theirs = { cells: ["sggsgggg", "gsgggggg"] };
  const first = merge({ cells: ["sggs", "gsgg"] }, { cells: ["ggsggsgg", "gggsgggg"] }, theirs);
  expect(first.map.cells).toEqual(["ggsggsgggg", "gggsgggggg"]);
  const second = merge(theirs, first.map, { cells: ["sggsgggs", "gsgggggg"] }, first.centreOffset);
  expect([second.map.cells, second.said]).toEqual([["ggsggsgggs", "gggsgggggg"], []]);
});

test("the page's changes follow ground that a text editor added to at one side", () => {
  const { map, said } = merge(
    { cells: ["sggs", "gsgg"] },
    { heights: ["1111", "1511"], markers: { hill: [-0.5, 0.5] } },
    { cells: ["sggsgg", "gsgggg"] },
  );
  expect([map.heights, map.markers]).toEqual([["111111", "151111"], { hill: [-1.5, 0.5] }]);
  expect(said).toEqual([expect.stringContaining("moved with it")]);
});

test("a glTF map merges, and cells that cannot be read are never blended", () => {
  const base = { scene: "a.glb", spawns: [[0, 0]] };
  const { map } = mergeMaps([base, { ...base, spawns: [[1, 1]] }, { ...base, scene: "b.glb" }], BLOCKS);
  expect(map).toEqual({ scene: "b.glb", spawns: [[1, 1]] });
  const torn = merge({}, { cells: ["sggg", "gggg"] }, { cells: ["ggg", "gggs"] });
  expect([torn.map.cells, torn.said]).toEqual([["sggg", "gggg"], [expect.stringContaining("cannot be read")]]);
});
