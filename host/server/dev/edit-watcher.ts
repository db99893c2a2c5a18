import { once } from "node:events";
import { lstatSync, statSync } from "node:fs";
import nodePath, { basename, dirname, type PlatformPath, relative, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FSWatcher } from "chokidar";
import { isIgnored, NODE_MODULES, TSCONFIG } from "../../content/names.ts";
import { isInFolder } from "../../content/shown-path.ts";
import { attempt } from "../../runtime/attempt.ts";

/** Long enough for the writes and renames of one save. */
const QUIET_MS = 10;
/** How long to wait for a file that looks half saved. */
export const GRACE_MS = 200;
/** A file that is written all the time delays a reload by this much at most. */
export const MAX_DELAY_MS = 1500;

/** If one of these files is missing, the workshop still loads, but not as its author meant. */
const ESSENTIAL = /^(mod\.toml|server\.(toml|ts|js))$/;
/** Editors' backups, locks and drafts. */
const SCRATCH = /^[.#]|~$|\.(sw[a-p]|tmp|blend\d*@?)$|___jb_\w+___$|^4913$/;
/** The files that another host of the same workshop writes in it by default. */
const HOST_FILE = /^(world\.db.*|bans\.toml)$/;
/**
 * Within a workshop: a mod's node_modules, and the scopes in it. They are watched without what they hold, which may be
 * huge. An install shows as a new entry, and npm, pnpm and Yarn each end by writing a file of their own there.
 */
const PACKAGE_LIST = /^[^/]+\/[^/]+\/node_modules(\/@[^/]+)?$/;
/** What bundlers and test runners keep in node_modules. */
const TOOL_CACHE = /^\.(cache|vite.*)$/;

export interface Watched {
  readonly workshop: string;
  readonly config: string | undefined;
  /** Files that the host itself writes. Their journals and backups are ignored too. */
  readonly own: readonly string[];
}

export interface Edit {
  readonly editedAt: number;
  readonly paths: readonly string[];
}

/** Reports edits to a workshop, once its files have stopped changing. */
export class EditWatcher {
  /** The time of the first edit that `next` has not returned yet. */
  editedAt: number | undefined;
  readonly #watcher: FSWatcher;
  readonly #touched = new Set<string>();
  #lastAt = 0;
  #wake = (): void => {};
  #closed = false;

  private constructor(watcher: FSWatcher) {
    this.#watcher = watcher;
  }

  static async open(watched: Watched, onError: (error: Error) => void): Promise<EditWatcher> {
    const { workshop, config } = watched;
    const ignored = (path: string): boolean => isUnwatched(path, watched);
    const { watch } = await import("chokidar");
    const watcher = watch([workshop, ...(config ? [config] : [])], { ignoreInitial: true, atomic: false, ignored });
    const edits = new EditWatcher(watcher);
    watcher.on("error", (error) => onError(error as Error)).on("all", (_, path) => edits.#note(resolve(path)));
    // chokidar delays a change that follows another within 50 ms, as an editor's write follows its truncation.
    watcher.on("raw", (_, name, details) => {
      const { watchedPath } = details as { watchedPath?: string };
      if (!watchedPath || !name) return;
      const path = basename(watchedPath) === name ? resolve(watchedPath) : resolve(watchedPath, name);
      const isBesideConfig =
        config && path !== config && dirname(path) === dirname(config) && !isInFolder(workshop, path);
      const isInstall = isPackageList(relative(workshop, dirname(path)).split(sep)) && !TOOL_CACHE.test(name);
      if ((isInstall || !ignored(path)) && !isBesideConfig) edits.#note(path);
    });
    await once(watcher, "ready").catch(() => {});
    return edits;
  }

  /** Waits for an edit; undefined once closed. */
  async next(): Promise<Edit | undefined> {
    while (this.editedAt === undefined && !this.#closed) {
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    }
    const { editedAt = 0 } = this;
    while (!this.#closed && performance.now() - editedAt < MAX_DELAY_MS) {
      const quiet = performance.now() - this.#lastAt;
      if (quiet >= GRACE_MS || (quiet >= QUIET_MS && ![...this.#touched].some(looksUnfinished))) break;
      await sleep(QUIET_MS);
    }
    this.editedAt = undefined;
    const paths = [...this.#touched];
    this.#touched.clear();
    return this.#closed ? undefined : { editedAt, paths };
  }

  /** Waits `GRACE_MS`, or until there is another edit. */
  async grace(): Promise<void> {
    for (let waited = 0; waited < GRACE_MS && this.editedAt === undefined; waited += QUIET_MS) await sleep(QUIET_MS);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#wake();
    await this.#watcher.close();
  }

  #note(path: string): void {
    this.#lastAt = performance.now();
    this.editedAt ??= this.#lastAt;
    this.#touched.add(path);
    this.#wake();
  }
}

/** Compares paths with `relative`, since on Windows chokidar uses forward slashes and case does not matter. */
export function isUnwatched(path: string, watched: Watched, paths: PlatformPath = nodePath): boolean {
  const { relative, sep } = paths;
  const { workshop, config, own } = watched;
  if (config !== undefined && relative(config, path) === "") return false;
  for (const file of own) {
    const name = relative(paths.dirname(file), path);
    if ([".", "-"].some((mark) => `${name}${mark}`.startsWith(paths.basename(file) + mark))) return true;
  }
  const names = relative(workshop, path).split(sep);
  if (names.length === 1 && HOST_FILE.test(names[0] ?? "")) return true;
  const isJunk = (name: string) => name !== ".." && (isIgnored(name) || name === TSCONFIG || SCRATCH.test(name));
  if ((isPackageList(names) ? names.slice(0, 2) : names).some(isJunk)) return true;
  // A mod's folder may be a link. A link inside a mod leads to a file that is watched anyway, or is refused.
  return names.length > 2 && isInFolder(workshop, path) && attempt(() => lstatSync(path).isSymbolicLink()) === true;
}

function isPackageList(names: readonly string[]): boolean {
  return PACKAGE_LIST.test(names.join("/"));
}

function looksUnfinished(path: string): boolean {
  if (path.split(sep).slice(-3).includes(NODE_MODULES)) return true;
  const stats = attempt(() => statSync(path));
  return stats ? stats.isFile() && stats.size === 0 : ESSENTIAL.test(basename(path));
}

/** The id of the mod whose folder contains this path, if any. */
export function modAt(workshop: string, path: string): string | undefined {
  const [author, name] = relative(workshop, path).split(sep);
  return author === ".." || name === undefined ? undefined : `${author}:${name}`;
}
