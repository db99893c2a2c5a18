import { isAbsolute, relative, sep } from "node:path";

/** A path as diagnostics show it: from the current folder if it lies there, and with forward slashes. */
export function shownPath(path: string): string {
  const shown = isInFolder(process.cwd(), path) ? relative(process.cwd(), path) || "." : path;
  return shown.replaceAll(sep, "/");
}

export function isInFolder(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
