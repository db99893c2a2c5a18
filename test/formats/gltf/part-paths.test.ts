import { expect, test } from "vitest";
import { PartIndex } from "../../../host/formats/gltf/part-paths.ts";

const indexOf = (...nodes) => new PartIndex({ nodes: nodes.map(([name, parent]) => ({ name, parent })) });

const car = indexOf(
  ["", -1],
  ["car", 0],
  ["front", 1],
  ["", 2],
  ["wheel", 3],
  ["back", 1],
  ["wheel", 5],
  ["nut", 6],
  ["wheel", 5],
  ["cap", 8],
  ["in/out", 1],
  ["pipe", 10],
);

test.each([
  ["", -1],
  ["car", 1],
  ["car/front/wheel", 4],
  ["nut", 7],
  ["front/wheel", 4],
  ["car/back/wheel", 6],
  ["car/back/wheel/cap", 9],
  ["in/out", 10],
  ["car/in/out/pipe", 11],
  ["in/out/pipe", 11],
  ["wheel", "ambiguous"],
  ["wheel/nut", "ambiguous"],
  ["car/wheel", "unknown"],
  ["car/", "unknown"],
  ["Car", "unknown"],
  ["__proto__", "unknown"],
])("from the root, %j resolves to %s", (path, node) => {
  expect(car.resolve(path)).toBe(node);
});

test("under a part, only what lies below it counts", () => {
  expect([car.resolve("", 2), car.resolve("wheel", 2), car.resolve("wheel", 3)]).toEqual([2, 4, 4]);
  expect([car.resolve("nut", 2), car.resolve("front", 2), car.resolve("cap", 6)]).toEqual(Array(3).fill("unknown"));
});

test("a whole path wins over the same name deeper down", () => {
  expect(indexOf(["a", -1], ["b", 0], ["b", -1]).resolve("b")).toBe(2);
});

test("a node's path is that of the nearest named node at or above it", () => {
  expect([-1, 0, 3, 4].map((node) => car.pathOf(node))).toEqual(["", "", "car/front", "car/front/wheel"]);
  expect([-1, 0, 3, 4].map((node) => car.shortestPathOf(node))).toEqual(["", "", "front", "car/front/wheel"]);
});

test("all paths are listed depth first, with duplicates", () => {
  expect(indexOf(["", -1], ["a", 0], ["", 1], ["b", 2], ["b", 1]).paths()).toEqual(["a", "a/b", "a/b"]);
});

test("a hundred thousand siblings of one name each resolve to the first", () => {
  const nodes = Array.from({ length: 100_000 }, () => ({ name: "tree", parent: -1 }));
  const index = new PartIndex({ nodes });
  expect(new Set(nodes.map((_, node) => index.resolve(index.shortestPathOf(node))))).toEqual(new Set([0]));
});
