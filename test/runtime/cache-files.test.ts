import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { markUsed, pruneCache } from "../../host/runtime/cache-files.ts";
import { folderWith, writeFiles } from "../support/workshop.ts";

/** Files of ten bytes, used in this order, long ago. */
function cacheOf(...names) {
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, "0123456789"])));
  for (const [order, name] of names.entries()) utimesSync(join(folder, name), order + 1, order + 1);
  return folder;
}

test.each([
  { bytes: 29, files: 9 },
  { bytes: 99, files: 2 },
])("under the limits %j, the least recently used files go", (limits) => {
  const folder = cacheOf("d", "c", "b", "a");
  markUsed(join(folder, "d"));
  pruneCache(folder, limits, new Set());
  expect(readdirSync(folder).sort()).toEqual(["a", "d"]);
});

test("files in use stay, even past the limit", () => {
  const folder = cacheOf("a", "b", "c");
  pruneCache(folder, { bytes: 10, files: 1 }, new Set(["a", "b"]));
  expect(readdirSync(folder).sort()).toEqual(["a", "b"]);
});

test("a file that another process is writing stays, and one that a dead process left goes", () => {
  const folder = cacheOf("left.tmp");
  writeFiles(folder, { "writing.tmp": "0123456789" });
  pruneCache(folder, { bytes: 0, files: 0 }, new Set());
  expect(readdirSync(folder)).toEqual(["writing.tmp"]);
});

test("a file that is listed but has gone, as when another process prunes too, stops nothing", () => {
  const folder = cacheOf("b", "c");
  symlinkSync(join(folder, "nothing"), join(folder, "a"));
  markUsed(join(folder, "a"));
  pruneCache(folder, { bytes: 10, files: 9 }, new Set());
  expect(readdirSync(folder).sort()).toEqual(["a", "c"]);
});
