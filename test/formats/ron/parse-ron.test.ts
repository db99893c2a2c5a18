import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText } from "../../../host/formats/decode-text.ts";
import { parseRon } from "../../../host/formats/ron/parse-ron.ts";
import { printRon, printRonLines } from "../../../host/formats/ron/print-ron.ts";
import { ronToJson } from "../../../host/formats/ron/ron-to-json.ts";
import { RON_LIMITS } from "../../../host/formats/ron/ron-value.ts";
import { inspectRon } from "../../../host/load/inspect/inspect-ron.ts";
import { corpusOf } from "../../support/corpus.ts";

const inspect = (text: string | Uint8Array) => inspectRon({ file: "a.ron", bytes: Buffer.from(text) });

function parsed(text: string) {
  const outcome = parseRon(text);
  if ("fault" in outcome) throw new Error(`${outcome.fault.message} in ${text}`);
  return outcome.value;
}

function unplaced(value) {
  if (Array.isArray(value)) return value.map(unplaced);
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  const { start, end, ...rest } = value;
  return Object.fromEntries(Object.entries(rest).map(([key, each]) => [key, unplaced(each)]));
}

test.each([
  [
    "[0, +7, -1_000, 007, 0xfF, -0o17, 0b1_01, 255u8, -128i8, 0x1f32, b'a', b'\\xff']",
    [0, 7, -1000, 7, 255, -15, 5, 255, -128, 0x1f32, 97, 255],
  ],
  ["[1., .5, -.5e1, 1_0.2_5, 1e3, 1E-_2, 2f32, 1.5f64, 1.e2]", [1, 0.5, -5, 10.25, 1000, 0.01, 2, 1.5, 100]],
  ["[inf, -inf, +inff32, NaN, -NaNf64, info, NaNa]", ["inf", "-inf", "inf", "NaN", "NaN", "info", "NaNa"]],
  [
    "[9007199254740991, 9007199254740993, 18446744073709551615u64]",
    [2 ** 53 - 1, "9007199254740993", "18446744073709551615"],
  ],
  [`[${2n ** 128n - 1n}, ${-(2n ** 127n)}, ${2n ** 128n}]`, [`${2n ** 128n - 1n}`, `${-(2n ** 127n)}`, 2 ** 128]],
  ['"a\\n\\t\\"\\\'\\\\\\0\\x41\\u{1F417}\\u00e9\\xc3\\xa9\nb // c"', "a\n\t\"'\\\0A🐗éé\nb // c"],
  ['[r"\\n", r#"a "b""#, r##"x"#y"##, r""]', ["\\n", 'a "b"', 'x"#y', ""]],
  ['[b"a\\xffé", br#"\\"#]', [[97, 255, 195, 169], [92]]],
  ["['a', '\\'', ''', '\"', '\\n', '🐗', '\\u{41}']", ["a", "'", "'", '"', "\n", "🐗", "A"]],
  [
    "[true, false, None, Some(Some(1)), Some (2,), trueish, r#true, b, r, br]",
    [true, false, null, 1, 2, "trueish", "true", "b", "r", "br"],
  ],
  ["/* a /* b */ c */ ( // d\n a /**/ : /*/ */ 1 , ) // e", { a: 1 }],
  ["Point /* */ (r#x.y+1: 1, größe: (), true: 2, inf: 3)", { $name: "Point", "x.y+1": 1, größe: [], true: 2, inf: 3 }],
  ['Clip("a", (1,))', { $name: "Clip", $items: ["a", [1]] }],
  ['{"a": 1, 2: 2, Up: 3, true: {},}', { a: 1, 2: 2, Up: 3, true: {} }],
  [
    "{(0, 1): A, None: B}",
    {
      $entries: [
        [[0, 1], "A"],
        [null, "B"],
      ],
    },
  ],
  [
    '{1: A, "1": B}',
    {
      $entries: [
        [1, "A"],
        ["1", "B"],
      ],
    },
  ],
  ['{"$name": 1}', { $entries: [["$name", 1]] }],
  [
    "[1..2, ..=2.5, ..]",
    [
      { $range: [1, 2], inclusive: false },
      { $range: [null, 2.5], inclusive: true },
      { $range: [null, null], inclusive: false },
    ],
  ],
  ['// a\n#![enable(implicit_some, unwrap_newtypes,)]\n# ! [ enable ( explicit_struct_names ) ] #![type = "T"] 1', 1],
])("%j reads as it should", (text, json) => {
  expect(ronToJson(parsed(text))).toEqual(json);
});

test("__proto__ is a field or a key like any other", () => {
  for (const text of ["(__proto__: (a: 1))", '{"__proto__": (a: 1)}']) {
    expect(JSON.stringify(ronToJson(parsed(text)))).toBe('{"__proto__":{"a":1}}');
  }
});

test.each([
  ["// nothing\n", "1:1", /no value/],
  ["(\n  a: 1\n  b: 2\n)", "3:3", /put a comma/],
  ["(a: [1, 2)", "1:10", /needs a "]"/],
  ["(a: [1,\n", "1:5", /never closed/],
  ['(a: "b)', "1:5", /never closed/],
  ['r##"a"#', "1:1", /never closed/],
  ["1 /* /* */", "1:3", /never closed/],
  ["(a: 1) (b: 2)", "1:8", /put several in a list/],
  ["(a = 1)", "1:4", /name: value/],
  ["(a: 1, 2)", "1:8", /a field's name/],
  ["(a: “b”)", "1:5", /straight/],
  ["(a: 'boar')", "1:5", /double quotes/],
  ["(a: 4s)", "1:5", /write "4s"/],
  ["Spawner { a: 1 }", "1:9", /one value/],
  ["# note\n1", "1:1", /starts with "\/\/"/],
  ["#![enable(implicit_sum)] 1", "1:11", /did you mean "implicit_some"/],
  ["[1,,]", "1:4", /a value/],
  ["[256u8]", "1:2", /fit in u8/],
  ["-1u32", "1:1", /fit in u32/],
  ["1.5u8", "1:1", /not a number/],
  ["0b12", "1:1", /not a number/],
  ["0x", "1:1", /not a number/],
  ['"C:\\mods"', "1:4", /not an escape/],
  ['"\\u{d800}"', "1:2", /not an escape/],
  ['"\\xff"', "1:1", /not UTF-8/],
  ["b'é'", "1:1", /one ASCII/],
  ["1..=", "1:5", /range's end/],
])("%j is refused at %s", (text, place, words) => {
  const [{ code, line, column, message, hint }] = inspect(text).diagnostics;
  expect([code, `${line}:${column}`]).toEqual(["ron-syntax", place]);
  expect(`${message}; ${hint}`).toMatch(words);
});

test("a repeated field is a warning, and the last counts", () => {
  expect(inspect("(a: 1, a: 2)")).toMatchObject({
    diagnostics: [{ severity: "warning", code: "duplicate-key", column: 8 }],
    report: { value: { value: { a: 2 } } },
  });
});

test("depth, names, values and size are limited, and long tokens are not", () => {
  const { nesting, nameLength, values, fileBytes } = RON_LIMITS;
  const codeOf = (text: string) => inspect(text).diagnostics[0]?.code;
  expect(codeOf("A(".repeat(nesting) + ")".repeat(nesting))).toBeUndefined();
  for (const opening of ["[", "(", "{", "Some(", "(a:"]) expect(codeOf(opening.repeat(100_000))).toBe("ron-too-large");
  expect(codeOf("a".repeat(nameLength))).toBeUndefined();
  expect(codeOf("a".repeat(nameLength + 1))).toBe("ron-too-large");
  expect(codeOf(`[${"A,".repeat(values)}]`)).toBe("ron-too-large");
  expect(codeOf(" ".repeat(fileBytes + 1))).toBe("file-too-large");
  const long = 1_000_000;
  expect(
    codeOf(`${"/*".repeat(long)}${"*/".repeat(long)}["${"x".repeat(long)}", ${"9".repeat(long)}]`),
  ).toBeUndefined();
  expect(codeOf(`0x${"f".repeat(long)}`)).toBe("ron-syntax");
});

const name = fc.oneof(
  fc.stringMatching(/^[a-zA-Z\d_.+-]{1,6}$/),
  fc.constantFrom("Some", "true", "inf", "r", "b", "é"),
);
const number = fc.oneof(
  fc.record({ kind: fc.constant("integer"), value: fc.bigInt(-(2n ** 127n), 2n ** 128n - 1n) }),
  fc.record({ kind: fc.constant("float"), value: fc.double() }),
);
const { value: anyValue } = fc.letrec((tie) => {
  const of = (kind: string, rest: object) => fc.record({ kind: fc.constant(kind), ...rest });
  const some = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 4 });
  return {
    value: fc.oneof(
      { maxDepth: 4 },
      number,
      of("bool", { value: fc.boolean() }),
      of("string", {
        value: fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.string({ unit: "binary-ascii" })),
      }),
      of("char", { value: fc.string({ unit: "binary", minLength: 1, maxLength: 1 }) }),
      of("bytes", { value: fc.uint8Array() }),
      of("name", { name }),
      of("range", { from: fc.option(number), to: number, inclusive: fc.boolean() }),
      of("list", { items: some(tie("value")) }),
      of("map", { entries: some(fc.tuple(tie("value"), tie("value"))) }),
      of("tuple", { name: fc.option(name), items: some(tie("value")) }),
      of("struct", { name: fc.option(name), fields: some(fc.record({ name, value: tie("value") }), 1) }),
    ),
  };
});

test("any value reads back as it was printed, on one line or on many", async () => {
  await fc.assert(
    fc.property(anyValue, (value) => {
      for (const text of [printRon(value), [...printRonLines(value)].join(" /* /* */ */ // )\n")]) {
        expect(unplaced(parsed(text))).toEqual(unplaced(value));
      }
    }),
    { seed: 7, numRuns: 400 },
  );
});

test("any bytes give a value or one fault with a place in the file", async () => {
  const token = fc.constantFrom(..."()[]{},:'\"\\#!.-_ \n019abrxeu", "/*", "*/", "//", "Some", "..=", "\\u{");
  const damaged = fc.tuple(anyValue, fc.nat(), token).map(([value, at, put]) => {
    const text = printRon(value);
    return text.slice(0, at % text.length) + put + text.slice((at % text.length) + 1);
  });
  await fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), fc.string({ unit: token }), damaged), (input) => {
      const { report, diagnostics } = inspect(input);
      if (report) return void expect(JSON.stringify(report.value)).toMatch(/^\{"value":/);
      const text = decodeText("a.ron", Buffer.from(input));
      if (typeof text !== "string") return void expect(diagnostics).toMatchObject([{ code: "not-utf-8" }]);
      expect(diagnostics).toMatchObject([{ code: "ron-syntax" }]);
      const [{ line, column }] = diagnostics;
      expect(column).toBeLessThanOrEqual(text.split("\n")[line - 1].length + 1);
    }),
    { seed: 7, numRuns: 2000 },
  );
});

for (const { path, name } of corpusOf("ron")) {
  test(`${name} parses, and what is shown of it reads the same`, () => {
    const { report, diagnostics } = inspect(readFileSync(path));
    expect(diagnostics).toEqual([]);
    expect(ronToJson(parsed(report.lines.join("\n")))).toEqual(report.value.value);
  });
}
