import { realpathSync } from "node:fs";
import type { ModFolder } from "../../../content/mod-folder.ts";
import type { PatchPass } from "../../../content/patches/assignments.ts";
import { type Fault, noEffect } from "../../../formats/diagnostic.ts";
import { nearest } from "../../../formats/nearest.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import { ALL_KINDS, DATA_FOLDER, type EntryKind, folderOf, KINDS } from "./kinds.ts";

export interface DataPath {
  readonly path: string;
  readonly kind: EntryKind;
  readonly pass: PatchPass;
}

type Report = (path: string, fault: Fault) => void;

/** A mod's spawn data, by kind and then by path. Whatever looks like it and is not read gets a warning. */
export function findDataFiles(folder: ModFolder, report: Report): DataPath[] {
  const top = folder.namesIn(".");
  for (const kind of ALL_KINDS) {
    const name = KINDS[kind].folder;
    if (top.includes(name) && folder.namesIn(name).some(isRon))
      report(name, unread(name, `move it to "${folderOf(kind)}"`));
  }
  if (!top.some((name) => name.toLowerCase() === DATA_FOLDER)) return [];
  warnOfMisplaced(folder, report);
  return ALL_KINDS.flatMap((kind) => {
    const found = folder.find(folderOf(kind));
    if (!("code" in found)) return [...walk(folder, found.path, kind, new Set(), report)];
    if (found.code !== "missing-file") report(folderOf(kind), found);
    return [];
  });
}

function* walk(
  folder: ModFolder,
  path: string,
  kind: EntryKind,
  seen: Set<string>,
  report: Report,
): Generator<DataPath> {
  const found = folder.find(path);
  if ("code" in found) return report(path, found);
  const names = folder.namesIn(path);
  if (names.length === 0) return;
  // Links can form a cycle, so each real folder is visited once.
  const real = realpathSync(found.pathOnDisk);
  if (seen.has(real)) return;
  seen.add(real);
  for (const name of names) {
    const inner = `${path}/${name}`;
    if (/^\.((update|final)\.)?ron$/i.test(name)) report(inner, unread(inner, `rename it to "boar${name}"`));
    else if (name.startsWith(".")) continue;
    else if (isRon(name)) yield { path: inner, kind, pass: passOf(name) };
    else if (/\.ron\.(txt|update|final)$/i.test(name)) {
      report(inner, unread(inner, 'end its name in ".ron", ".update.ron" or ".final.ron"'));
    } else yield* walk(folder, inner, kind, seen, report);
  }
}

function passOf(name: string): PatchPass {
  if (/\.update\.ron$/i.test(name)) return "update";
  return /\.final\.ron$/i.test(name) ? "final" : "plain";
}

/** Warns of loose RON files in data/, and of misspelled folder names. Anything else there is the mod's own business. */
function warnOfMisplaced(folder: ModFolder, report: Report): void {
  const folders = ALL_KINDS.map((kind) => KINDS[kind].folder);
  for (const name of folder.namesIn(DATA_FOLDER)) {
    const meant = nearest(name, folders);
    const path = `${DATA_FOLDER}/${name}`;
    if (meant === undefined && isRon(name) && !name.startsWith(".")) {
      report(path, unread(path, `move it into ${quoteAll(ALL_KINDS.map(folderOf), "or")}`));
    }
    if (meant === undefined || meant === name.toLowerCase()) continue;
    if (![name, ...folder.namesIn(path)].some(isRon)) continue;
    report(path, unread(path, `put its RON in the folder "${DATA_FOLDER}/${meant}"`));
  }
}

function isRon(name: string): boolean {
  return /\.ron$/i.test(name);
}

function unread(path: string, hint: string): Fault {
  return noEffect(`${quote(path)} is not read`, hint);
}
