import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { compareText, NODE_MODULES } from "../../content/names.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { tryRemovePath } from "../../runtime/remove-path.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { contentError, relocate, writeError } from "./errors.ts";
import type { ArchivedMod } from "./open-archive.ts";
import { checkSharedFiles } from "./shared-paths.ts";
import type { ArchiveFiles } from "./write-archive.ts";

/** An archived mod's own files, and what it uses of its packages. Rejects with a `ContentError`. */
export async function filesToInstall(archive: string, { id, files, packages }: ArchivedMod): Promise<ArchiveFiles> {
  if (packages.size === 0) return files;
  const shownAs = `${shownPath(archive)}/${id.replace(":", "/")}`;
  const keepUsed = async (copy: string) => (await withUsedPackages(copy, id, files)).files;
  return withCopyOfMod(id, new Map([...files, ...packages]), shownAs, keepUsed);
}

/** A mod's `own` files, and what it uses of the packages in its folder in this workshop. Rejects with a `ContentError`. */
export async function withUsedPackages(
  workshop: string,
  id: string,
  own: ArchiveFiles,
): Promise<{ files: ArchiveFiles; diagnostics: readonly Diagnostic[] }> {
  const used = await runLoader("packages", { workshop, mod: id });
  if (!("files" in used) || used.diagnostics.some(isError)) throw new ContentError(used.diagnostics);
  // The loader's paths are checked like those of an archive, since a mod may have taken the loader over.
  const carried = [...used.files].filter(([path]) => path.startsWith(`${NODE_MODULES}/`));
  const files = new Map([...own, ...carried.sort(([a], [b]) => compareText(a, b))]);
  const folder = id.replace(":", "/");
  const faults = checkSharedFiles(
    [...files].map(([path, { length }]) => ({ path: `${folder}/${path}`, size: length })),
  );
  if (faults.length > 0) throw contentError(join(workshop, folder), ...faults);
  return { files, diagnostics: used.diagnostics };
}

/** Calls `use` with a temporary workshop that has only this mod. Errors in the copy are shown in the folder `shownAs`. */
export async function withCopyOfMod<Result>(
  id: string,
  files: ArchiveFiles,
  shownAs: string,
  use: (workshop: string) => Promise<Result>,
): Promise<Result> {
  const scratch = mkdtempSync(join(tmpdir(), "modyard-pack-"));
  const copy = join(scratch, ...id.split(":"));
  try {
    for (const [path, bytes] of files) {
      mkdirSync(dirname(join(copy, path)), { recursive: true });
      writeFileSync(join(copy, path), bytes);
    }
    return await use(scratch);
  } catch (error) {
    if (!(error instanceof ContentError)) throw writeError(scratch, error);
    throw new ContentError(error.diagnostics.map((diagnostic) => relocate(diagnostic, copy, shownAs)));
  } finally {
    tryRemovePath(scratch);
  }
}
