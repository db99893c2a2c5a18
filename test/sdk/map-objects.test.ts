import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { distFile } from "../../host/runtime/package-paths.ts";
import {
  angleField,
  box,
  colorField,
  defineMapObject,
  findMapObjectProblem,
  linesField,
  MapObjectPlacement,
  readMapObjectFields,
  readMapObjects,
} from "../../sdk/index.ts";

const build = () => ({ collider: { shape: box({ size: [1, 1, 1] }) } });
const withField = (field) => ({ build, fields: z.strictObject({ a: field }) });

const sign = defineMapObject("sign", {
  build,
  fields: z.strictObject({
    posts: z._default(z.int().check(z.gte(1), z.lte(4)), 2),
    lit: z._default(z.boolean(), false),
    wood: z._default(z.enum(["oak", "ash"]), "oak"),
    title: z._default(z.string().check(z.maxLength(8)), ""),
    paint: colorField({ default: "#123" }),
    lean: angleField({ default: 0 }),
    pitch: angleField({ default: null, stepRadians: 0.1, minRadians: 0.2, maxRadians: 1 }),
    words: linesField().check(z.maxLength(2)),
    extra: z.optional(z.strictObject({ n: z.number() })),
  }),
});
defineMapObject("low-wall", { build, placement: MapObjectPlacement.Line, icon: { glyph: "🧑‍🌾", color: "#888" } });

test("declarations are listed in order, with their defaults filled", () => {
  expect(readMapObjects()).toMatchObject([
    { kind: "sign", placement: "point", snap: 0.5, rotates: true, scales: true },
    { kind: "low-wall", placement: "line", rotates: false, scales: false },
  ]);
});

test("each field has its control, its bounds and its default", () => {
  const plain = { nullable: false };
  expect(readMapObjectFields(sign)).toStrictEqual([
    { key: "posts", control: "number", integer: true, min: 1, max: 4, default: 2, ...plain },
    { key: "lit", control: "toggle", default: false, ...plain },
    { key: "wood", control: "select", options: ["oak", "ash"], default: "oak", ...plain },
    { key: "title", control: "text", maxLength: 8, default: "", ...plain },
    { key: "paint", control: "color", default: "#123", ...plain },
    { key: "lean", control: "angle", stepRadians: Math.PI / 12, default: 0, ...plain },
    { key: "pitch", control: "angle", stepRadians: 0.1, minRadians: 0.2, maxRadians: 1, default: null, nullable: true },
    { key: "words", control: "lines", default: [], ...plain },
    { key: "extra", control: "json", ...plain },
  ]);
});

test.each([
  ["LampPost", { build }, 'write "lamp-post"'],
  ["a--b", { build }, "lower-case words between hyphens"],
  ["box", { build }, "built in"],
  ["sign", { build }, "declared twice"],
  ["loose", { build, fields: z.object({}) }, "strict object"],
  ["bare", { build, fields: { a: z.number() } }, "strict object"],
  ["dated", withField(z.array(z.date())), 'field "a" is of the type "date", which JSON cannot hold'],
  ["big", withField(z.literal(1n)), "JSON cannot hold"],
  ["low", withField(z._default(z.number().check(z.gte(2)), 1)), "its own default: it must be at least 2, not 1"],
  ["red", withField(colorField({ default: "red" })), "refuses its own default"],
  ["steep", withField(angleField({ default: 2, maxRadians: 1 })), "must be at most 1"],
  ["wide", { build, icon: { glyph: "ab", color: "#888" } }, "one character"],
  ["turning", { build, placement: "line", rotates: true }, "remove rotates"],
  ["growing", { build, placement: "rectangle", scales: true }, "only a point scales"],
  ["unbuilt", {}, "build must be a function"],
  ["misspelt", { build, veiw: build }, 'no key "veiw"'],
])("the declaration of %s is refused", (kind, options, words) => {
  expect(() => defineMapObject(kind, options)).toThrow(words);
  expect(readMapObjects()).toHaveLength(2);
});

test.each([
  [{ kind: "sing" }, 'the kind "sing" is not declared'],
  [{ kind: "low-wall" }, 'needs an "end"'],
  [{ kind: "low-wall", end: [0, 0] }, '"end" is at its "position"'],
  [{ kind: "box", end: [1, 1] }, 'takes no "end"'],
  [{ kind: "sign", position: "x" }, '"position" is "x"'],
  [{ kind: "sign", scale: -1 }, '"scale" is -1'],
  [{ kind: "sign", feilds: {} }, 'no key "feilds"'],
  [{ kind: "sign", fields: { post: 1 } }, 'no field "post"'],
  [{ kind: "sign", fields: { posts: 1.5 } }, '"posts" must be a whole number, not 1.5'],
  [{ kind: "sign", fields: { wood: "elm" } }, '"wood" must be one of "oak", "ash", not "elm"'],
  [{ kind: "sign", fields: { title: "far too long" } }, '"title" must have at most 8 characters'],
  [{ kind: "sign", fields: { lean: null } }, '"lean" must be a number, not null'],
  [{ kind: "sign", fields: { words: ["a", 2] } }, '"words.1" must be text, not 2'],
  [{ kind: "sign", fields: { extra: {} } }, '"extra.n" is missing'],
])("the entry %j is refused by name", (entry, words) => {
  const problem = findMapObjectProblem({
    fine: { kind: "box", position: [0, 0] },
    mine: { position: [0, 0], ...entry },
  });
  expect(problem).toMatch(/^the prop "mine": /);
  expect(problem).toContain(words);
});

test("sound entries have no problem", () => {
  const props = {
    a: { kind: "sign", position: [0, 0], yaw: 1, fields: { pitch: null } },
    b: { kind: "low-wall", position: [0, 0], end: [1, 0] },
  };
  expect(findMapObjectProblem(props)).toBeNull();
});

test("the runtime that starts in every isolate has no zod in it", () => {
  expect(readFileSync(distFile("guest.js"), "utf8")).not.toContain("node_modules/zod");
});
