import { chooseWorkshop } from "../content/find-mods.ts";
import { bundledWorkshop, packageRoot } from "../runtime/package-paths.ts";

/** Run from the wrong folder, a command would otherwise seem to have read the user's own mods. */
export function noteBundledWorkshop(workshop: string | undefined): void {
  if (workshop !== undefined || process.cwd() === packageRoot || chooseWorkshop(undefined) !== bundledWorkshop) return;
  console.error("note: there is no ./workshop here, so the bundled one is used. For your own, give --workshop DIR.");
}
