import { readFileSync, statSync } from "node:fs";
import type { Fault } from "../formats/diagnostic.ts";
import { megabytes, quote } from "../formats/wording.ts";

const LFS_POINTER = "version https://git-lfs.github.com/spec/";

/** The bytes of an ordinary file. Its kind and size are checked before it is opened; messages call it `name`. */
export function readFile(path: string, name: string, mostBytes: number): Uint8Array | Fault {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) {
      const kind = stats.isDirectory() ? "a folder" : "a device or a pipe";
      return { code: "not-a-file", message: `${quote(name)} is ${kind}, not a file`, hint: "name an ordinary file" };
    }
    if (stats.size > mostBytes) {
      const message = `${quote(name)} is ${megabytes(stats.size)}, and the limit is ${megabytes(mostBytes)}`;
      return { code: "file-too-large", message, hint: "make it smaller, or split it" };
    }
    const bytes = readFileSync(path);
    if (!bytes.toString("latin1", 0, LFS_POINTER.length + 3).includes(LFS_POINTER)) return bytes;
    return {
      code: "lfs-pointer",
      message: `${quote(name)} is a Git LFS pointer, not the file itself`,
      hint: 'run "git lfs install" and "git lfs pull" in the repository that it came from',
    };
  } catch (error) {
    return unreadable(name, error);
  }
}

/** Words an error of the file system, and throws any other again. */
export function unreadable(name: string, error: unknown): Fault {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
  if (error.code === "ENOENT" || error.code === "ENOTDIR") {
    const hint = "check the path, and where any link on it leads";
    return { code: "missing-file", message: `${quote(name)} does not exist`, hint };
  }
  const hint = error.code === "ELOOP" ? "a link on this path leads back to itself" : "check its owner and permissions";
  return { code: "unreadable-file", message: `${quote(name)} cannot be read (${error.code})`, hint };
}
