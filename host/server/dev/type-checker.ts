import type { Diagnostic } from "../../formats/diagnostic.ts";
import type { LoadRequest } from "../../load/load.ts";
import { WarmLoader } from "../../load/process/warm-loader.ts";
import { TaskQueue } from "../../runtime/task-queue.ts";
import { modAt } from "./edit-watcher.ts";
import { DELAY_MS, TypingsRefresher } from "./typings-refresher.ts";

/** Checks the types of edited scripts as `modyard check` does. It has a process of its own, so no reload waits for it. */
export class TypeChecker {
  readonly #request: LoadRequest & { readonly workshop: string };
  readonly #loader: WarmLoader;
  readonly #onResult: (diagnostics: Diagnostic[] | Error) => void;
  readonly #queue = new TaskQueue();
  /** The current type errors, by mod. */
  #found = new Map<string, readonly Diagnostic[]>();
  /** The ids of the mods to check next; null for all. */
  #stale: Set<string> | null = null;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  /** `onResult` gets the type errors of all mods after each check. */
  constructor(options: LoadRequest & { readonly workshop: string }, onResult: (result: Diagnostic[] | Error) => void) {
    const { workshop, config, mods, map } = options;
    this.#request = { workshop, config, mods, map };
    this.#loader = new WarmLoader(this.#request);
    this.#onResult = onResult;
  }

  /** The first check is of every mod, whatever files were edited. */
  check(edited: readonly string[] = []): void {
    for (const path of edited) {
      const mod = modAt(this.#request.workshop, path);
      if (mod === undefined || TypingsRefresher.dependsOn(path)) this.#stale = null;
      else this.#stale?.add(mod);
    }
    clearTimeout(this.#timer);
    const fail = (error: Error): void => void (this.#closed || this.#onResult(error));
    if (!this.#closed) this.#timer = setTimeout(() => this.#queue.run(() => this.#run()).catch(fail), DELAY_MS);
  }

  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    return this.#loader.close();
  }

  async #run(): Promise<void> {
    const only = this.#stale && [...this.#stale];
    this.#stale = new Set();
    if (only?.length === 0) return;
    const result = await this.#loader.run("types", { ...this.#request, only }).catch((error: unknown) => {
      this.#stale = null;
      throw error;
    });
    if (this.#closed) return;
    if (!("checked" in result)) {
      this.#stale = null;
      return;
    }
    const { checked, scripted } = result;
    // A mod that could not be checked keeps its faults, and is tried again with the next edit.
    for (const id of scripted) if (!checked.has(id) && (!only || only.includes(id))) this.#stale?.add(id);
    this.#found = new Map([...[...this.#found].filter(([id]) => scripted.includes(id)), ...checked]);
    this.#onResult([...this.#found.values()].flat());
  }
}
