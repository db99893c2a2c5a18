import { lstatSync } from "node:fs";
import { findMods } from "../../content/find-mods.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { integrityOf, isAsInstalled } from "../sharing/receipt.ts";
import type { DescribedMod } from "./describe-mods.ts";
import { type Lock, readLock } from "./lock-file.ts";

export interface PresentMod extends DescribedMod {
  readonly folder: string;
  /** "added" came from a registry and is as it came, so it alone may be replaced. "own" did not come from one. */
  readonly origin: "added" | "edited" | "own";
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
    const origin = integrity === undefined ? "own" : isAsInstalled(folder) ? "added" : "edited";
    const mod = described.get(id);
    if (mod) mods.set(id, { ...mod, folder, origin, integrity });
  }
  return { root, lock, mods };
}

/** What the manifest of each installed mod says, by id. Rejects with a `ContentError`. */
export async function describeWorkshop(workshop: string): Promise<Map<string, DescribedMod>> {
  const answer = await runLoader("describe", { workshop });
  if ("mods" in answer) return new Map(answer.mods.map((mod) => [mod.id, mod]));
  throw new ContentError(answer.diagnostics);
}

/** Says why a mod that is not simply "added" stays as it is. */
export function notReplaced(id: string, origin: PresentMod["origin"]): Fault {
  const hint = "to take the registry's, move its folder out of the workshop, and run this again";
  return origin === "edited"
    ? { code: "local-edits", message: `${id} has local edits, so it is not replaced`, hint }
    : {
        code: "not-from-registry",
        message: `${id} is in the workshop and did not come from a registry, so it is not replaced`,
        hint,
      };
}
