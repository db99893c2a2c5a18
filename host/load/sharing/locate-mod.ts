import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { enclosingMod } from "../../content/enclosing-mod.ts";
import { chooseWorkshop, diagnoseMissingWorkshop, findMods } from "../../content/find-mods.ts";
import { isModId, MANIFEST, NAME_RULE } from "../../content/names.ts";
import { ContentError } from "../content-error.ts";
import { contentError } from "./errors.ts";
import { notInstalled } from "./install-mods.ts";

export interface ModPlace {
  readonly id: string;
  /** Its workshop. */
  readonly root: string;
  readonly folder: string;
}

/** Finds a mod by its id or its folder. Throws a `ContentError`. */
export function locateMod(mod: string, workshop: string | undefined): ModPlace {
  if (isModId(mod)) {
    const root = existingWorkshop(workshop);
    const { folders } = findMods(root);
    const folder = folders.get(mod);
    if (folder === undefined) throw contentError(root, notInstalled(mod, [...folders.keys()]));
    return { id: mod, root, folder };
  }
  const places = [resolve(mod), resolve(chooseWorkshop(workshop), mod)];
  const folder = places.find((place) => existsSync(join(place, MANIFEST)));
  if (folder === undefined) {
    const hint = "give a mod's id, as in author:mod, or its folder";
    throw contentError(resolve(mod), { code: "missing-manifest", message: `there is no ${MANIFEST} here`, hint });
  }
  const id = `${basename(dirname(folder))}:${basename(folder)}`;
  if (isModId(id)) return { id, root: dirname(dirname(folder)), folder };
  const message = `a mod's id is its last two folders, and "${id}" is no id`;
  throw contentError(folder, { code: "bad-name", message, hint: `move it to <author>/<mod>, each ${NAME_RULE}` });
}

/** The mod that is named; else, with no workshop named either, the one that we are in; else all that lie in the workshop. */
export function locateMods(
  mod: string | undefined,
  workshop: string | undefined,
): { mods: ModPlace[]; isAll: boolean } {
  const named = mod ?? (workshop === undefined ? enclosingMod(process.cwd()) : undefined);
  if (named !== undefined) return { mods: [locateMod(named, workshop)], isAll: false };
  const root = existingWorkshop(workshop);
  const installed = [...findMods(root).folders].map(([id, folder]) => ({ id, root, folder }));
  return { mods: installed.filter(({ folder }) => dirname(dirname(folder)) === root), isAll: true };
}

function existingWorkshop(given: string | undefined): string {
  const root = chooseWorkshop(given);
  const missing = diagnoseMissingWorkshop(root);
  if (missing) throw new ContentError([missing]);
  return root;
}
