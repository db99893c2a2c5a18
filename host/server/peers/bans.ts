import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "smol-toml";
import { addressRange } from "../../content/read-network.ts";
import { shownPath } from "../../content/shown-path.ts";
import { decodeText } from "../../formats/decode-text.ts";
import { diagnoseFile, isError } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { type Field, refuse, text } from "../../formats/toml/fields.ts";
import { parseToml } from "../../formats/toml/parse-toml.ts";
import { listOf, readTable, table } from "../../formats/toml/read-table.ts";
import { ContentError } from "../../load/content-error.ts";
import { replaceFile } from "../../runtime/cache-files.ts";
import { AddressSet } from "./addresses.ts";
import { isPlayerId } from "./hello.ts";

/** Keeps out whoever has this id, and whoever comes from this address or range. */
export interface Ban {
  readonly id?: string;
  readonly address?: string;
  /** The player's name at the time of the ban. */
  readonly name?: string;
  /** Shown to the banned player. */
  readonly reason?: string;
}

const FORMAT_VERSION = 1;

/** The bans, and the file that stores them. */
export class BanList {
  readonly #file: string | null;
  #entries: { readonly ban: Ban; readonly addresses: AddressSet }[] = [];

  /** Throws a `ContentError` for a file with faults: a host that went on would let banned players in. */
  constructor(file: string | null) {
    this.#file = file;
    if (file) this.#hold(readBans(file));
  }

  get all(): Ban[] {
    return this.#entries.map(({ ban }) => ban);
  }

  find(address: string, ids?: ReadonlySet<string>): Ban | undefined {
    return this.#entries.find(({ ban, addresses }) => (ban.id && ids?.has(ban.id)) || addresses.has(address))?.ban;
  }

  /** Rereads the file first, so that edits made by hand are kept. If this throws, nothing has changed. */
  change(edit: (bans: Ban[]) => Ban[]): void {
    const bans = edit(this.#file ? readBans(this.#file) : this.all);
    if (this.#file) writeBans(this.#file, bans);
    this.#hold(bans);
  }

  #hold(bans: readonly Ban[]): void {
    this.#entries = bans.map((ban) => ({ ban, addresses: new AddressSet(ban.address ? [ban.address] : []) }));
  }
}

const version: Field<number> = (node) =>
  node.value === FORMAT_VERSION
    ? FORMAT_VERSION
    : refuse(node, { expected: `${FORMAT_VERSION}`, hint: "write version = 1, unless a newer Modyard made this file" });

const id: Field<string> = (node) => {
  const typed = text(node)?.trim().toLowerCase();
  if (typed === undefined || isPlayerId(typed)) return typed;
  return refuse(node, {
    expected: "a player's id",
    hint: "copy it from the line that the host logged when the player joined",
  });
};

const readBan = table({ what: "a ban", fields: { id, address: addressRange, name: text, reason: text } });

const ban: Field<Ban> = (node) => {
  const found = readBan(node);
  if (!found || node.child("id").value !== undefined || node.child("address").value !== undefined) return found;
  return node.report({
    code: "missing-key",
    message: "this ban keeps nobody out",
    hint: "give it an id or an address",
  });
};

function readBans(file: string): Ban[] {
  if (!existsSync(file)) return [];
  const bytes = orExplain(`read the bans from ${file}`, () => readFileSync(file));
  const text = decodeText(shownPath(file), bytes);
  if (typeof text !== "string") throw new ContentError([diagnoseFile(file, text)]);
  const top = parseToml(new SourceText(shownPath(file), text));
  const values = readTable(top, { what: "a list of bans", fields: { version, ban: listOf(ban) } });
  if (top.document.diagnostics.some(isError)) throw new ContentError(top.document.diagnostics);
  return values.ban ?? [];
}

function writeBans(file: string, bans: readonly Ban[]): void {
  const text = stringify({ version: FORMAT_VERSION, ...(bans.length > 0 && { ban: bans }) });
  orExplain(`write the bans to ${file}`, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, text, { flush: true });
  });
}

function orExplain<T>(what: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot ${what} (${code}). Mend that, or set another ban_file under [network].`, { cause });
  }
}
