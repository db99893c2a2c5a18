import { lstatSync, readdirSync, rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";

/**
 * Removes a file, a link or a whole folder, if it is there. It stands in for `rmSync`, which on Windows, from Node 23 to
 * 24.13.0, does nothing or aborts the process when the path is not ASCII (nodejs/node#56049).
 */
export function removePath(path: string): void {
  try {
    if (lstatSync(path).isDirectory()) {
      for (const name of readdirSync(path)) removePath(join(path, name));
      rmdirSync(path);
    } else unlinkSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}
