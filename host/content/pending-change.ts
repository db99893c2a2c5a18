import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isModId } from "./names.ts";

/**
 * One step of an install or uninstall. The steps are prepared in a folder under the workshop's `.modyard`, and take
 * effect when that folder is renamed to `committed-1` (the 1 is the format). Readers treat committed steps as done, so
 * a process that is killed while it moves mods into place does no harm.
 */
export interface ChangeStep {
  readonly id: string;
  readonly kind: "add" | "remove";
  /** For "add", the mod's new folder; for "remove", an empty one. */
  readonly path: string;
}

/** In a workshop. A change that has a file of this name replaces the workshop's with it. */
export const LOCK_FILE = "modyard.lock";

export function workFolder(workshop: string): string {
  return join(workshop, ".modyard");
}

export function committedChange(workshop: string): string {
  return join(workFolder(workshop), "committed-1");
}

export function stepPath(change: string, kind: ChangeStep["kind"], id: string): string {
  return join(change, `${kind}.${id.replace(":", ".")}`);
}

/** The steps of a change that are still to be done. */
export function pendingSteps(change: string): ChangeStep[] {
  return (existsSync(change) ? readdirSync(change).sort() : []).flatMap((name) => {
    const [kind, ...names] = name.split(".");
    const id = names.join(":");
    return (kind === "add" || kind === "remove") && isModId(id) ? [{ id, kind, path: join(change, name) }] : [];
  });
}
