import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { NODE_MODULES } from "../../content/names.ts";
import { sha256 } from "../../content/sha256.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { replaceFile } from "../../runtime/cache-files.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { withCopyOfMod, withUsedPackages } from "./carry-packages.ts";
import { contentError, writeError } from "./errors.ts";
import { locateMod, type ModPlace } from "./locate-mod.ts";
import { locateNeeds } from "./locate-needs.ts";
import { readSharedFiles } from "./read-shared-files.ts";
import { checkSharedFiles } from "./shared-paths.ts";
import { type ArchiveFiles, archiveEntries, LABEL, type PackedMod, writeArchive } from "./write-archive.ts";

export interface PackedFiles {
  /** Paths within the mod. */
  readonly files: readonly string[];
  readonly leftOut: readonly string[];
  /** The names of the packages of which it has files. */
  readonly packages: readonly string[];
}

interface PackReport extends PackedFiles {
  readonly id: string;
  readonly version: string;
  readonly file: string;
  readonly bytes: number;
  readonly sha256: string;
  /** The other mods in the archive, if they were asked for. */
  readonly needs?: readonly (PackedFiles & { readonly id: string; readonly version: string })[];
  /** Warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

interface ReadyMod extends PackedMod {
  readonly leftOut: readonly string[];
  /** Warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

interface Options {
  readonly workshop?: string | undefined;
  /** The archive's path, or a folder for it. Left out: the current folder. */
  readonly out?: string | undefined;
  readonly withNeeds?: boolean | undefined;
}

const PACKAGE_NAME = /^.*\bnode_modules\/((?:@[^/]+\/)?[^/]+)/;

/** These faults depend on the other mods in the author's workshop, so they are only warnings for an archive. */
const ABOUT_OTHERS: ReadonlySet<string> = new Set(["missing-dependency", "wrong-version"]);

/** Checks a mod, named by its id or its folder, and writes its archive. Rejects with a `ContentError`. */
export async function packMod(named: string, { workshop, out = ".", withNeeds }: Options): Promise<PackReport> {
  const place = locateMod(named, workshop);
  const given = /\.zip$/i.test(out) ? resolve(out) : undefined;
  const others = withNeeds ? await locateNeeds(place) : [];
  const mod = await readForPacking(place, given);
  const needs: ReadyMod[] = [];
  for (const other of others) needs.push(await readForPacking(other, given));
  const { id, version } = mod;
  const file = given ?? resolve(out, `${id.replace(":", "-")}-${version}${withNeeds ? "-with-needs" : ""}.zip`);

  const entries = archiveEntries(mod, needs);
  const sizes = entries.filter(([path]) => path !== LABEL).map(([path, { length }]) => ({ path, size: length }));
  const faults = checkSharedFiles(sizes);
  if (faults.length > 0) throw contentError(file, ...faults);
  const archive = writeArchive(entries);
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, archive);
  } catch (error) {
    throw writeError(file, error);
  }
  return {
    ...{ id, version, file: shownPath(file), bytes: archive.length, sha256: sha256(archive), ...summarizeFiles(mod) },
    ...(withNeeds && { needs: needs.map((need) => ({ id: need.id, version: need.version, ...summarizeFiles(need) })) }),
    diagnostics: [mod, ...needs].flatMap(({ diagnostics }) => diagnostics),
  };
}

/** Checks a mod, and reads what goes into its archive, which may lie at `archive`. Rejects with a `ContentError`. */
export async function readForPacking({ id, root, folder }: ModPlace, archive?: string): Promise<ReadyMod> {
  const { version, diagnostics } = await validate(root, id);
  if (version === null || diagnostics.some(isError)) throw new ContentError(diagnostics);
  const { files: own, leftOut } = readSharedFiles(id, folder, archive);
  const { files, diagnostics: ofPackages } = leftOut.includes(NODE_MODULES)
    ? await withUsedPackages(root, id, own)
    : { files: own, diagnostics: [] };
  if (leftOut.length > 0) await checkComplete(id, files, folder);
  return {
    ...{ id, version, files, diagnostics: [...diagnostics, ...ofPackages] },
    leftOut: leftOut.filter((path) => path !== NODE_MODULES || files.size === own.size),
  };
}

export function summarizeFiles({ files, leftOut }: ReadyMod): PackedFiles {
  const paths = [...files.keys()];
  return { files: paths, leftOut, packages: [...new Set(paths.flatMap((path) => PACKAGE_NAME.exec(path)?.[1] ?? []))] };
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
    const hint =
      "keys, *.env, dotfiles, backups and node_modules are left out of an archive: rename or move the file that it uses";
    if (errors.length > 0) throw new ContentError(errors.map((error) => ({ ...error, hint })));
  });
}
