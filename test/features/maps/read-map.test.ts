import { expect, test } from "vitest";
import { Terrain } from "../../../host/content/ground/terrain.ts";
import { mapOf } from "./support.ts";

const faultsOf = (source) => mapOf(source).node.document.diagnostics;

test("a lawn of level 1 is centred on the origin, with its top at y = 0", () => {
  const map = mapOf({
    props: {
      lamp: { kind: "lamppost", position: [-2, 0], fields: { glow: "#ffd28a" } },
      rail: { kind: "fence", position: [-3, 1.5], end: [3, 1.5] },
    },
  });
  expect(map.node.document.diagnostics).toEqual([]);
  const terrain = new Terrain(map.terrain);
  expect([terrain.heightAt(-4, -2), terrain.heightAt(4, 2), terrain.heightAt(4.01, 0)]).toEqual([0, 0, null]);
  expect([terrain.blockAt(0, 0), terrain.waterAt(0, 0), terrain.blockAt(0, Number.NaN)]).toEqual([
    "greybox:grass",
    null,
    null,
  ]);
  expect(map.props).toMatchObject([
    { name: "lamp", kind: "lamppost", position: [-2, 0], yaw: undefined, fields: { glow: "#ffd28a" } },
    { name: "rail", end: [3, 1.5] },
  ]);
});

test("levels, holes, water and the cell's size are read", () => {
  const map = mapOf({
    cellSize: 2,
    legend: { g: "grass", "🌊": "greybox:sand" },
    cells: ["g.g", "🌊gg"],
    heights: ["a.Z", [0, 2, 201]],
    water: ["...", "11."],
  });
  const terrain = new Terrain(map.terrain);
  const each = (read) => [-1, 1].flatMap((z) => [-2, 0, 2].map((x) => terrain[read](x, z)));
  expect(each("heightAt")).toEqual([4.5, null, 30, -0.5, 0.5, 100]);
  expect(each("waterAt")).toEqual([null, null, null, -0.1, null, null]);
  expect(terrain.blockAt(-2, 1)).toBe("greybox:sand");
});

test.each([
  [{ cells: ["gg", "gx"], heights: 1 }, "unknown-cell", 'x"'],
  [{ cells: ["gg", "g"], heights: 1 }, "uneven-rows", '"g"'],
  [{ heights: ["11111111"] }, "uneven-rows", '"heights"'],
  [{ cells: ["gg"], heights: ["\u00011"] }, "bad-value", "\\u00011"],
  [{ cells: ["gg"], heights: [[1, 256]] }, "bad-value", "256"],
  [{ legend: { g: "gras" } }, "unknown-block", '"gras"'],
  [{ blockSet: "graybox" }, "unknown-block-set", '"graybox"'],
  [{ spawn: [] }, "unknown-key", '"spawn"'],
  [{ version: 2, novelty: 1 }, "map-version", "2"],
  [{ cells: ["g".repeat(2049)] }, "map-too-large", '"cells"'],
  [{ props: { a: { kind: "box", position: [0, "1"] } } }, "bad-value", '"1"'],
  [{ props: { a: { kind: "box" } } }, "missing-key", "{"],
  [{ markers: { a: { position: [0, 0], yaw: null } } }, "bad-value", "null"],
  ['{"scene": "a.glb"}', "missing-key", "{"],
  ['{"legend": {"g": "grass", "g": "sand"}, "cells": ["g"]}', "duplicate-key", '"g": "sand"'],
  ['{"cells": ["g",]}', "invalid-json", "]"],
])("the map %j is refused with %s, at the place", (source, code, place) => {
  const faults = faultsOf(source);
  expect(faults.map((fault) => fault.code)).toEqual([code]);
  expect(faults[0].excerpt.text.slice(faults[0].column - 1).slice(0, place.length)).toBe(place);
});
