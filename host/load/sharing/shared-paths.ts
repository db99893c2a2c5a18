import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { tooDeep } from "../../content/mod-folder.ts";
import { isIgnored, TSCONFIG } from "../../content/names.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { megabytes, quote } from "../../formats/wording.ts";
import { SHARING_LIMITS } from "./sharing-limits.ts";

const LONGEST_NAME_BYTES = 255;
const MOST_FAULTS = 20;

export const LICENSE_FILE = /^(?!.*\.[cm]?[jt]s$)(.*[-_.])?((un)?licen[cs]e|copying|copyright|notice)/i;
export const README_FILE = /^readme/i;

/** Whether a file in node_modules is of a kind that an archive may carry: code, types, JSON or a licence. */
export function isPackageFile(names: readonly string[]): boolean {
  const isLegal = (name: string) => LICENSE_FILE.test(name) || README_FILE.test(name);
  return /\.([cm]?[jt]s|json)$/.test(names.at(-1) ?? "") || names.slice(-2).some(isLegal);
}

/** Whether a file or folder of this name goes into an archive, and comes out of one. Dotfiles often hold secrets. */
export function isShared(name: string): boolean {
  return !name.startsWith(".") && !isIgnored(name) && name !== TSCONFIG && !/(~|\.blend\d+|\.swp|\.bak)$/i.test(name);
}

/** Private keys, key stores and environment files. They are never packed, but an archive that has them installs whole. */
export function isSecret(name: string): boolean {
  return /^id_(rsa|dsa|ecdsa|ed25519)([-_][\w-]*)?$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|env|env\.local)$/i.test(
    name,
  );
}

/** Why these files could not be installed, on one system or another. Packing and installing hold to the same rules. */
export function checkSharedFiles(files: readonly { readonly path: string; readonly size: number }[]): Fault[] {
  const excess = checkSharedSize(
    files.length,
    files.reduce((sum, file) => sum + file.size, 0),
  );
  if (excess) return [excess];
  const faults: Fault[] = [];
  const top: Folder = new Map();
  for (const { path } of files) {
    const fault = checkNames(path) ?? addPath(top, path);
    if (fault && faults.push(fault) === MOST_FAULTS) break;
  }
  return faults;
}

export function checkSharedSize(files: number, bytes: number): Fault | undefined {
  const { files: mostFiles, inflatedBytes } = SHARING_LIMITS;
  if (files <= mostFiles && bytes <= inflatedBytes) return undefined;
  return {
    code: "archive-too-large",
    message:
      files > mostFiles
        ? `there are more files than the limit of ${mostFiles}`
        : `the files come to ${megabytes(bytes)}, and the limit is ${megabytes(inflatedBytes)}`,
    hint: "take out what the mod does not use, or split it into several mods",
  };
}

export function checkNames(path: string): Fault | undefined {
  // The first two names are the author and the mod.
  const names = path.split("/");
  if (names.length > CONTENT_LIMITS.foldersDeep + 3) return tooDeep(path);
  const unportable = names.find(
    (name) =>
      /[<>:"\\|?*\p{Cc}]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu.test(name) ||
      Buffer.byteLength(name) > LONGEST_NAME_BYTES,
  );
  if (unportable === undefined) return undefined;
  const message = `${quote(path)} cannot be a file on every system, because of the name ${quote(unportable)}`;
  const hint =
    'rename it: not too long, no < > : " \\ | ? *, no dot or space at the end, and no device name such as "aux"';
  return { code: "unportable-name", message, hint };
}

/** A folder's entries by lower-case name: the real spelling, the first path with it, and a subfolder's entries. */
type Folder = Map<string, { readonly name: string; readonly path: string; readonly inside: Folder | null }>;

function addPath(top: Folder, path: string): Fault | undefined {
  const names = path.split("/");
  let folder = top;
  for (const [depth, name] of names.entries()) {
    const isFile = depth === names.length - 1;
    const key = name.toUpperCase().toLowerCase();
    const known = folder.get(key);
    if (known?.path === path) {
      const hint = "make a new zip: adding to an old one can leave both versions of a file in it";
      return { code: "name-clash", message: `${quote(path)} is there twice`, hint };
    }
    if (known && (known.name !== name || isFile || !known.inside)) {
      const message = `${quote(known.path)} and ${quote(path)} clash where letter case is ignored, as on Windows and macOS`;
      return { code: "name-clash", message, hint: "rename or remove one of them" };
    }
    const entry = known ?? { name, path, inside: isFile ? null : new Map() };
    folder.set(key, entry);
    folder = entry.inside ?? folder;
  }
  return undefined;
}
