import type { Fault } from "./diagnostic.ts";
import { megabytes, quote } from "./wording.ts";

const LFS_POINTER = "version https://git-lfs.github.com/spec/";

/** What a file system says of a path. */
export interface FileStats {
  readonly size: number;
  isFile(): boolean;
  isDirectory(): boolean;
}

/** The reason not to open a path, if there is one. `name` is the path's name in messages. */
export function faultOfStats(name: string, stats: FileStats, mostBytes: number): Fault | undefined {
  if (stats.isFile()) return faultOfSize(name, stats.size, mostBytes);
  const kind = stats.isDirectory() ? "a folder" : "a device or a pipe";
  return { code: "not-a-file", message: `${quote(name)} is ${kind}, not a file`, hint: "name an ordinary file" };
}

export function faultOfSize(name: string, size: number, mostBytes: number): Fault | undefined {
  if (size <= mostBytes) return undefined;
  const message = `${quote(name)} is ${megabytes(size)}, and the limit is ${megabytes(mostBytes)}`;
  return { code: "file-too-large", message, hint: "make it smaller, or split it" };
}

/** A fault if the bytes are a Git LFS pointer instead of the real file. */
export function faultOfContents(name: string, bytes: Uint8Array): Fault | undefined {
  if (!String.fromCharCode(...bytes.subarray(0, LFS_POINTER.length + 3)).includes(LFS_POINTER)) return undefined;
  return {
    code: "lfs-pointer",
    message: `${quote(name)} is a Git LFS pointer, not the file itself`,
    hint: 'run "git lfs install" and "git lfs pull" in the repository that it came from',
  };
}

/** Turns a file system error into a fault. Any other error is thrown again. */
export function unreadable(name: string, error: unknown): Fault {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
  if (error.code === "ENOENT" || error.code === "ENOTDIR") {
    const hint = "check the path, and where any link on it leads";
    return { code: "missing-file", message: `${quote(name)} does not exist`, hint };
  }
  const hint = error.code === "ELOOP" ? "a link on this path leads back to itself" : "check its owner and permissions";
  return { code: "unreadable-file", message: `${quote(name)} cannot be read (${error.code})`, hint };
}
