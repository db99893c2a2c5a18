import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { findMods } from "../../content/find-mods.ts";
import { LOCK_FILE, stepPath } from "../../content/pending-change.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { cleanUpAtSignal } from "../../runtime/clean-up-at-signal.ts";
import { bundledWorkshop } from "../../runtime/package-paths.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { type Lock, lockText, readLock } from "../registry/lock-file.ts";
import { contentError, relocate, writeError } from "./errors.ts";
import { WorkshopChange } from "./workshop-change.ts";

export interface ChangeReport {
  readonly workshop: string;
  /** A version is null where the mod is not installed, or its manifest gives none. */
  readonly mods: readonly { readonly id: string; readonly version: string | null; readonly previous: string | null }[];
  /** Warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface Prepared {
  /** By mod id, the archive or package that it comes from. */
  readonly added: ReadonlyMap<string, string>;
  readonly removed: readonly string[];
  /** What the lock file should say afterwards, if that may differ. */
  readonly lock?: Lock | undefined;
  /** Runs once the change is known to be valid. If it gives false, nothing changes, and the report has no mods. */
  readonly approve?: (() => Promise<boolean>) | undefined;
}

const PACK_IT = 'ask its author for an archive made by "modyard pack", which carries the packages that a mod uses';

/** Checks and makes the change that `prepare` puts together, or rejects with a `ContentError` and changes nothing. */
export async function changeWorkshop(
  given: string | undefined,
  prepare: (change: WorkshopChange, root: string) => Promise<Prepared>,
): Promise<ChangeReport> {
  const root = resolve(given ?? "workshop");
  if (given === undefined && existsSync(root) && realpathSync(root) === realpathSync(bundledWorkshop)) {
    const message = "./workshop is the one that comes with Modyard, which is changed only when you name it";
    throw contentError(root, { code: "bundled-workshop", message, hint: "give --workshop a folder of your own" });
  }
  if (given === undefined && !existsSync(root) && isInWorkshop()) {
    const message = "this folder is a workshop itself, and ./workshop would be a second one inside it";
    throw contentError(dirname(root), { code: "missing-workshop", message, hint: 'add "--workshop ." to the command' });
  }
  const change = new WorkshopChange(root);
  const cleanUp = cleanUpAtSignal(() => change.close());
  try {
    change.begin();
    const { added, removed, lock, approve } = await prepare(change, root);
    if (lock && lockText(lock) !== lockText(readLock(root) ?? new Map())) change.setLock(lockText(lock));
    if (change.isEmpty) return { workshop: shownPath(root), mods: [], diagnostics: change.warnings };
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
    const isApproved = (await approve?.()) ?? true;
    if (isApproved) change.commit();
    const mods = [...validation.versions].map(([id, { before, after }]) => ({ id, version: after, previous: before }));
    return {
      workshop: shownPath(root),
      mods: isApproved ? mods : [],
      diagnostics: [...diagnostics, ...change.warnings],
    };
  } catch (error) {
    const worded = writeError(root, error);
    throw worded instanceof ContentError ? new ContentError([...worded.diagnostics, ...change.warnings]) : worded;
  } finally {
    cleanUp();
  }
}

function isInWorkshop(): boolean {
  const here = process.cwd();
  const hasMods = () => [...findMods(here).folders.values()].some((folder) => dirname(dirname(folder)) === here);
  return existsSync(LOCK_FILE) || (existsSync("server.toml") && hasMods());
}
