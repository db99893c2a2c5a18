import type { ModListing } from "../../content/content.ts";
import type { Offer } from "../../wire/handshake.ts";

const MAX_FILES_NAMED = 20;

/** One line for each of the host's mods that the peer lacks or has a different copy of. Extra mods do not matter. */
export function findDifferences(
  { mods, contentCheck }: Pick<Offer, "mods" | "contentCheck">,
  theirs: readonly ModListing[],
): string[] {
  const byId = new Map(theirs.map((mod) => [mod.id, mod]));
  return mods.flatMap((mod) => {
    const copy = byId.get(mod.id);
    if (!copy) return `${mod.id}: missing; the host has ${mod.version}`;
    if (copy.version !== mod.version)
      return `${mod.id}: the peer has version ${copy.version}, and the host ${mod.version}`;
    return contentCheck === "hash" && copy.hash !== mod.hash ? `${mod.id}: ${describeFiles(mod, copy)}` : [];
  });
}

function describeFiles(mod: ModListing, copy: ModListing): string {
  // A peer leaves out a list that is too long to send.
  if (copy.files.length === 0) return "its files differ";
  const theirs = new Map(copy.files.map(({ path, hash }) => [path, hash]));
  const found: string[] = [];
  for (const { path, hash } of mod.files) {
    if (theirs.get(path) !== hash) found.push(`${path} ${theirs.has(path) ? "differs" : "is missing"}`);
    theirs.delete(path);
  }
  for (const path of theirs.keys()) found.push(`${path} is not in the host's copy`);
  const more = found.length > MAX_FILES_NAMED ? `, and ${found.length - MAX_FILES_NAMED} more files` : "";
  return found.slice(0, MAX_FILES_NAMED).join(", ") + more || "its files differ";
}
