import { basename } from "node:path";
import * as z from "zod";
import { isModId, MANIFEST, suggestName } from "../../content/names.ts";
import { readFile } from "../../content/read-file.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { parseJson } from "../../formats/json-text.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { readZip, type ZipEntry } from "./read-zip.ts";
import { refusal } from "./refusal.ts";
import { checkSharedFiles, checkSharedSize, isShared } from "./shared-paths.ts";
import { SHARING_LIMITS } from "./sharing-limits.ts";
import { ARCHIVE_FORMAT, LABEL, type ModFiles } from "./write-archive.ts";

export interface ArchivedMod {
  readonly id: string;
  readonly files: ModFiles;
}

interface Member {
  readonly names: readonly string[];
  readonly entry: ZipEntry;
}

const LONGEST_LABEL = 2 ** 16;
/** Folders that wrap a mod without being its author: the usual words, and what a Git host calls a download. */
const WRAPPER = /^(workshop|mods?|src|dist|build|downloads|desktop|.+-(main|master|v?\d+))$/;

/** The mods in a zip, whether `modyard pack` or a person made it. `as` gives the id of a lone mod. */
export function openArchive(file: string, as: string | undefined): ArchivedMod[] {
  const fine = <T extends object>(outcome: T | Fault): T => {
    if ("hint" in outcome) throw refusal(file, outcome as Fault);
    return outcome;
  };
  const bytes = fine(readFile(file, basename(file), SHARING_LIMITS.archiveBytes));
  const entries = fine(readZip(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  const members = fine(membersOf(entries));
  const label = members.find(({ names }) => names.length === 1 && names[0] === LABEL)?.entry;
  if (label) fine(checkLabel(label.size > LONGEST_LABEL ? new Uint8Array() : fine(label.read())));

  const mods = fine(nameMods(groupByMod(members), as));
  const files = [...mods].flatMap(([id, own]) =>
    own.map(({ names, entry }) => ({ path: [...id.split(":"), ...names].join("/"), size: entry.size })),
  );
  const faults = checkSharedFiles(files);
  if (faults.length > 0) throw refusal(file, ...faults);
  return [...mods].map(([id, own]) => ({
    id,
    files: new Map(own.map(({ names, entry }) => [names.join("/"), fine(entry.read())])),
  }));
}

/** The files, less junk. A path that escapes refuses the archive even where it would not have been written. */
function membersOf(entries: readonly ZipEntry[]): Member[] | Fault {
  const members: Member[] = [];
  for (const entry of entries) {
    const path = entry.name.replaceAll("\\", "/").normalize("NFC");
    const names = path.split("/").filter((name) => name !== "" && name !== ".");
    if ((names.length > 0 && /^(\/|[a-z]:)/i.test(path)) || names.includes("..")) {
      const message = `${quote(entry.name)} would be written outside the mod`;
      return { code: "unsafe-archive", message, hint: "do not trust this archive; tell whoever gave it to you" };
    }
    if (entry.kind === "folder" || names.length === 0 || !names.every(isShared)) continue;
    if (entry.kind === "link") {
      const message = `${quote(entry.name)} is a symbolic link`;
      return { code: "unsafe-archive", message, hint: 'zip the file itself in its place, as "modyard pack" does' };
    }
    members.push({ names, entry });
  }
  return checkSharedSize(members.filter(({ entry }) => entry.name !== LABEL).length, 0) ?? members;
}

function checkLabel(bytes: Uint8Array): { format: number } | Fault {
  const parsed = parseJson(new TextDecoder().decode(bytes));
  const label = z.object({ format: z.int().min(1) }).safeParse("value" in parsed && parsed.value).data;
  if (!label) return { code: "bad-archive", message: `its ${LABEL} is damaged`, hint: "pack the mod again" };
  if (label.format <= ARCHIVE_FORMAT) return label;
  const message = `the archive is of format ${label.format}, and this Modyard reads up to ${ARCHIVE_FORMAT}`;
  return { code: "newer-archive", message, hint: "upgrade Modyard" };
}

/** By the folder of each outermost manifest, the files below it, with their paths from there. */
function groupByMod(members: readonly Member[]): Map<string, Member[]> {
  const manifests = members.filter(({ names }) => names.at(-1)?.toLowerCase() === MANIFEST);
  const folders = new Set(manifests.map(({ names }) => names.slice(0, -1).join("/")));
  const mods = new Map<string, Member[]>();
  for (const { names, entry } of members) {
    const depth = names
      .slice(0, SHARING_LIMITS.wrappers + 1)
      .findIndex((_, at) => folders.has(names.slice(0, at).join("/")));
    if (depth < 0) continue;
    const folder = names.slice(0, depth).join("/");
    const own = mods.get(folder) ?? [];
    own.push({ names: names.slice(depth), entry });
    mods.set(folder, own);
  }
  return mods;
}

/** As in a workshop, a mod's id is its last two folders. */
function nameMods(byFolder: ReadonlyMap<string, Member[]>, as: string | undefined): Map<string, Member[]> | Fault {
  if (byFolder.size === 0) {
    return {
      code: "missing-manifest",
      message: `the archive has no ${MANIFEST}`,
      hint: "zip the folder that holds it",
    };
  }
  const mods = new Map<string, Member[]>();
  for (const [folder, members] of byFolder) {
    const [name = "", author = ""] = folder.split("/").reverse();
    const id = as ?? `${author}:${name}`;
    if (byFolder.size > 1 && (as !== undefined || mods.has(id) || !isModId(id))) {
      const message = `the archive holds several mods that cannot be told apart: ${quoteAll([...byFolder.keys()].slice(0, 10), "and")}`;
      return { code: "unknown-mod-id", message, hint: "put each in its own <author>/<mod> folder, and leave out --as" };
    }
    if (!isModId(id) || (as === undefined && WRAPPER.test(author))) {
      const example = `author:${name === "" ? "mod" : suggestName(name.replace(/-(main|master)$/, ""))}`;
      const message = `the mod's id cannot be told, because its ${MANIFEST} does not lie in <author>/<mod>`;
      return { code: "unknown-mod-id", message, hint: `give the id, as in --as ${example}` };
    }
    mods.set(id, members);
  }
  return mods;
}
