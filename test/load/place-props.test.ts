import { expect, test } from "vitest";
import { placeProps } from "../../host/features/maps/load/place-props.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { mapText } from "../features/maps/objects/support.ts";
import { park } from "../features/maps/ready/support.ts";
import { workshopWith } from "../support/workshop.ts";

const POST = { kind: "post", position: [0, 0] };

function place(props, text = mapText({ old: POST }), request = {}) {
  const json = typeof props === "string" ? props : JSON.stringify(props);
  return placeProps(
    { workshop: workshopWith(park(text)), map: "green", source: "new.json", props: json, ...request },
    createLoader(),
  );
}

test("props go last with new seeds, and the rest of the text stays as it was", async () => {
  const old = mapText({ old: POST }).replaceAll("\n", "\r\n");
  const { text, placed } = await place({ props: { a: { ...POST, seed: -1 }, ["__proto__"]: POST } }, old);
  const [a, b] = placed.map(({ seed }) => seed);
  expect(new Set([a, b, -1]).size).toBe(3);
  expect(text.startsWith(old.slice(0, -4))).toBe(true);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(Object.entries(JSON.parse(text).props)).toEqual([
    ["old", POST],
    ["a", { ...POST, seed: a }],
    ["__proto__", { ...POST, seed: b }],
  ]);
});

test("every fault comes at once, at its line of the user's JSON", async () => {
  const entries = {
    fine: POST,
    old: POST,
    typo: { ...POST, kind: "psot" },
    far: { ...POST, position: [50, 0] },
    rail: { ...POST, kind: "fence" },
    bare: 3,
  };
  const lines = Object.entries(entries).map(([name, entry]) => `"${name}": ${JSON.stringify(entry)}`);
  const refusal = await place(`{${lines.join(",\n")}}`);
  expect(Object.keys(refusal)).toEqual(["diagnostics"]);
  expect(refusal.diagnostics.map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual([
    "new.json:2 duplicate-key",
    "new.json:3 unknown-kind",
    "new.json:4 off-map",
    "new.json:5 bad-placement",
    "new.json:6 bad-value",
  ]);
});

test.each([
  ["", "the file is empty"],
  ["{}", "there are no props to place"],
  ["[1]", "the file must be an object of props by name, not a list of 1"],
  [POST, "this prop has no name"],
])("the input %j is refused: %s", async (props, message) => {
  expect(await place(props)).toMatchObject({ diagnostics: [{ file: "new.json", message }] });
});

test("a map with an error, the flat map, and props that take a map past its limit are refused", async () => {
  const broken = await place({ a: POST }, mapText({ old: { kind: "post" } }));
  expect(broken).toEqual({ diagnostics: [expect.objectContaining({ code: "missing-key", line: 2 })] });
  expect(await place({ a: POST }, undefined, { map: "flat" })).toMatchObject({
    diagnostics: [{ code: "unknown-map" }],
  });
  const full = await place({ a: POST }, undefined, { config: { limits: { entities: 1 } } });
  expect(full).toMatchObject({ diagnostics: [{ file: "new.json", code: "map-too-large" }] });
});
