import { attempt } from "../../runtime/attempt.ts";
import type { Fault } from "../diagnostic.ts";

/**
 * Where a reader gets its files: a disk, a mod's folder or a web server. A path is whatever `resolve` returns, and a
 * reader takes nothing from it but the file's name. Confinement and `LEVEL_LIMITS.fileBytes` are the source's to
 * enforce. A file that is not there is a fault with the code `missing-file`.
 */
export interface LevelFiles {
  /** The path of what the file at `from` calls `written`. */
  resolve(written: string, from: string): string;
  read(path: string, signal?: AbortSignal): Promise<Uint8Array | Fault>;
  /** Checks a file without reading it, and returns any fault. Without this method, images are assumed to exist. */
  probe?(path: string, signal?: AbortSignal): Promise<Fault | undefined>;
  /** An image's bytes, if they are cheap to read. Otherwise only an image whose size is not recorded is measured. */
  readImage?(path: string, signal?: AbortSignal): Promise<Uint8Array | Fault | undefined>;
  /** The names of the files in the folder that holds `path`, for a Tiled world's patterns. */
  listBeside?(path: string): Promise<readonly string[] | Fault>;
  /** Tiled's references to objects are read as `{ entityIid }`, as LDtk's are, so that they can be told from text. */
  readonly marksReferences?: boolean;
  /** What diagnostics call the file, if not its path. */
  shown?(path: string): string;
}

/** `resolve` for paths with slashes. A result keeps the `..` that lead above its start, for the source to check. */
export function resolveBeside(written: string, from: string): string {
  const path = written.replaceAll("\\", "/");
  const whole = /^(\/|[a-z]:\/)/i.test(path) ? path : from.slice(0, from.lastIndexOf("/") + 1) + path;
  const root = /^\/{0,2}/.exec(whole)?.[0] ?? "";
  const parts: string[] = [];
  for (const part of whole.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return root + parts.join("/");
}

/** The shortest way for the file at `from` to name the one at `to`. It undoes `resolveBeside`. */
export function pathBetween(from: string, to: string): string {
  const [folders, parts] = [resolveBeside(from, "").split("/").slice(0, -1), resolveBeside(to, "").split("/")];
  let shared = 0;
  while (shared < folders.length && folders[shared] === parts[shared]) shared++;
  return [...folders.slice(shared).fill(".."), ...parts.slice(shared)].join("/");
}

/** The last part of a path or a URL. */
export function fileNameOf(path: string): string {
  const isUrl = /^[a-z][a-z\d+.-]+:\/\//i.test(path);
  const name = (isUrl ? path.replace(/[?#].*/s, "") : path).split(/[\\/]/).at(-1) ?? "";
  return (isUrl && attempt(() => decodeURIComponent(name))) || name;
}

/** A file's name without its ending. */
export function stemOf(path: string): string {
  return fileNameOf(path).replace(/(?<=.)\.[^.]*$/, "");
}
