import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { decodeText } from "../formats/decode-text.ts";
import type { Fault } from "../formats/diagnostic.ts";
import { unreadable } from "../formats/file-faults.ts";
import { getOrCreate } from "../formats/multimap.ts";
import { didYouMean } from "../formats/nearest.ts";
import { megabytes, quote } from "../formats/wording.ts";
import { CONTENT_LIMITS } from "./content-limits.ts";
import { isImagePath } from "./manifest/file-fields.ts";
import { isIgnored } from "./names.ts";
import { readFile } from "./read-file.ts";
import { isInFolder, shownPath } from "./shown-path.ts";

export interface FoundFile {
  /** Within the mod, with forward slashes, in NFC. */
  readonly path: string;
  readonly pathOnDisk: string;
}

export interface FileContents {
  readonly path: string;
  readonly bytes: Uint8Array;
}

/** All access to a mod's files goes through this. It stays in the folder, and acts alike on every file system. */
export class ModFolder {
  readonly root: string;
  readonly #shownRoot: string;
  readonly #listings = new Map<string, ReadonlyMap<string, Dirent>>();
  readonly #counted = new Set<string>();
  #bytes = 0;

  constructor(root: string) {
    this.root = root;
    this.#shownRoot = shownPath(root);
  }

  /** A path within the mod as diagnostics show it. */
  shown(path: string): string {
    return posix.join(this.#shownRoot, path);
  }

  /** `written` is a path as a user typed it, starting from the mod's subfolder `from`. */
  find(written: string, from = "."): FoundFile | Fault {
    const slashed = written.replaceAll("\\", "/").normalize("NFC");
    const path = posix.join(from, slashed);
    if (/^(\/|[a-z]:|[a-z][a-z\d+.-]*:\/\/)/i.test(slashed) || path === ".." || path.startsWith("../")) {
      return outside(`${quote(written)} lies outside the mod`);
    }
    const names = path.split("/").filter((name) => name !== "" && name !== ".");
    const ignored = names.find(isIgnored);
    if (ignored !== undefined) {
      const message = `${quote(written)} is not part of the mod, since ${quote(ignored)} is never read`;
      return {
        code: "missing-file",
        message,
        hint: "copy the file to another place in the mod's folder, and name that",
      };
    }
    if (names.length > CONTENT_LIMITS.foldersDeep + 1) return tooDeep(written);
    try {
      return this.#walk(names);
    } catch (error) {
      return unreadable(path, error);
    }
  }

  read(written: string, mostBytes: number, from = "."): FileContents | Fault {
    const found = this.find(written, from);
    if ("code" in found) return found;
    const { path } = found;
    const isNew = !this.#counted.has(path);
    const bytes = (isNew && this.#excess(path, 1)) || readFile(found.pathOnDisk, path, mostBytes);
    if ("code" in bytes) return bytes;
    if (!isNew) return { path, bytes };
    this.#counted.add(path);
    this.#bytes += bytes.length;
    return this.#excess(path, 0) ?? { path, bytes };
  }

  /** `size` is that of the file, in bytes. */
  readText(written: string, mostBytes: number): { readonly text: string; readonly size: number } | Fault {
    const contents = this.read(written, mostBytes);
    if ("code" in contents) return contents;
    const text = decodeText(this.shown(contents.path), contents.bytes);
    return typeof text === "string" ? { text, size: contents.bytes.length } : text;
  }

  /** The names in one of the mod's folders, sorted. A folder that cannot be found has none. */
  namesIn(written: string): string[] {
    const found = this.find(written);
    if ("code" in found || !statSync(found.pathOnDisk, { throwIfNoEntry: false })?.isDirectory()) return [];
    try {
      return [...this.#list(found.pathOnDisk).keys()].filter((key) => !key.startsWith("/")).sort();
    } catch (error) {
      unreadable(written, error);
      return [];
    }
  }

  #walk(names: readonly string[]): FoundFile | Fault {
    const path = names.join("/");
    const spelled: string[] = [];
    let pathOnDisk = this.root;
    for (const name of names) {
      const listing = this.#list(pathOnDisk);
      const entry = listing.get(name) ?? listing.get(caseKey(name));
      if (!entry) {
        const rest = names.slice(spelled.length + 1);
        const others = [...new Set(listing.values())].map((other) => [...spelled, other.name, ...rest].join("/"));
        const hint = didYouMean(
          path,
          // A tileset often has its image's name, and must not be suggested in place of a missing image.
          isImagePath(path) ? others.filter(isImagePath) : others,
          "paths start at the folder of the file that names them; add the file there",
        );
        return { code: "missing-file", message: `the mod has no file ${quote(path)}`, hint };
      }
      spelled.push(entry.name.normalize("NFC"));
      pathOnDisk = join(pathOnDisk, entry.name);
      if (entry.isSymbolicLink() && !isInFolder(realpathSync(this.root), realpathSync(pathOnDisk))) {
        return outside(`${quote(spelled.join("/"))} is a link that leads outside the mod`);
      }
    }
    if (spelled.join("/") === path) return { path, pathOnDisk };
    return {
      code: "letter-case",
      message: `${quote(path)} is spelled ${quote(spelled.join("/"))} on the disk`,
      hint: "make the two agree: letter case matters on Linux, where most hosts run",
    };
  }

  /** A folder's entries by name, and again by `caseKey`. */
  #list(folder: string): ReadonlyMap<string, Dirent> {
    return getOrCreate(this.#listings, folder, () => {
      const listing = new Map<string, Dirent>();
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const name = entry.name.normalize("NFC");
        if (!isIgnored(name)) listing.set(name, entry).set(caseKey(name), entry);
      }

      return listing;
    });
  }

  #excess(path: string, moreFiles: number): Fault | undefined {
    const { filesPerMod, modBytes } = CONTENT_LIMITS;
    if (this.#counted.size + moreFiles <= filesPerMod && this.#bytes <= modBytes) return undefined;
    const message = `with ${quote(path)} the mod passes the limit of ${filesPerMod} files or ${megabytes(modBytes)}`;
    return { code: "mod-too-large", message, hint: "split it into several mods" };
  }
}

/** No file name holds a slash, so these keys cannot clash with names. */
function caseKey(name: string): string {
  return `/${name.toLowerCase()}`;
}

export function tooDeep(path: string): Fault {
  const message = `${quote(path)} lies more than ${CONTENT_LIMITS.foldersDeep} folders deep`;
  return { code: "path-too-deep", message, hint: "move it nearer to mod.toml" };
}

function outside(message: string): Fault {
  return { code: "outside-mod", message, hint: "copy the file into the mod's folder, and name it by a relative path" };
}
