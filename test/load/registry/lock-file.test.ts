import { expect, test } from "vitest";
import { lockText, readLock } from "../../../host/load/registry/lock-file.ts";
import { REGISTRY_LIMITS } from "../../../host/load/registry/registry-limits.ts";
import { sectionOf } from "../../docs/follow-guide.ts";
import { folderWith } from "../../support/workshop.ts";
import { refusalOf } from "../sharing/support.ts";

const integrity = `sha512-${"A".repeat(86)}==`;
const LOCK = new Map([
  ["bob:hats", { range: ">=1 <3", version: "2.0.0", integrity }],
  ["ada:lib", { version: "1.0.0", integrity }],
]);
const TEXT = `# Written by Modyard. "modyard install" makes the workshop match it.
format = 1

[mods."ada:lib"]
version = "1.0.0"
integrity = "${integrity}"

[mods."bob:hats"]
range = ">=1 <3"
version = "2.0.0"
integrity = "${integrity}"
`;
const read = (contents) => readLock(folderWith({ "modyard.lock": contents }));

test("a lock file is sorted, with a line for each fact", () => {
  expect(lockText(LOCK)).toBe(TEXT);
});

test.each([
  ["as it was written", TEXT],
  ["with CRLF and a BOM", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
])("it is read %s", (_, contents) => {
  expect(read(contents)).toEqual(LOCK);
});

test.each([
  ["merge markers", TEXT.replace("range", "<<<<<<< HEAD\n=======\n>>>>>>> main\nrange"), /unfinished merge\n.*:9:1/],
  ["a later format", "format = 2\nmods = 5", /format 2, and this Modyard reads up to 1/],
  ["nothing in it", "", /format/],
  ["a weak hash", TEXT.replace(integrity, "sha1-AAAA"), /sha512-/],
  ["no hash", TEXT.replace(/integrity.*/, ""), /integrity/],
  ["a path for an id", TEXT.replace("ada:lib", "../lib"), /\.\.\/lib/],
  ["a range for a version", TEXT.replace('"1.0.0"', '"^1"'), /bad-version/],
])("one with %s is refused", async (_, contents, message) => {
  expect(await refusalOf(() => read(contents))).toMatch(message);
});

test("docs/publishing.md states every limit, with its value", () => {
  const stated = [...sectionOf("docs/publishing.md", "Limits").matchAll(/\| ([\d,]+)( MB| KB| s)? +\|$/gm)].map(
    ([, number, unit]) => Number(number.replaceAll(",", "")) * ({ " MB": 2 ** 20, " KB": 2 ** 10 }[unit] ?? 1),
  );
  expect(stated.sort()).toEqual(Object.values(REGISTRY_LIMITS).sort());
});
