import { basename } from "node:path";
import * as z from "zod";
import { isModId, MANIFEST, NODE_MODULES, suggestName } from "../../content/names.ts";
import { readFile } from "../../content/read-file.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { parseJson } from "../../formats/json-document.ts";
import { addTo } from "../../formats/multimap.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { contentError } from "./errors.ts";
import { readZip, type Zip, type ZipEntry } from "./read-zip.ts";
import { checkNames, checkSharedFiles, isPackageFile, isShared } from "./shared-paths.ts";
import { SHARING_LIMITS } from "./sharing-limits.ts";
import { ARCHIVE_FORMAT, type ArchiveFiles, LABEL } from "./write-archive.ts";

export interface ArchivedMod {
  readonly id: string;
  readonly files: ArchiveFiles;
  /** Its node_modules, of which only the files that it uses are to be installed. */
  readonly packages: ArchiveFiles;
  readonly warnings: readonly Fault[];
}

interface Member {
  readonly names: readonly string[];
  readonly entry: ZipEntry;
}

const LONGEST_LABEL = 2 ** 16;
/** Names of folders around a mod that are not its author: common words, and a Git host's names for a download. */
const WRAPPER = /^(workshop|mods?|src|dist|build|downloads|desktop|.+-(main|master|v?\d+))$/;
/** Git writes the commit's id as the comment of a zip. */
const COMMIT_ID = /^([\da-f]{40}|[\da-f]{64})$/;

/** The mods in a zip, whether `modyard pack` or a person made it. `as` gives the id of a lone mod. */
export function openArchive(file: string, as: string | undefined): ArchivedMod[] {
  const orThrow = throwerFor(file);
  const bytes = orThrow(readFile(file, basename(file), SHARING_LIMITS.archiveBytes));
  return modsInArchive(file, orThrow(readZip(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))), as);
}

/** Checks the entries of a zip or of a registry's package, and gives the mods in them. `file` is for diagnostics. */
export function modsInArchive(file: string, zip: Zip, as: string | undefined): ArchivedMod[] {
  const orThrow = throwerFor(file);
  const members = orThrow(membersOf(zip.entries));
  const labelFile = members.find(({ names, entry }) => names.join("/") === LABEL && entry.kind === "file")?.entry;
  const label =
    labelFile && orThrow(readLabel(labelFile.size > LONGEST_LABEL ? new Uint8Array() : orThrow(labelFile.read())));

  const byFolder = groupByMod(members);
  if (byFolder.size === 0) throw contentError(file, noManifest(members));
  const repository = repositoryFolderOf(zip);
  const idOf = (folder: string): string | undefined => {
    const names = folder.split("/");
    const id = names.slice(-2).join(":");
    const isWrapper = WRAPPER.test(names.at(-2) ?? "") || (names.length === 2 && names[0] === repository);
    return isModId(id) && (id === label?.id || label?.needs.includes(id) || !isWrapper) ? id : undefined;
  };
  const named = orThrow(nameMods(byFolder, as === undefined ? idOf : () => as));
  const mods = [...named].map(([id, all]) => [id, all.filter((member) => !isInPackage(member))] as const);
  const link = mods.flatMap(([, own]) => own).find(({ entry }) => entry.kind === "link");
  if (link) {
    const hint = 'zip the file itself in its place, as "modyard pack" does';
    throw contentError(file, { code: "unsafe-archive", message: `${quote(link.entry.name)} is a symbolic link`, hint });
  }
  const files = mods.flatMap(([id, own]) =>
    own.map(({ names, entry }) => ({ path: [...id.split(":"), ...names].join("/"), size: entry.size })),
  );
  const faults = checkSharedFiles(files);
  if (faults.length > 0) throw contentError(file, ...faults);
  const packageBytes = [...named.values()]
    .flat()
    .reduce((sum, each) => sum + (isCarried(each) ? each.entry.size : 0), 0);
  // A whole node_modules may hold only the author's tools, so one that is too large is skipped, and not refused.
  const packagesOf = (id: string) =>
    packageBytes > SHARING_LIMITS.inflatedBytes ? [] : (named.get(id) ?? []).filter(isCarried);
  const inflate = (some: readonly Member[]) =>
    new Map(some.map(({ names, entry }) => [names.join("/"), orThrow(entry.read())]));
  return mods.map(([id, own]) => ({
    id,
    files: inflate(own),
    packages: inflate(packagesOf(id)),
    warnings: warnOfGuessedNames(own),
  }));
}

function throwerFor(file: string) {
  return <T extends object>(outcome: T | Fault): T => {
    if ("hint" in outcome) throw contentError(file, outcome as Fault);
    return outcome;
  };
}

function isInPackage({ names }: Member): boolean {
  return names.includes(NODE_MODULES);
}

/** Whether a mod's member is a file in its own node_modules that can be written anywhere. npm's links are of no use. */
function isCarried({ names, entry }: Member): boolean {
  return names[0] === NODE_MODULES && entry.kind === "file" && !checkNames(names.join("/"));
}

/** The files and links to install. A path that escapes the mod refuses the archive, even in an ignored file. */
function membersOf(entries: readonly ZipEntry[]): Member[] | Fault {
  const members: Member[] = [];
  for (const entry of entries) {
    const path = entry.name.replaceAll("\\", "/").normalize("NFC");
    const names = path.split("/").filter((name) => name !== "" && name !== ".");
    if ((names.length > 0 && /^(\/|[a-z]:)/i.test(path)) || names.includes("..")) {
      const message = `${quote(entry.name)} would be written outside the mod`;
      return { code: "unsafe-archive", message, hint: "do not trust this archive; tell whoever gave it to you" };
    }
    const at = names.indexOf(NODE_MODULES);
    const isWanted = at < 0 ? names.every(isShared) : names.slice(0, at).every(isShared) && isPackageFile(names);
    if (entry.kind !== "folder" && names.length > 0 && isWanted) members.push({ names, entry });
  }
  return members;
}

function readLabel(bytes: Uint8Array): { id?: unknown; needs: unknown[] } | Fault {
  const parsed = parseJson(new TextDecoder().decode(bytes));
  const schema = z.object({
    format: z.int().min(1),
    id: z.unknown().optional(),
    needs: z.array(z.unknown()).catch([]),
  });
  const label = schema.safeParse("value" in parsed && parsed.value).data;
  if (!label) return { code: "bad-archive", message: `its ${LABEL} is damaged`, hint: "pack the mod again" };
  if (label.format <= ARCHIVE_FORMAT) return label;
  const message = `the archive is of format ${label.format}, and this Modyard reads up to ${ARCHIVE_FORMAT}`;
  return { code: "newer-archive", message, hint: "upgrade Modyard" };
}

/** A Git host puts a download in one folder, which it names after the repository, and often the branch or tag. */
function repositoryFolderOf({ entries, comment }: Zip): string | undefined {
  const [top, other] = new Set(entries.map(({ name }) => name.split("/", 1)[0]));
  return COMMIT_ID.test(comment) && other === undefined ? top : undefined;
}

function noManifest(members: readonly Member[]): Fault {
  const inner = members.find(({ entry }) => /\.zip$/i.test(entry.name));
  const hint = inner ? `unzip it, and install the ${quote(inner.entry.name)} inside` : "zip the folder that holds it";
  return { code: "missing-manifest", message: `the archive has no ${MANIFEST}`, hint };
}

function warnOfGuessedNames(members: readonly Member[]): Fault[] {
  const paths = members.filter(({ entry }) => entry.isNameGuessed).map(({ names }) => names.join("/"));
  const guessed = paths.filter((path) => /\P{ASCII}/u.test(path));
  if (guessed.length === 0) return [];
  const message = `the archive does not say how its names are encoded, so ${quoteAll(guessed.slice(0, 3), "and")} may be misspelled`;
  const hint = 'if so, make it again with "modyard pack", which writes names as UTF-8';
  return [{ severity: "warning", code: "guessed-name", message, hint }];
}

/** By the folder of each outermost manifest, the files below it, with their paths from there. */
function groupByMod(members: readonly Member[]): Map<string, Member[]> {
  const manifests = members.filter((member) => member.names.at(-1)?.toLowerCase() === MANIFEST && !isInPackage(member));
  const folders = new Set(manifests.map(({ names }) => names.slice(0, -1).join("/")));
  const mods = new Map<string, Member[]>();
  for (const { names, entry } of members) {
    const depth = names
      .slice(0, SHARING_LIMITS.wrappers + 1)
      .findIndex((_, at) => folders.has(names.slice(0, at).join("/")));
    if (depth < 0) continue;
    const folder = names.slice(0, depth).join("/");
    addTo(mods, folder, { names: names.slice(depth), entry });
  }
  return mods;
}

/** `idOf` gives the id of the mod in a folder, if that can be told. */
function nameMods(
  byFolder: ReadonlyMap<string, Member[]>,
  idOf: (folder: string) => string | undefined,
): Map<string, Member[]> | Fault {
  const mods = new Map<string, Member[]>();
  for (const [folder, members] of byFolder) {
    const id = idOf(folder);
    if (id !== undefined && !mods.has(id)) mods.set(id, members);
    else if (byFolder.size > 1) {
      const message = `the archive holds several mods that cannot be told apart: ${quoteAll([...byFolder.keys()].slice(0, 10), "and")}`;
      return { code: "unknown-mod-id", message, hint: "put each in its own <author>/<mod> folder, and leave out --as" };
    } else {
      const name = folder.slice(folder.lastIndexOf("/") + 1).replace(/-(main|master)$/, "");
      const message = `the mod's id cannot be told, because its ${MANIFEST} does not lie in <author>/<mod>`;
      const hint = `give the id, as in --as author:${name === "" ? "mod" : suggestName(name)}`;
      return { code: "unknown-mod-id", message, hint };
    }
  }
  return mods;
}
