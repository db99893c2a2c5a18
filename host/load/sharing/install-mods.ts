import { resolve } from "node:path";
import { findMods } from "../../content/find-mods.ts";
import { shownPath } from "../../content/shown-path.ts";
import { diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { type Lock, readLock } from "../registry/lock-file.ts";
import { filesToInstall } from "./carry-packages.ts";
import { type ChangeReport, changeWorkshop } from "./change-workshop.ts";
import { contentError } from "./errors.ts";
import { openArchive } from "./open-archive.ts";

interface Options {
  /** Left out: ./workshop. */
  readonly workshop?: string | undefined;
  /** The id of the mod in a lone archive. */
  readonly as?: string | undefined;
}

/** Installs or replaces every mod in these archives, or rejects with a `ContentError` and changes nothing. */
export function installMods(archives: readonly string[], { workshop, as }: Options): Promise<ChangeReport> {
  return changeWorkshop(workshop, async (change, root) => {
    const added = new Map<string, string>();
    for (const archive of new Set(archives.map((path) => resolve(path)))) {
      for (const mod of openArchive(archive, as)) {
        const { id, warnings } = mod;
        const other = added.get(id);
        if (other !== undefined) {
          throw contentError(archive, {
            code: "duplicate-id",
            message: `${other} holds ${id} too`,
            hint: "install one of them",
          });
        }
        change.add(id, await filesToInstall(archive, mod));
        change.warnings.push(...warnings.map((warning) => diagnoseFile(shownPath(archive), warning)));
        added.set(id, shownPath(archive));
      }
    }
    // A mod from a zip is the user's own, also where it replaces one from a registry.
    return { added, removed: [], lock: without(readLock(root), [...added.keys()]) };
  });
}

/** Removes all of these mods, or rejects with a `ContentError` and changes nothing. */
export function uninstallMods(ids: readonly string[], { workshop }: Options): Promise<ChangeReport> {
  return changeWorkshop(workshop, async (change, root) => {
    const lock = readLock(root);
    const absent = ids.filter((id) => !change.has(id) && !lock?.has(id));
    if (absent.length > 0)
      throw contentError(root, ...absent.map((id) => notInstalled(id, [...findMods(root).folders.keys()])));
    for (const id of ids) change.remove(id);
    return { added: new Map(), removed: ids, lock: without(lock, ids) };
  });
}

export function notInstalled(id: string, installed: readonly string[]): Fault {
  if (installed.includes(id)) {
    return {
      code: "built-in-mod",
      message: `${id} comes with Modyard`,
      hint: "to switch it off, add it to exclude in server.toml",
    };
  }
  const hint = didYouMean(id, installed, '"modyard list" shows the mods that are');
  return { code: "unknown-mod", message: `the mod "${id}" is not installed`, hint };
}

function without(lock: Lock | undefined, ids: readonly string[]): Lock | undefined {
  return lock && new Map([...lock].filter(([id]) => !ids.includes(id)));
}
