import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { tooDeep } from "../../content/mod-folder.ts";
import { compareText } from "../../content/names.ts";
import { readFile } from "../../content/read-file.ts";
import { isInFolder } from "../../content/shown-path.ts";
import { unreadable } from "../../formats/file-faults.ts";
import { quote } from "../../formats/wording.ts";
import { contentError } from "./errors.ts";
import { checkSharedFiles, checkSharedSize, isSecret, isShared } from "./shared-paths.ts";
import type { ArchiveFiles } from "./write-archive.ts";

/** Reads what goes into a mod's archive, which may lie at `archive`. A link inside the mod is packed, or left out, as what it leads to. */
export function readSharedFiles(
  id: string,
  root: string,
  archive?: string,
): { files: ArchiveFiles; leftOut: string[] } {
  const realRoot = realpathSync(root);
  const found: { path: string; pathOnDisk: string; size: number }[] = [];
  const leftOut: string[] = [];
  let entries = 0;

  function isLeftOut(names: readonly string[]): boolean {
    const isEarlierPack = (name: string) => name.startsWith(`${id.replace(":", "-")}-`) && name.endsWith(".zip");
    return (
      join(root, ...names) === archive || names.some((name) => !isShared(name) || isSecret(name) || isEarlierPack(name))
    );
  }

  function add(pathOnDisk: string, names: readonly string[]): void {
    const path = names.join("/").normalize("NFC");
    const real = realpathSync(pathOnDisk);
    if (!isInFolder(realRoot, real)) {
      const message = `${quote(path)} is a link that leads outside the mod`;
      throw contentError(pathOnDisk, { code: "outside-mod", message, hint: "put a copy in its place, or remove it" });
    }
    if (isLeftOut(relative(realRoot, real).split(sep))) {
      leftOut.push(names.join("/"));
      return;
    }
    if (names.length > CONTENT_LIMITS.foldersDeep + 1) throw contentError(root, tooDeep(path));
    const stats = statSync(real);
    if (!stats.isDirectory()) found.push({ path, pathOnDisk, size: stats.size });
    // Links can multiply folders without adding a file, so a tenth of all entries counts too.
    const excess = checkSharedSize(Math.max(found.length, ++entries / 10), 0);
    if (excess) throw contentError(root, excess);
    for (const name of stats.isDirectory() ? readdirSync(real).sort(compareText) : []) {
      if (isLeftOut([...names, name])) leftOut.push([...names, name].join("/"));
      else visit(join(pathOnDisk, name), [...names, name]);
    }
  }

  function visit(pathOnDisk: string, names: readonly string[]): void {
    try {
      add(pathOnDisk, names);
    } catch (error) {
      throw contentError(pathOnDisk, unreadable(names.join("/"), error));
    }
  }

  visit(root, []);
  const faults = checkSharedFiles(found.map(({ path, size }) => ({ path: `${id.replace(":", "/")}/${path}`, size })));
  if (faults.length > 0) throw contentError(root, ...faults);
  const files = new Map<string, Uint8Array>();
  for (const { path, pathOnDisk } of found) {
    const bytes = readFile(pathOnDisk, path, CONTENT_LIMITS.modBytes);
    if ("code" in bytes) throw contentError(pathOnDisk, bytes);
    files.set(path, bytes);
  }
  return { files, leftOut };
}
