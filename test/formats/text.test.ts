import { expect, test } from "vitest";
import { decodeText } from "../../host/formats/decode-text.ts";
import { nearest } from "../../host/formats/nearest.ts";
import { plainText } from "../../host/formats/plain-text.ts";
import { renderDiagnostics } from "../../host/formats/render-diagnostics.ts";
import { SourceText } from "../../host/formats/source-text.ts";

const TEXT = "# café €\nkey = 1\n";
const utf16 = (text: string) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${TEXT}`)],
  ["CRLF", Buffer.from(TEXT.replaceAll("\n", "\r\n"))],
  ["CR", Buffer.from(TEXT.replaceAll("\n", "\r"))],
  ["UTF-16 LE", utf16(`\ufeff${TEXT}`)],
  ["UTF-16 BE", utf16(`\ufeff${TEXT}`).swap16()],
])("text saved as %s reads like the clean form", (_, bytes) => {
  expect(decodeText("a.toml", bytes)).toBe(TEXT);
});

test.each([
  ["Windows-1252", Buffer.from(TEXT.replace("€", "\x80"), "latin1"), 1, 6],
  ["UTF-8 but for one byte", Buffer.concat([Buffer.from(`${TEXT}\r\né`), Buffer.of(0x92)]), 4, 2],
  ["UTF-16 with no BOM", utf16("key = 1\n"), 1, 1],
  ["UTF-16 that is cut short", utf16("\ufeffa\nbc").subarray(0, -1), 2, 2],
  ["UTF-32", Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0), 1, 1],
])("text saved as %s is refused at the first byte that is wrong", (_, bytes, line, column) => {
  expect(decodeText("mods/a.toml", bytes)).toEqual({
    code: "not-utf-8",
    message: '"a.toml" is not UTF-8 text',
    hint: expect.stringContaining("save it as UTF-8"),
    place: { file: "mods/a.toml", line, column },
  });
});

test("plain text spells out whatever a terminal would obey, and keeps the rest", () => {
  expect(plainText("a\x1b[2J\r\n\x9b\u202e\té🎈")).toBe("a\\u001b[2J\\r\\n\\u009b\\u202e\té🎈");
});

test.each([
  ["interactive", "interact"],
  ["Solid", "solid"],
  ["sloid", "solid"],
  ["colour", "color"],
  ["banana", undefined],
])("the name nearest to %s is %s", (typed, meant) => {
  expect(nearest(typed, ["id", "interact", "contact", "solid", "color"])).toBe(meant);
});

test("a diagnostic shows its place, the line with an underline, and the remedy", () => {
  const source = new SourceText("a/b/mod.toml", `${"\n".repeat(8)}interactive = true\n`);
  const fault = {
    code: "unknown-key",
    message: 'an archetype has no key "interactive"',
    hint: 'did you mean "interact"?',
  };
  expect(renderDiagnostics([source.diagnose({ line: 9, column: 1, length: 11 }, fault)]).split("\n")).toEqual([
    'error[unknown-key]: an archetype has no key "interactive"',
    "  a/b/mod.toml:9:1",
    "  9 | interactive = true",
    "    | ^^^^^^^^^^^",
    '  hint: did you mean "interact"?',
  ]);
});

test("control characters in any part of a diagnostic are harmless, and the underline stays in place", () => {
  const fault = { code: "x", message: "m\x1b", hint: "h\n" };
  const diagnostic = new SourceText("f\x07", "\t\x1b bad").diagnose({ line: 1, column: 4, length: 3 }, fault);
  expect(renderDiagnostics([diagnostic]).split("\n")).toEqual([
    "error[x]: m\\u001b",
    "  f\\u0007:1:4",
    "  1 | \t\\u001b bad",
    "    | \t       ^^^",
    "  hint: h\\n",
  ]);
});
