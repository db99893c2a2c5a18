import { chooseWorkshop } from "../content/find-mods.ts";
import { bundledWorkshop, packageRoot } from "../runtime/package-paths.ts";

/** Says when the bundled workshop is used, or a command run in the wrong folder would seem to read the user's mods. */
export function noteBundledWorkshop(workshop: string | undefined): void {
  if (workshop !== undefined || process.cwd() === packageRoot || chooseWorkshop(undefined) !== bundledWorkshop) return;
  console.error("note: there is no ./workshop here, so the bundled one is used. For your own, give --workshop DIR.");
}
