import { lstatSync } from "node:fs";
import { findMods } from "../../content/find-mods.ts";
import { MANIFEST } from "../../content/names.ts";
import { isInFolder } from "../../content/shown-path.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { firstEdit, integrityOf } from "../sharing/receipt.ts";
import type { DescribedMod } from "./describe-mods.ts";
import { type Lock, readLock } from "./lock-file.ts";

export interface PresentMod extends DescribedMod {
  readonly folder: string;
  /** "added" came from a registry and is as it came, so it alone may be replaced. "own" did not come from one. */
  readonly origin: "added" | "edited" | "own";
  /** The path of the first edited file. */
  readonly edit: string | undefined;
  /** Of the package that it came in. */
  readonly integrity: string | undefined;
}

export interface WorkshopState {
  readonly root: string;
  /** Empty if there is no lock file. */
  readonly lock: Lock;
  /** By id, with the built-in ones. */
  readonly mods: ReadonlyMap<string, PresentMod>;
}

/** What a workshop has, and what its lock file says that it should have. Rejects with a `ContentError`. */
export async function readWorkshopState(root: string): Promise<WorkshopState> {
  const lock = readLock(root) ?? new Map();
  const described = await describeWorkshop(root);
  const mods = new Map<string, PresentMod>();
  for (const [id, folder] of findMods(root).folders) {
    const integrity = lstatSync(folder).isSymbolicLink() ? undefined : integrityOf(folder);
    const edit = integrity === undefined ? undefined : firstEdit(folder);
    const origin = integrity === undefined ? "own" : edit === undefined ? "added" : "edited";
    const mod = described.get(id);
    if (mod) mods.set(id, { ...mod, folder, origin, edit, integrity });
  }
  return { root, lock, mods };
}

/** What the manifest of each installed mod says, by id. Rejects with a `ContentError`. */
export async function describeWorkshop(workshop: string): Promise<Map<string, DescribedMod>> {
  const answer = await runLoader("describe", { workshop });
  if ("mods" in answer) return new Map(answer.mods.map((mod) => [mod.id, mod]));
  throw new ContentError(answer.diagnostics);
}

export const MOVE_IT_OUT = "to take the registry's, move its folder out of the workshop, and run this again";

/** Says why a mod that is not simply "added" stays as it is. A folder that is no mod has lost its manifest. */
export function notReplaced(id: string, { root, mods }: WorkshopState): Fault {
  const mod = mods.get(id);
  if (mod?.origin !== "own") {
    const message = `${id} has local edits, first in ${quote(mod?.edit ?? MANIFEST)}, so it is not replaced`;
    return { code: "local-edits", message, hint: MOVE_IT_OUT };
  }
  const [message, hint] = isInFolder(root, mod.folder)
    ? [`${id} is in the workshop and did not come from a registry, so it is not replaced`, MOVE_IT_OUT]
    : [`${id} is built in`, "every workshop has it already, so leave it out"];
  return { code: "not-from-registry", message, hint };
}
