import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { zipSync } from "fflate";
import { expect } from "vitest";
import { ContentError } from "../../../host/load/content-error.ts";
import { folderWith } from "../../support/workshop.ts";

export const manifest = (version = "1.0.0", more = "") => `[mod]\nversion = "${version}"\n${more}`;

/** The path of a zip of these files. A value may be `[contents, fflate's options]`; `damage` may change the bytes. */
export function zipOf(files, damage = (zip) => zip) {
  const entries = Object.entries(files).map(([path, value]) => {
    const [contents, options = {}] = Array.isArray(value) ? value : [value];
    return [path, [Buffer.from(contents), options]];
  });
  return join(folderWith({ "a.zip": damage(Buffer.from(zipSync(Object.fromEntries(entries)))) }), "a.zip");
}

/** Everything below a folder: each file's text, and null for a folder or a link. */
export function treeOf(folder) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [relative(folder, path).replaceAll("\\", "/"), entry.isFile() ? readFileSync(path, "utf8") : null];
    }),
  );
}

/** The rendered errors that `work` is refused with. */
export async function refusalOf(work) {
  const error = await (async () => work())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ContentError);
  return error.message;
}
