import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editMapText } from "../../../host/features/maps/file/edit-map-text.ts";

const TEXT = `{
\t"seed":   1.0,
\t"cells": [
\t\t"gg",
\t\t"gg"
\t],
\t"spawns": [[0, 0], [1.50, 1], [2, 2.0]],

\t"props": {
\t\t"z": { "kind": "box", "position": [1e0, 2] },
\t\t"7": { "kind": "caf\\u00e9", "position": [3, 4] }
\t}
}`.replaceAll("\n", "\r\n");

function edited(change, text = TEXT) {
  const map = JSON.parse(text);
  change(map);
  return editMapText(text, map);
}

test("a change touches nothing but itself", () => {
  expect(edited(() => {})).toBe(TEXT);
  expect(edited((map) => map.props.z.position.splice(1, 1, 5))).toBe(TEXT.replace("1e0, 2", "1e0, 5"));
  expect(edited((map) => map.cells.splice(0, 1, "gs"))).toBe(TEXT.replace('"gg"', '"gs"'));
  expect(edited((map) => map.spawns.shift())).toBe(TEXT.replace("[0, 0], ", ""));
  expect(edited((map) => delete map.props.z)).toBe(TEXT.replace(/"z".*\r\n\t\t/, ""));
  expect(edited((map) => Object.assign(map.props, { z: undefined, y: map.props.z }))).toBe(TEXT.replace('"z"', '"y"'));
});

test("several renamed entries keep their places, even when they have changed too", () => {
  const rename = (map) =>
    Object.assign(map, { props: { b: map.props[7], a: { ...map.props.z, kind: "box", yaw: 1 } } });
  expect(edited(rename)).toBe(TEXT.replace('"z"', '"a"').replace('"7"', '"b"').replace("2] }", '2], "yaw": 1 }'));
});

test("what is new goes last, laid out like its neighbour", () => {
  const lamp = { kind: "lamp", position: [0, 1] };
  const line = '{ "kind": "lamp", "position": [0, 1] }';
  const add = (map) => Object.assign(map, { props: { lamp, ...map.props } });
  expect(edited(add)).toBe(TEXT.replace("4] }", `4] },\r\n\t\t"lamp": ${line}`));
  expect(edited(add, '{\n    "seed": 1\n}\n')).toBe(
    `{\n    "seed": 1,\n    "props": {\n        "lamp": ${line}\n    }\n}\n`,
  );
  expect(edited(add, '{"seed":1}')).toBe(JSON.stringify({ seed: 1, props: { lamp } }));
  expect(edited(add, JSON.stringify({ props: { a: { kind: "box" } } }, null, 2))).toContain(
    '},\n    "lamp": {\n      "kind": "lamp",\n      "position": [0, 1]\n    }\n',
  );
  expect(editMapText("", { cells: ["g"] })).toBe('{\n  "cells": [\n    "g"\n  ]\n}\n');
});

test("any text can be made to read as any map", async () => {
  const map = fc.dictionary(fc.constantFrom("a", "b", "1", "__proto__", '"'), fc.jsonValue({ maxDepth: 3 }));
  const holds = fc.property(map, map, fc.constantFrom(0, 2, "\t"), (before, after, indent) => {
    const text = editMapText(JSON.stringify(before, null, indent), after);
    expect(JSON.parse(text)).toEqual(JSON.parse(JSON.stringify(after)));
  });
  await fc.assert(holds, { seed: 1, numRuns: 500 });
});
