import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Diagnostic, diagnoseFile, type Fault } from "../formats/diagnostic.ts";
import { unreadable } from "../formats/file-faults.ts";
import { quote } from "../formats/wording.ts";
import { attempt } from "../runtime/attempt.ts";
import { bundledWorkshop } from "../runtime/package-paths.ts";
import { compareText, FREEROAM, GREYBOX, isIgnored, isName, MANIFEST, NAME_RULE, suggestName } from "./names.ts";
import { committedChange, pendingSteps } from "./pending-change.ts";
import { shownPath } from "./shown-path.ts";

interface FoundMods {
  /** Each installed mod's folder, in the order of their ids. */
  readonly folders: ReadonlyMap<string, string>;
  /** For folders that look like mods but are not installed as mods. */
  readonly diagnostics: readonly Diagnostic[];
}

/** How far below a mod's folder a misplaced manifest is looked for. */
const SEARCH_DEPTH = 2;

/** The absolute path of the workshop: the one given, else ./workshop, else the bundled one. */
export function chooseWorkshop(given: string | undefined): string {
  if (given !== undefined) return resolve(given);
  return isFolder("workshop") ? resolve("workshop") : bundledWorkshop;
}

export function diagnoseMissingWorkshop(workshop: string): Diagnostic | undefined {
  if (isFolder(workshop)) return undefined;
  return diagnoseFile(shownPath(workshop), {
    code: "missing-workshop",
    message: `the workshop ${quote(shownPath(workshop))} is not a folder`,
    hint: "give --workshop the folder that holds <author>/<mod>/mod.toml",
  });
}

/** Finds the installed mods, and opens no file. A workshop's own copy of a built-in mod takes precedence. */
export function findMods(workshop: string, change: string = committedChange(workshop)): FoundMods {
  const builtIn = new Map([FREEROAM, GREYBOX].map((id) => [id, join(bundledWorkshop, ...id.split(":"))]));
  const folders = new Map(builtIn);
  const diagnostics: Diagnostic[] = [];

  function report(path: string, fault: Fault): void {
    diagnostics.push(diagnoseFile(shownPath(path), fault));
  }

  function list(folder: string): Listing {
    try {
      return listFolder(folder);
    } catch (error) {
      report(folder, unreadable(basename(folder), error));
      return { manifest: undefined, folders: [], files: [] };
    }
  }

  function reportMisplaced(manifest: string, where: string): void {
    const hint = `move the mod's files so that this one is ${shownPath(join(workshop, "<author>", "<mod>", MANIFEST))}`;
    report(manifest, { code: "misplaced-mod", message: `this mod lies ${where}, so it is not installed`, hint });
  }

  function explainAbsence(folder: string, listing: Listing, depth: number): boolean {
    if (listing.manifest) reportMisplaced(listing.manifest, depth === 1 ? "one folder too deep" : "too deep");
    if (listing.manifest || depth === SEARCH_DEPTH) return listing.manifest !== undefined;
    const below = listing.folders.map((name) => join(folder, name));
    return below.map((inner) => explainAbsence(inner, list(inner), depth + 1)).includes(true);
  }

  const top = list(workshop);
  if (top.manifest) reportMisplaced(top.manifest, "two folders too shallow (or --workshop names the mod itself)");
  for (const author of top.folders) {
    const authors = list(join(workshop, author));
    if (authors.manifest) reportMisplaced(authors.manifest, "one folder too shallow");
    for (const name of authors.folders) {
      const folder = join(workshop, author, name);
      const listing = list(folder);
      const badName = [author, name].find((part) => !isName(part));
      if (listing.manifest && badName === undefined) folders.set(`${author}:${name}`, folder);
      else if (listing.manifest) report(listing.manifest, badFolderName(badName ?? ""));
      else if (top.manifest || authors.manifest || explainAbsence(folder, listing, 0)) continue;
      else if (listing.files.length > 0) report(folder, noManifest(listing.files));
    }
  }
  for (const { id, kind, path } of pendingSteps(change)) {
    const folder = kind === "add" ? path : builtIn.get(id);
    if (folder === undefined) folders.delete(id);
    else folders.set(id, folder);
  }
  return { folders: new Map([...folders].sort(([a], [b]) => compareText(a, b))), diagnostics };
}

interface Listing {
  /** The path of its mod.toml, in whatever letter case. */
  readonly manifest: string | undefined;
  readonly folders: readonly string[];
  readonly files: readonly string[];
}

function listFolder(folder: string): Listing {
  const entries = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && !isIgnored(name))
    .sort((a, b) => compareText(a.name, b.name));
  const leadsToFolder = (entry: Dirent) =>
    entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(folder, entry.name)));
  const files = entries.filter((entry) => !leadsToFolder(entry)).map(({ name }) => name);
  const manifest = files.find((name) => name.toLowerCase() === MANIFEST);
  const folders = entries.filter(leadsToFolder).map(({ name }) => name);
  return { manifest: manifest && join(folder, manifest), folders, files };
}

function isFolder(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}

function badFolderName(name: string): Fault {
  const message = `the folder ${quote(name)} is part of this mod's id, so it must have ${NAME_RULE}`;
  return { code: "bad-name", message, hint: `rename it to ${quote(suggestName(name))}` };
}

function noManifest(files: readonly string[]): Fault {
  const likely = files.find((name) => /^mods?\.to?ml/i.test(name));
  return {
    severity: likely ? "error" : "warning",
    code: "missing-manifest",
    message: `this folder has no ${MANIFEST}, so it is not a mod`,
    hint: likely ? `rename ${quote(likely)} to ${MANIFEST}` : `add a ${MANIFEST} with [mod] and version = "0.1.0"`,
  };
}
