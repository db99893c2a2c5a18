import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { findMods } from "../../content/find-mods.ts";
import { stepPath } from "../../content/pending-change.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, diagnoseFile, type Fault, isError } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { bundledWorkshop } from "../../runtime/package-paths.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { filesToInstall } from "./carry-packages.ts";
import { contentError, relocate, writeError } from "./errors.ts";
import { openArchive } from "./open-archive.ts";
import { WorkshopChange } from "./workshop-change.ts";

interface ChangeReport {
  readonly workshop: string;
  /** A version is null where the mod is not installed, or its manifest gives none. */
  readonly mods: readonly { readonly id: string; readonly version: string | null; readonly previous: string | null }[];
  /** Warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

interface Options {
  /** Left out: ./workshop. */
  readonly workshop?: string | undefined;
  /** The id of the mod in a lone archive. */
  readonly as?: string | undefined;
}

const PACK_IT = 'ask its author for an archive made by "modyard pack", which carries the packages that a mod uses';

/** Installs or replaces every mod in these archives, or rejects with a `ContentError` and changes nothing. */
export function installMods(archives: readonly string[], { workshop, as }: Options): Promise<ChangeReport> {
  return changeWorkshop(workshop, async (change) => {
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
    return { added, removed: [] };
  });
}

/** Removes all of these mods, or rejects with a `ContentError` and changes nothing. */
export function uninstallMods(ids: readonly string[], { workshop }: Options): Promise<ChangeReport> {
  return changeWorkshop(workshop, async (change, root) => {
    const absent = ids.filter((id) => !change.has(id));
    if (absent.length > 0)
      throw contentError(root, ...absent.map((id) => notInstalled(id, [...findMods(root).folders.keys()])));
    for (const id of ids) change.remove(id);
    return { added: new Map(), removed: ids };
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

/** `added` has the archive of each mod. */
type Prepare = (
  change: WorkshopChange,
  root: string,
) => Promise<{ added: Map<string, string>; removed: readonly string[] }>;

async function changeWorkshop(given: string | undefined, prepare: Prepare): Promise<ChangeReport> {
  const root = resolve(given ?? "workshop");
  if (given === undefined && existsSync(root) && realpathSync(root) === realpathSync(bundledWorkshop)) {
    const message = "./workshop is the one that comes with Modyard, which is changed only when you name it";
    throw contentError(root, { code: "bundled-workshop", message, hint: "give --workshop a folder of your own" });
  }
  const change = new WorkshopChange(root);
  try {
    change.begin();
    const { added, removed } = await prepare(change, root);
    const request = { workshop: root, mods: [...added.keys()], change: { folder: change.steps, removed } };
    const validation = await runLoader("validate", request);
    const diagnostics = validation.diagnostics.map((diagnostic) =>
      [...added].reduce(
        (moved, [id, archive]) =>
          relocate(moved, stepPath(change.steps, "add", id), `${archive}/${id.replace(":", "/")}`),
        diagnostic.code === "missing-package" ? { ...diagnostic, hint: PACK_IT } : diagnostic,
      ),
    );
    if (!("versions" in validation) || diagnostics.some(isError)) throw new ContentError(diagnostics);
    change.commit();
    const mods = [...validation.versions].map(([id, { before, after }]) => ({ id, version: after, previous: before }));
    return { workshop: shownPath(root), mods, diagnostics: [...diagnostics, ...change.warnings] };
  } catch (error) {
    const worded = writeError(root, error);
    throw worded instanceof ContentError ? new ContentError([...worded.diagnostics, ...change.warnings]) : worded;
  } finally {
    change.close();
  }
}
