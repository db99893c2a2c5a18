import { existsSync, mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { findMods } from "../../content/find-mods.ts";
import { isModId, MANIFEST, suggestName } from "../../content/names.ts";
import { shownPath } from "../../content/shown-path.ts";
import { attempt } from "../../runtime/attempt.ts";
import { cleanUpAtSignal } from "../../runtime/clean-up-at-signal.ts";
import { tryRemovePath } from "../../runtime/remove-path.ts";
import { ContentError } from "../content-error.ts";
import { filesToInstall } from "./carry-packages.ts";
import { contentError, relocate, writeError } from "./errors.ts";
import { openArchive } from "./open-archive.ts";
import { writeMod } from "./receipt.ts";

/** By id: mods that are not in the workshop. `shownAs` is the folder as the user knows it, which may be within a zip. */
export type Updates = ReadonlyMap<string, { readonly folder: string; readonly shownAs: string }>;

/**
 * Calls `use` with the mods in these zips and folders, for a load's `overlay`. A zip is checked as for an install, and
 * unpacked into a temporary folder. `as` gives the id of a lone mod. `Updates` are taken as they are.
 * Rejects with a `ContentError`.
 */
export async function withUpdates<Result>(
  sources: readonly string[] | Updates,
  as: string | undefined,
  use: (updates: Updates) => Promise<Result>,
): Promise<Result> {
  const [paths, ready] = "get" in sources ? [[], sources] : [sources, []];
  const updates = new Map<string, { folder: string; shownAs: string }>(ready);
  let scratch: string | undefined;

  function add(source: string, id: string, folder: string, shownAs: string): void {
    const other = updates.get(id)?.shownAs;
    if (other !== undefined)
      throw contentError(source, { code: "duplicate-id", message: `${other} is ${id} too`, hint: "give one of them" });
    updates.set(id, { folder, shownAs });
  }

  async function unpack(archive: string): Promise<void> {
    for (const mod of openArchive(archive, as)) {
      const path = mod.id.replace(":", "/");
      scratch ??= mkdtempSync(join(tmpdir(), "modyard-update-"));
      add(archive, mod.id, join(scratch, path), `${shownPath(archive)}/${path}`);
      writeMod(join(scratch, path), await filesToInstall(archive, mod));
    }
  }

  const cleanUp = cleanUpAtSignal(() => scratch && tryRemovePath(scratch));
  try {
    for (const source of new Set(paths.map((path) => resolve(path)))) {
      if (attempt(() => statSync(source).isDirectory()))
        for (const [id, folder] of modsInFolder(source, as)) add(source, id, folder, shownPath(folder));
      else await unpack(source).catch((error) => Promise.reject(writeError(scratch ?? tmpdir(), error)));
    }
    return await use(updates);
  } catch (error) {
    if (!(error instanceof ContentError)) throw error;
    const places = [...updates.values()];
    throw new ContentError(
      error.diagnostics.map((each) => places.reduce((moved, at) => relocate(moved, at.folder, at.shownAs), each)),
    );
  } finally {
    cleanUp();
  }
}

/** The folder is a mod, or holds mods as a workshop does. */
function modsInFolder(folder: string, as: string | undefined): [id: string, folder: string][] {
  if (existsSync(join(folder, MANIFEST))) {
    const id = as ?? `${basename(dirname(folder))}:${basename(folder)}`;
    if (isModId(id)) return [[id, folder]];
    const message = `the mod's id cannot be told, because its ${MANIFEST} does not lie in <author>/<mod>`;
    const hint = `give the id, as in --as author:${suggestName(basename(folder))}`;
    throw contentError(folder, { code: "unknown-mod-id", message, hint });
  }
  const mods = [...findMods(folder).folders].filter(([, path]) => dirname(dirname(path)) === folder);
  if (mods.length > 0) return mods;
  const hint = "give a mod's folder, or its zip";
  throw contentError(folder, { code: "missing-manifest", message: `there is no ${MANIFEST} here`, hint });
}
