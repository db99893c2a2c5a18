import { resolve } from "node:path";
import { findMods } from "../../content/find-mods.ts";
import { shownPath } from "../../content/shown-path.ts";
import { diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { type Lock, readLock } from "../registry/lock-file.ts";
import { readWorkshopState, type WorkshopState } from "../registry/workshop-state.ts";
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

/** Removes all of these mods and those that came only for them, or rejects with a `ContentError` and changes nothing. */
export function uninstallMods(ids: readonly string[], { workshop }: Options): Promise<ChangeReport> {
  return changeWorkshop(workshop, async (change, root) => {
    const lock = readLock(root);
    const absent = ids.filter((id) => !change.has(id) && !lock?.has(id));
    if (absent.length > 0)
      throw contentError(root, ...absent.map((id) => notInstalled(id, [...findMods(root).folders.keys()])));
    const removed = lock ? withUnneeded(ids, await readWorkshopState(root)) : ids;
    for (const id of removed) change.remove(id);
    return { added: new Map(), removed, lock: without(lock, removed) };
  });
}

/** These mods, and the unedited ones that were added only as their needs, at any depth, and that no other mod needs. */
function withUnneeded(ids: readonly string[], { lock, mods }: WorkshopState): readonly string[] {
  const gone = new Set(ids);
  // The needs of a locked mod that is not installed are unknown.
  if ([...lock.keys()].some((id) => !mods.has(id) && !gone.has(id))) return ids;
  const isNeeded = (need: string) => [...mods.values()].some(({ id, needs }) => !gone.has(id) && need in needs);
  for (const id of gone)
    for (const need of Object.keys(mods.get(id)?.needs ?? {}))
      if (lock.has(need) && !lock.get(need)?.range && mods.get(need)?.origin === "added" && !isNeeded(need))
        gone.add(need);
  return [...gone];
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
