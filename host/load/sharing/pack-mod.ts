import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { NODE_MODULES } from "../../content/names.ts";
import { sha256 } from "../../content/sha256.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { replaceFile } from "../../runtime/cache-files.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { withCopyOfMod, withUsedPackages } from "./carry-packages.ts";
import { writeError } from "./errors.ts";
import { locateMod } from "./locate-mod.ts";
import { readSharedFiles } from "./read-shared-files.ts";
import { type ArchiveFiles, writeArchive } from "./write-archive.ts";

interface PackReport {
  readonly id: string;
  readonly version: string;
  readonly file: string;
  readonly bytes: number;
  readonly sha256: string;
  /** Paths within the mod. */
  readonly files: readonly string[];
  readonly leftOut: readonly string[];
  /** The names of the packages of which it has files. */
  readonly packages: readonly string[];
  /** Warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

interface Options {
  readonly workshop?: string | undefined;
  /** The archive's path, or a folder for it. Left out: the current folder. */
  readonly out?: string | undefined;
}

const PACKAGE_NAME = /^.*\bnode_modules\/((?:@[^/]+\/)?[^/]+)/;

/** These faults depend on the other mods in the author's workshop, so they are only warnings for an archive. */
const ABOUT_OTHERS: ReadonlySet<string> = new Set(["missing-dependency", "wrong-version"]);

/** Checks a mod, named by its id or its folder, and writes its archive. Rejects with a `ContentError`. */
export async function packMod(mod: string, { workshop, out = "." }: Options): Promise<PackReport> {
  const { id, root, folder } = locateMod(mod, workshop);
  const { version, diagnostics } = await validate(root, id);
  if (version === null || diagnostics.some(isError)) throw new ContentError(diagnostics);
  const file = resolve(/\.zip$/i.test(out) ? out : join(out, `${id.replace(":", "-")}-${version}.zip`));
  const { files: own, leftOut } = readSharedFiles(id, folder, file);
  const { files, diagnostics: ofPackages } = leftOut.includes(NODE_MODULES)
    ? await withUsedPackages(root, id, own)
    : { files: own, diagnostics: [] };
  if (leftOut.length > 0) await checkComplete(id, files, folder);

  const archive = writeArchive(id, version, files);
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, archive);
  } catch (error) {
    throw writeError(file, error);
  }
  return {
    id,
    version,
    file: shownPath(file),
    bytes: archive.length,
    sha256: sha256(archive),
    files: [...files.keys()],
    leftOut: leftOut.filter((path) => path !== NODE_MODULES || files.size === own.size),
    packages: [...new Set([...files.keys()].flatMap((path) => PACKAGE_NAME.exec(path)?.[1] ?? []))],
    diagnostics: [...diagnostics, ...ofPackages],
  };
}

async function validate(workshop: string, id: string): Promise<{ version: string | null; diagnostics: Diagnostic[] }> {
  const [validation, maps] = await Promise.all([
    runLoader("validate", { workshop, mods: [id] }),
    runLoader("checkMapsAlone", { workshop, mod: id }),
  ]);
  return {
    version: "versions" in validation ? (validation.versions.get(id)?.after ?? null) : null,
    diagnostics: [...validation.diagnostics, ...maps.diagnostics].map((each) =>
      ABOUT_OTHERS.has(each.code) ? { ...each, severity: "warning" } : each,
    ),
  };
}

/** Checks a copy of just what is packed, in case the mod uses a file that was left out. */
function checkComplete(id: string, files: ArchiveFiles, folder: string): Promise<void> {
  return withCopyOfMod(id, files, shownPath(folder), async (workshop) => {
    const errors = (await validate(workshop, id)).diagnostics.filter(isError);
    const hint = "dotfiles, backups and node_modules are left out of an archive: rename or move the file that it uses";
    if (errors.length > 0) throw new ContentError(errors.map((error) => ({ ...error, hint })));
  });
}
