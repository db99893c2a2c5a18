import { expect, test } from "vitest";
import { parseJsonDocument } from "../../host/formats/json-node.ts";

const DEEP = 100_000;

test.each([
  ["none", '{"a": {"a": 1}, "b": [{"a": null}, {"a": 2}]}', []],
  ["none, with text that looks like a key", '{"a": "\\"a\\": 1", ":": ":"}', []],
  ["one in a list", '[1, {"a": 1,\n"a" : 2}]', ["2:1"]],
  ["one that is spelled with an escape", '{"a": 1, "\\u0061": 2}', ["1:10"]],
  ["one inside the value that is lost", '{"a": {"b": 1, "b": 2}, "a": 3}', ["1:16", "1:25"]],
  ["one that is nested very deep", `${"[".repeat(DEEP)}\n{"a": 1, "a": 2}${"]".repeat(DEEP)}`, ["2:10"]],
])("repeated keys are found: %s", (_, text, places) => {
  const { diagnostics } = parseJsonDocument("a.json", text).document;
  expect(diagnostics.map(({ code, line, column }) => `${code} ${line}:${column}`)).toEqual(
    places.map((place) => `duplicate-key ${place}`),
  );
});

test("a fault is placed at the last of two equal keys, or at the nearest value that is there", () => {
  const top = parseJsonDocument("a.json", '{"a": 1,\n"a": [10, "x\\ny"]}');
  const columnOf = (node, part?) => node.diagnose({ code: "bad-value", message: "", hint: "" }, part).column;
  const list = top.child("a");
  expect(list.diagnose({ code: "bad-value", message: "", hint: "" }).line).toBe(2);
  expect([columnOf(list, "key"), columnOf(list), columnOf(list.child(1), 2), columnOf(list.child(5))]).toEqual([
    1, 6, 15, 6,
  ]);
});
