import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { GENERATED, isSystemFile, TSCONFIG } from "../../content/names.ts";
import { sha256 } from "../../content/sha256.ts";
import { attempt } from "../../runtime/attempt.ts";
import type { ArchiveFiles } from "./write-archive.ts";

/** In each installed mod: the hash of every file as it came, which tells later what the user has changed. */
const RECEIPT = ".modyard-receipt.json";

const receipt = z.object({
  format: z.literal(1),
  /** The hash of the package, for a mod from a registry. */
  integrity: z.string().optional(),
  files: z.array(z.tuple([z.string(), z.string()])),
});

/** Whether a mod came from an archive. */
export function isInstalled({ folder }: { readonly folder: string }): boolean {
  return existsSync(join(folder, RECEIPT));
}

/** Writes a mod into a new folder, with its receipt. The files reach the disk before anything is renamed over. */
export function writeMod(folder: string, files: ArchiveFiles, integrity?: string): void {
  const hashes = [...files].map(([path, bytes]) => [path, sha256(bytes)]);
  for (const [path, bytes] of [...files, [RECEIPT, JSON.stringify({ format: 1, integrity, files: hashes })] as const]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { flag: "wx", flush: true });
  }
}

/** The hash of the package that a mod came in, if it came from a registry. */
export function integrityOf(folder: string): string | undefined {
  return attempt(() => readReceipt(folder).integrity);
}

/** Whether a mod's folder holds just what an archive put there. */
export function isAsInstalled(folder: string): boolean {
  return firstEdit(folder) === undefined;
}

/** The path of the first file that was changed, added or deleted since the install. Whatever cannot be read counts. */
export function firstEdit(folder: string): string | undefined {
  let path = RECEIPT;
  try {
    const hashes = new Map(readReceipt(folder).files);
    const isUnchanged = (above: string): boolean =>
      readdirSync(join(folder, above), { withFileTypes: true }).every((entry) => {
        path = above + entry.name;
        if (path === GENERATED || path === TSCONFIG) return true;
        if (entry.isDirectory()) return isUnchanged(`${path}/`);
        const hash = hashes.get(path.normalize("NFC"));
        hashes.delete(path.normalize("NFC"));
        if (path === RECEIPT || isSystemFile(entry.name)) return true;
        return entry.isFile() && hash !== undefined && hasHash(readFileSync(join(folder, path)), hash);
      });
    return isUnchanged("") ? [...hashes.keys()][0] : path;
  } catch {
    return path;
  }
}

/** Git may change the line endings of a text file, which is one with no zero byte, in either direction. */
function hasHash(bytes: Buffer, hash: string): boolean {
  if (sha256(bytes) === hash) return true;
  const withEnding = (ending: string) => Buffer.from(bytes.toString("latin1").replace(/\r?\n/g, ending), "latin1");
  return !bytes.includes(0) && ["\n", "\r\n"].some((ending) => sha256(withEnding(ending)) === hash);
}

function readReceipt(folder: string): z.infer<typeof receipt> {
  return receipt.parse(JSON.parse(readFileSync(join(folder, RECEIPT), "utf8")));
}
