import { statSync } from "node:fs";
import { resolve } from "node:path";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { errorsOf, type ReloadOutcome } from "../apply-reload.ts";
import { modAt } from "./mod-at.ts";

/** A warning for each mod with a file among `paths`, or for server.toml, whose edit only others' errors keep out. */
export function findHeldBack(workshop: string, paths: readonly string[], outcome: ReloadOutcome): Diagnostic[] {
  const ownerOf = (path: string): string => modAt(workshop, path) ?? shownPath(path);
  const broken = [...new Set(errorsOf(outcome).map(({ file }) => ownerOf(resolve(file))))];
  const files = paths.filter((path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return [...new Map(files.map((path) => [ownerOf(path), path]))]
    .filter(([owner]) => !broken.includes(owner) && !outcome.edited.includes(owner))
    .map(([owner, path]) =>
      diagnoseFile(shownPath(path), {
        severity: "warning",
        code: "edit-held-back",
        message: `this edit of ${owner} is not running yet`,
        hint: `mend ${broken.join(", ")}, and it will then reload`,
      }),
    );
}
