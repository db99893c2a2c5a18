import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import {
  type ChangeStep,
  committedChange,
  LOCK_FILE,
  pendingSteps,
  stepPath,
  workFolder,
} from "../../content/pending-change.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { succeeds } from "../../runtime/attempt.ts";
import { isRunning } from "../../runtime/is-running.ts";
import { removePath, tryRemovePath } from "../../runtime/remove-path.ts";
import { contentError } from "./errors.ts";
import { isAsInstalled, writeMod } from "./receipt.ts";
import type { ArchiveFiles } from "./write-archive.ts";

/** Adds and removes mods, all or none; content/pending-change.ts tells how. Call `begin` first, and always `close`. */
export class WorkshopChange {
  /** The folder where the change is prepared. It also acts as a lock against other processes. */
  readonly folder: string;
  /** For example, that a folder with the user's own changes was moved aside. */
  readonly warnings: Diagnostic[] = [];
  readonly #workshop: string;
  #firstMade: string | undefined;

  constructor(workshop: string) {
    this.#workshop = workshop;
    this.folder = join(workFolder(workshop), `preparing-${process.pid}`);
  }

  /** Clears up after any process that was killed, and finishes what it had committed. */
  begin(): void {
    removePath(this.folder);
    this.#firstMade = mkdirSync(this.folder, { recursive: true });
    // Each process makes its own folder before it looks for others, so of two at once at least one sees the other.
    for (const name of readdirSync(dirname(this.folder))) {
      const pid = Number(/^preparing-([1-9]\d{0,8})$/.exec(name)?.[1] ?? process.pid);
      if (pid === process.pid) continue;
      const other = join(dirname(this.folder), name);
      if (isRunning(pid)) {
        const message = `another install or uninstall (process ${pid}) is changing this workshop`;
        const hint = `try again when it has ended; if there is none, delete ${shownPath(other)}`;
        throw contentError(this.#workshop, { code: "workshop-busy", message, hint });
      }
      removePath(other);
    }
    this.#finish();
  }

  get steps(): string {
    return join(this.folder, "steps");
  }

  get isEmpty(): boolean {
    return !existsSync(this.steps);
  }

  /** `integrity` is the hash of the package, for a mod from a registry. */
  add(id: string, files: ArchiveFiles, integrity?: string): void {
    this.#checkMovable(id);
    writeMod(stepPath(this.steps, "add", id), files, integrity);
  }

  setLock(text: string): void {
    accessSync(this.#workshop, constants.W_OK);
    mkdirSync(this.steps, { recursive: true });
    writeFileSync(join(this.steps, LOCK_FILE), text, { flush: true });
  }

  remove(id: string): void {
    this.#checkMovable(id);
    mkdirSync(stepPath(this.steps, "remove", id), { recursive: true });
  }

  has(id: string): boolean {
    return lstatSync(this.#folderOf(id), { throwIfNoEntry: false }) !== undefined;
  }

  commit(): void {
    renameSync(this.steps, committedChange(this.#workshop));
    try {
      this.#finish();
    } catch (error) {
      const message = `the change has taken effect, but not every folder could be moved into place: ${error}`;
      const hint = "close whatever holds those folders; the next install or uninstall finishes the moving";
      this.warnings.push(
        diagnoseFile(shownPath(this.#workshop), { severity: "warning", code: "write-failed", message, hint }),
      );
    }
  }

  /** Removes an uncommitted change, and the workshop's folder too if that was created for it. */
  close(): void {
    if (!existsSync(this.folder)) return;
    tryRemovePath(this.folder);
    let folder = workFolder(this.#workshop);
    while (removeIfEmpty(folder) && this.#firstMade !== undefined && folder.length > this.#firstMade.length) {
      folder = dirname(folder);
    }
  }

  /** Moves the committed steps into place. Each is a few renames, and can be resumed after any of them. */
  #finish(): void {
    const committed = committedChange(this.#workshop);
    for (const step of pendingSteps(committed)) {
      const home = this.#folderOf(step.id);
      if (this.has(step.id)) this.#removeOld(step);
      if (step.kind === "add") {
        mkdirSync(dirname(home), { recursive: true });
        renameSync(step.path, home);
      } else {
        rmdirSync(step.path);
        removeIfEmpty(dirname(home));
      }
    }
    if (existsSync(join(committed, LOCK_FILE))) renameSync(join(committed, LOCK_FILE), join(this.#workshop, LOCK_FILE));
    removePath(committed);
  }

  #removeOld({ id }: ChangeStep): void {
    const home = this.#folderOf(id);
    if (lstatSync(home).isSymbolicLink()) unlinkSync(home);
    else if (isAsInstalled(home)) renameSync(home, freePath(this.folder, id));
    else {
      const kept = freePath(join(workFolder(this.#workshop), "kept"), id);
      renameSync(home, kept);
      const message = `the old folder of ${id} had files of your own, or changes, so it was kept in ${shownPath(kept)}`;
      const hint = "take from it what you want, and then delete it";
      this.warnings.push(diagnoseFile(shownPath(kept), { severity: "warning", code: "folder-kept", message, hint }));
    }
  }

  /** Finds anything that would make a rename fail, before anything has changed. */
  #checkMovable(id: string): void {
    const home = this.#folderOf(id);
    const author = dirname(home);
    const isNewAuthor = !lstatSync(author, { throwIfNoEntry: false });
    accessSync(isNewAuthor ? this.#workshop : author, constants.W_OK);
    if (isNewAuthor) return;
    const old = lstatSync(home, { throwIfNoEntry: false });
    const places = [statSync(author), ...(old?.isDirectory() ? [old] : [])];
    if (old?.isDirectory()) accessSync(home, constants.W_OK);
    if (places.every((place) => place.isDirectory() && place.dev === statSync(this.folder).dev)) return;
    const message = `the place of ${id} is not a folder on the same disk as the rest of the workshop`;
    throw contentError(home, { code: "write-failed", message, hint: "move what is there, or unzip the mod by hand" });
  }

  #folderOf(id: string): string {
    return join(this.#workshop, ...id.split(":"));
  }
}

function freePath(folder: string, id: string): string {
  mkdirSync(folder, { recursive: true });
  for (let number = 1; ; number++) {
    const path = join(folder, `${id.replace(":", "-")}-${number}`);
    if (!lstatSync(path, { throwIfNoEntry: false })) return path;
  }
}

function removeIfEmpty(folder: string): boolean {
  return succeeds(() => rmdirSync(folder));
}
