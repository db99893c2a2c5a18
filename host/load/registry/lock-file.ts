import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { range, version } from "../../content/manifest/versions.ts";
import { modIdKey } from "../../content/name-fields.ts";
import { compareText } from "../../content/names.ts";
import { committedChange, LOCK_FILE } from "../../content/pending-change.ts";
import { readFile } from "../../content/read-file.ts";
import { shownPath } from "../../content/shown-path.ts";
import { decodeText } from "../../formats/decode-text.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { type Field, integerIn, refuse } from "../../formats/toml/fields.ts";
import { parseToml } from "../../formats/toml/parse-toml.ts";
import { readTable, tableEntries } from "../../formats/toml/read-table.ts";
import { quoteAll } from "../../formats/wording.ts";
import { ContentError } from "../content-error.ts";
import { contentError, warningsOf } from "../sharing/errors.ts";

const LOCK_FORMAT = 1;
const RESTORE = `restore ${LOCK_FILE} from version control, or delete it and add the mods again`;

export interface LockedMod {
  readonly version: string;
  /** The SHA-512 of its package, as npm writes it. */
  readonly integrity: string;
  /** What the user asked for. A mod that came only because another needs it has none. */
  readonly range?: string | undefined;
}

/** By mod id. */
export type Lock = ReadonlyMap<string, LockedMod>;

export const SHA_512 = /^sha512-[A-Za-z\d+/]{86}==$/;

/** The workshop's lock file, if it has one. Throws a `ContentError`. */
export function readLock(workshop: string): Lock | undefined {
  // A change that was committed, and killed before it had moved everything, has the lock file that counts.
  const path = [committedChange(workshop), workshop].map((folder) => join(folder, LOCK_FILE)).find(existsSync);
  if (path === undefined) return undefined;
  const bytes = readFile(path, LOCK_FILE, CONTENT_LIMITS.tomlBytes);
  const text = "code" in bytes ? bytes : decodeText(shownPath(path), bytes);
  if (typeof text !== "string") throw contentError(path, text);
  const source = new SourceText(shownPath(path), text);
  const marker = /^(<{7}|={7}|>{7})/m.exec(text);
  if (marker) {
    const message = `${LOCK_FILE} has the conflict markers of an unfinished merge`;
    const hint = 'keep one entry for each mod, remove the markers, and run "modyard install"';
    const extent = { start: marker.index, end: marker.index + marker[0].length };
    throw new ContentError([source.diagnoseAt(extent, { code: "merge-conflict", message, hint })]);
  }
  const top = parseToml(source);
  const { format = 0, mods = [] } = readTable(top, {
    what: "a lock file",
    fields: { format: integerIn(1, Number.MAX_SAFE_INTEGER), mods: lockedMods },
    required: { format: `format = ${LOCK_FORMAT}` },
  });
  if (format > LOCK_FORMAT) {
    const message = `${LOCK_FILE} is of format ${format}, and this Modyard reads up to ${LOCK_FORMAT}`;
    throw contentError(path, { code: "newer-lock", message, hint: "upgrade Modyard" });
  }
  if (top.document.diagnostics.some(isError)) throw new ContentError(top.document.diagnostics);
  return new Map(mods);
}

/** Warns of locked mods that are not installed, as in a fresh clone. A fault in the lock file is only a warning here. */
export function warnOfMissingMods(workshop: string, installed: { has(id: string): boolean }): Diagnostic[] {
  try {
    const missing = [...(readLock(workshop)?.keys() ?? [])].filter((id) => !installed.has(id));
    if (missing.length === 0) return [];
    const message = `${LOCK_FILE} names ${quoteAll(missing, "and")}, which ${missing.length > 1 ? "are" : "is"} not installed`;
    return warningsOf(join(workshop, LOCK_FILE), { code: "not-installed", message, hint: 'run "modyard install"' });
  } catch (error) {
    if (!(error instanceof ContentError)) throw error;
    return error.diagnostics.map((diagnostic) => ({ ...diagnostic, severity: "warning" }));
  }
}

/** TOML, with a table for each mod in the order of their ids, so that a change to one mod touches only its own lines. */
export function lockText(lock: Lock): string {
  const tables = [...lock]
    .sort(([a], [b]) => compareText(a, b))
    .map(([id, { range, version, integrity }]) => {
      const keys = Object.entries({ range, version, integrity }).filter(([, value]) => value !== undefined);
      return `\n[mods."${id}"]\n${keys.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join("")}`;
    });
  return `# Written by Modyard. "modyard install" makes the workshop match it.\nformat = ${LOCK_FORMAT}\n${tables.join("")}`;
}

const integrity: Field<string> = (node) =>
  typeof node.value === "string" && SHA_512.test(node.value)
    ? node.value
    : refuse(node, { expected: 'a hash that starts with "sha512-"', hint: RESTORE });

const lockedMods: Field<[string, LockedMod][]> = (node) =>
  tableEntries(node).flatMap((entry): [string, LockedMod][] => {
    const id = modIdKey(entry);
    const mod = readTable(entry, {
      what: "a locked mod",
      fields: { range, version, integrity },
      required: { version: 'version = "1.0.0"', integrity: 'integrity = "sha512-…"' },
    });
    return id && mod.version && mod.integrity
      ? [[id, { range: mod.range, version: mod.version, integrity: mod.integrity }]]
      : [];
  });
