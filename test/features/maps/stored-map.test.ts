import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readStoredMap, writeStoredMap } from "../../../host/features/maps/file/stored-map.ts";
import { folderWith } from "../../support/workshop.ts";

test.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("a file in %s stays so", (_, encode) => {
  const path = join(folderWith({ "a.json": encode('{"é":1}\r\n') }), "a.json");
  const { text, revision } = readStoredMap(path);
  expect(text).toBe('{"é":1}\r\n');
  expect(writeStoredMap(path, '{"é":"✦"}\r\n', revision)).toEqual(readStoredMap(path));
  expect(readFileSync(path)).toEqual(encode('{"é":"✦"}\r\n'));
});

test("a file that was created, changed or removed since it was read is not written", () => {
  const folder = join(folderWith(), "maps");
  const path = join(folder, "a.json");
  expect(readStoredMap(path)).toEqual({ text: "", revision: null });
  const { revision } = writeStoredMap(path, "{}", null);
  expect(writeStoredMap(path, "[]", null).message).toContain("was created");
  writeFileSync(path, "{ }");
  expect(writeStoredMap(path, "[]", revision).code).toBe("changed-on-disk");
  expect(readFileSync(path, "utf8")).toBe("{ }");
  rmSync(path);
  expect(writeStoredMap(path, "[]", revision).message).toContain("was removed");
  expect(readdirSync(folder)).toEqual([]);
});

test.skipIf(process.platform === "win32")("a link stays a link, and permissions stay", () => {
  const folder = folderWith({ "real.json": "{}" });
  const [real, link] = [join(folder, "real.json"), join(folder, "link.json")];
  chmodSync(real, 0o640);
  symlinkSync(real, link);
  writeStoredMap(link, "[]", readStoredMap(link).revision);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(readFileSync(real, "utf8")).toBe("[]");
});
