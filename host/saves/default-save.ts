import { accessSync, constants, existsSync, mkdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../content/sha256.ts";
import { succeeds } from "../runtime/attempt.ts";
import { bundledWorkshop } from "../runtime/package-paths.ts";
import { userFolder } from "../runtime/user-folder.ts";
import { explain } from "./save-error.ts";

/**
 * The save that `modyard host` uses by default: in the workshop, or in the user's data folder if the workshop is
 * read-only. The bundled workshop counts as read-only, since an update of Modyard replaces it.
 */
export function defaultSave(workshop: string): string {
  const own = join(workshop, "world.db");
  // The loader reports a missing workshop.
  if (!existsSync(workshop)) return own;
  const real = realpathSync(workshop);
  const isBundled = real === realpathSync(bundledWorkshop);
  const name = isBundled ? "bundled" : `${basename(real)}-${sha256(real).slice(0, 8)}`;
  const elsewhere = join(userFolder(), "saves", `${name}.db`);
  // A world stays where it is when the workshop's permissions change.
  if (!isBundled && (existsSync(own) || (!existsSync(elsewhere) && isWritable(workshop)))) return own;
  try {
    mkdirSync(dirname(elsewhere), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw explain(elsewhere, error);
  }
  return elsewhere;
}

export function isWritable(folder: string): boolean {
  return succeeds(() => accessSync(folder, constants.W_OK));
}
