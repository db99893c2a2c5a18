import { relative, sep } from "node:path";

/** The id of the mod whose folder contains this path, if any. */
export function modAt(workshop: string, path: string): string | undefined {
  const [author, name] = relative(workshop, path).split(sep);
  return author === ".." || name === undefined ? undefined : `${author}:${name}`;
}
