import { relative, sep } from "node:path";

/** The id of the mod in whose folder a file of the workshop lies, if it lies in one. */
export function modAt(workshop: string, path: string): string | undefined {
  const [author, name] = relative(workshop, path).split(sep);
  return author === ".." || name === undefined ? undefined : `${author}:${name}`;
}
