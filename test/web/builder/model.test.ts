import { expect, test } from "vitest";
import { dragged, itemAt, placementOf } from "../../../host/builder/page/model/geometry.ts";
import { readItems, SPAWN, withChanges, withNewItem } from "../../../host/builder/page/model/items.ts";
import { resized } from "../../../host/builder/page/model/resize.ts";
import { brushSpans } from "../../../host/builder/page/model/stroke.ts";
import { draftFrom, paint } from "./support.ts";

const LAMP = { ...SPAWN, kind: "lamp", form: "object" };
const FENCE = { ...LAMP, kind: "fence", placement: "line", rotates: false };
const BED = { ...LAMP, kind: "bed", placement: "rectangle" };

const draftOf = (more = {}) => draftFrom({ legend: { g: "grass" }, cells: ["gggg", "g gg"], ...more });
const itemOf = (entry) => readItems({ props: { a: entry } }, [LAMP, FENCE, BED]).get("props/a");

const TOP_ROW = [
  [-1.5, -0.5],
  [1.5, -0.5],
];

test("a stroke leaves no gaps, changes each cell once, and is one step", () => {
  const draft = draftOf();
  const before = draft.map;
  paint(draft, { does: "raise" }, [...TOP_ROW, ...TOP_ROW]);
  expect(draft.map).toEqual({ ...before, heights: ["2222", "1111"] });
  const areas = [];
  draft.listener = { changed() {}, painted: (area) => areas.push(area) };
  draft.undo();
  expect([draft.map, draft.canUndo, draft.terrain.heightAt(0, -0.5)]).toEqual([before, false, 0]);
  expect(areas).toEqual([{ column: 0, row: 0, endColumn: 4, endRow: 1 }]);
  draft.redo();
  expect(draft.terrain.heightAt(0, -0.5)).toBe(0.5);
});

test("a new block joins the legend, and other cells keep their characters", () => {
  const draft = draftOf();
  paint(draft, { does: "block", block: "greybox:gravel" }, [[1.5, 0.5]]);
  paint(draft, { does: "block", block: "hot:lava" }, [[-1.5, 0.5]]);
  paint(draft, { does: "block", block: null }, [[0.5, -0.5]]);
  expect(draft.map).toEqual({ legend: { g: "grass", r: "gravel", l: "hot:lava" }, cells: ["gg.g", "l gr"] });
});

test("a stroke that is taken back, or that misses the map, leaves no trace", () => {
  const draft = draftOf();
  const before = draft.map;
  paint(draft, { does: "block", block: "hot:lava" }, TOP_ROW, { keeps: false });
  paint(draft, { does: "block", block: "hot:lava" }, [[40, 40]]);
  expect(draft.map).toBe(before);
  expect([draft.canUndo, draft.terrain.blockAt(0, -0.5)]).toEqual([false, "greybox:grass"]);
});

test("a pond digs, a flood does not, and a row past the last digit becomes numbers", () => {
  const draft = draftOf({ heights: ["0123", "Z.11"] });
  paint(draft, { does: "flood" }, TOP_ROW, { level: 2 });
  expect(draft.map).toMatchObject({ heights: ["0123", "Z.11"], water: ["22..", "...."] });
  paint(draft, { does: "pond" }, TOP_ROW, { level: 2 });
  paint(draft, { does: "raise" }, [[-1.5, 0.5]]);
  expect(draft.map).toMatchObject({ heights: ["0111", [62, 0, 1, 1]], water: ["2222", "...."] });
});

test("a brush is round, and stops at the map's edge", () => {
  const { terrain } = draftOf({ cells: Array(9).fill("g".repeat(9)) });
  const widths = (at, size) => brushSpans(terrain, at, size).map(({ column, endColumn }) => endColumn - column);
  expect([widths([0, 0], 5), widths([0, 0], 2), widths([-4, -4], 3)]).toEqual([
    [3, 5, 5, 5, 3],
    [2, 2],
    [2, 2],
  ]);
});

test("a map grows and shrinks about its middle", () => {
  const draft = draftOf({ heights: ["1234", "5678"], water: 2 });
  expect(resized(draft, 2, 4)).toMatchObject({
    cells: ["gg", "gg", " g", "gg"],
    heights: ["11", "23", "67", "11"],
    water: 2,
  });
});

test("resizing in any steps leaves each item on its cell, and ends where one step does", () => {
  const keys = {
    cellSize: 2,
    heights: ["1234", "5678"],
    spawns: [[-3, 1]],
    markers: { top: { position: [3, 9, 1] } },
    props: { a: { kind: "fence", position: [-0.7, -1], end: [1, -1] } },
  };
  const [draft, atOnce] = [draftOf(keys), draftOf(keys)];
  const levelAt = (at) => draft.terrain.grid.levels[draft.terrain.cellAt(at[0], at.at(-1))];
  for (const side of [5, 6, 7, 8, 9, 12, 11, 14]) {
    draft.commit(resized(draft, side, side - 1));
    const { spawns, markers, props } = draft.map;
    expect([spawns[0], markers.top.position, props.a.position, props.a.end].map(levelAt)).toEqual([5, 8, 2, 3]);
  }
  expect(draft.map).toEqual(resized(atOnce, 14, 13));
  expect(resized(draft, 4, 2)).toEqual(atOnce.map);
});

test("placing snaps points, lines and rectangles, and gives each object a name and a seed of its own", () => {
  expect(placementOf(LAMP, [0.3, -0.1], null, 0.5)).toEqual({ position: [0.5, 0] });
  expect(placementOf(LAMP, [0, 0], [3, 0.1], 0.5)).toEqual({ position: [0, 0], yaw: 1.5708 });
  expect(placementOf(FENCE, [0.9, 0], [3.2, 2.9], 2)).toEqual({ position: [0, 0], end: [4, 2] });
  expect(placementOf(BED, [2.1, 1], [-0.9, 0], 1)).toEqual({ position: [0.5, 0.5], size: [3, 1] });
  const { props } = withNewItem(withNewItem({}, LAMP, { seed: 1 }).map, LAMP, { seed: 1 }).map;
  expect(new Set([1, props.lamp.seed, props["lamp-2"].seed]).size).toBe(3);
});

test("dragging keeps a held height, a line's length, and a turned rectangle's far corner", () => {
  const fence = itemOf({ kind: "fence", position: [0, 3, 0], end: [1.2, 0] });
  expect(dragged(fence, "body", [1, 0], [2.1, 0.9], 0.5)).toEqual({ position: [1, 3, 1], end: [2.2, 1] });
  const bed = itemOf({ kind: "bed", position: [0, 0], size: [4, 2], yaw: Math.PI / 2 });
  expect(dragged(bed, [1, 1], [1, -2], [3, -4], 0.5)).toEqual({ position: [1, -1], size: [6, 4] });
  const map = { spawns: [[0, 0]] };
  const spawn = readItems(map, []).get("spawns/0");
  expect(withChanges(map, spawn, { position: [1, 1] })).toEqual({ spawns: [[1, 1]] });
  expect(withChanges(map, spawn, { yaw: 1 })).toEqual({ spawns: [{ position: [0, 0], yaw: 1 }] });
});

test("a click finds an icon or a line before the rectangle under it", () => {
  const items = [
    itemOf({ kind: "lamp", position: [0, 0] }),
    itemOf({ kind: "fence", position: [2, -4], end: [2, 4] }),
    itemOf({ kind: "bed", position: [1, 1], size: [8, 4] }),
  ];
  const kindAt = (x, z) => itemAt(items, [x, z], 0.3, () => undefined)?.kind.kind;
  expect([kindAt(0.1, 0), kindAt(2.2, 2), kindAt(4, 2), kindAt(4, 4)]).toEqual(["lamp", "fence", "bed", undefined]);
});
