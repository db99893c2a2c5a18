import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { FREEROAM, MANIFEST } from "../../content/names.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { ContentError } from "../../load/content-error.ts";
import type { Loaded } from "../../load/load.ts";
import { errorsOf, type ReloadOutcome } from "../apply-reload.ts";
import { planReload } from "../plan-reload.ts";
import { modAt } from "./edit-watcher.ts";

/** Notes and tests, which no session reads. */
const NEVER_LOADED = /\.(md|txt|test\.[jt]s)$/i;

/** Tracks the edits that are not running yet only because other mods, or server.toml, have errors. */
export class PendingEdits {
  /** One warning for each mod with such an edit, and one for server.toml. */
  warnings: readonly Diagnostic[] = [];
  readonly #workshop: string;
  readonly #config: string;
  /** Each is a mod's id, or the shown path of server.toml. */
  #owners: readonly string[] = [];

  constructor(workshop: string, config: string) {
    this.#workshop = workshop;
    this.#config = resolve(config);
  }

  /** Call after each reload, with the version that then runs and the files that were edited. Returns the new warnings. */
  update(running: Loaded, next: Loaded | ContentError, outcome: ReloadOutcome, paths: readonly string[]): Diagnostic[] {
    const broken = [...new Set(errorsOf(outcome).map(({ file }) => this.#ownerOf(resolve(file))))];
    const before = this.#owners;
    const edited = outcome.held ? this.#findEdited(running, next, paths) : [];
    this.#owners = [...new Set(edited)].filter((owner) => !broken.includes(owner));
    const mods = [...running.content.mods, ...(next instanceof ContentError ? [] : next.content.mods)];
    const warn = (owner: string): Diagnostic => {
      const folder = mods.find(({ id }) => id === owner)?.folder;
      return diagnoseFile(folder ? `${folder}/${MANIFEST}` : owner, {
        severity: "warning",
        code: "edit-held-back",
        message: `this edit of ${owner} is not running yet`,
        hint: `mend ${broken.join(", ")}, and it will then reload`,
      });
    };
    this.warnings = this.#owners.map(warn);
    return this.#owners.filter((owner) => !before.includes(owner)).map(warn);
  }

  #findEdited(running: Loaded, next: Loaded | ContentError, paths: readonly string[]): string[] {
    const config = shownPath(this.#config);
    // A mod that did not load has no version to compare, so its edits are inferred from the edited paths.
    const touched = paths.filter((path) => !NEVER_LOADED.test(path)).map((path) => this.#ownerOf(path));
    const guess = (unloaded: readonly string[]) =>
      [...this.#owners, ...touched].filter((owner) => unloaded.includes(owner));
    const ids = running.content.mods.map(({ id }) => id);
    if (next instanceof ContentError) return guess([...ids, config]);
    const rulesDiffer = !isDeepStrictEqual({ ...running.config, network: null }, { ...next.config, network: null });
    return [
      // Freeroam is added and removed when another gamemode breaks, which is not an edit of its own.
      ...planReload(running, next).edited.filter((id) => id !== FREEROAM && !next.leftOut.includes(id)),
      ...guess(next.leftOut.filter((id) => ids.includes(id))),
      ...(rulesDiffer ? [config] : []),
    ];
  }

  #ownerOf(path: string): string {
    return (path === this.#config ? undefined : modAt(this.#workshop, path)) ?? shownPath(path);
  }
}
