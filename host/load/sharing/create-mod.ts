import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { enclosingMod } from "../../content/enclosing-mod.ts";
import { FREEROAM, GREYBOX, isIgnored, MANIFEST, TSCONFIG } from "../../content/names.ts";
import { shownPath } from "../../content/shown-path.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { packageRoot } from "../../runtime/package-paths.ts";
import { tryRemovePath } from "../../runtime/remove-path.ts";
import { writeTypings } from "../typings/write-typings.ts";
import { contentError, writeError } from "./errors.ts";
import { checkNames } from "./shared-paths.ts";

interface CreatedMod {
  readonly id: string;
  readonly workshop: string;
  readonly folder: string;
  /** The files that the author may edit, by path within the mod. */
  readonly files: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The manifest is last, so that a running `dev` finds the mod whole. */
const STARTER_FILES = ["server.ts", "server.test.ts", MANIFEST];

/** Writes the starter mod, and overwrites nothing. The workshop defaults to the one that we are in, else ./workshop. */
export async function createMod(id: string, workshop: string | undefined): Promise<CreatedMod> {
  const here = enclosingMod(process.cwd());
  const root = resolve(workshop ?? (here === undefined ? "workshop" : dirname(dirname(here))));
  const folder = join(root, ...id.split(":"));
  const unportable = checkNames(id.replace(":", "/"));
  if (unportable) throw contentError(folder, unportable);
  const written: string[] = [];
  try {
    if (id === FREEROAM || id === GREYBOX || isTaken(folder)) {
      const hint = "choose another name: nothing was changed";
      throw contentError(folder, { code: "already-exists", message: `there is already a ${id}`, hint });
    }
    mkdirSync(folder, { recursive: true });
    for (const name of STARTER_FILES) {
      writeFileSync(join(folder, name), readFileSync(join(packageRoot, "starter", name)), { flag: "wx" });
      written.push(name);
    }
  } catch (error) {
    for (const name of written) tryRemovePath(join(folder, name));
    throw writeError(folder, error);
  }
  const { diagnostics } = await writeTypings([{ id, root }]);
  return { id, workshop: shownPath(root), folder: shownPath(folder), files: [...written, TSCONFIG], diagnostics };
}

/** A folder that holds only ignored entries, such as .git, is free. */
function isTaken(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  return stats !== undefined && !(stats.isDirectory() && readdirSync(folder).every(isIgnored));
}
