import { existsSync } from "node:fs";
import { join } from "node:path";
import { TSCONFIG } from "../../content/names.ts";
import { writeTypings } from "../../load/typings/write-typings.ts";
import { TaskQueue } from "../../runtime/task-queue.ts";

/** Background work waits this long, so that it does not slow the reload caused by the same edit. */
export const DELAY_MS = 400;

/** Keeps the typings up to date for mods that have a tsconfig.json. Other mods' folders are left alone. */
export class TypingsRefresher {
  readonly #workshop: string;
  readonly #onError: (error: Error) => void;
  readonly #queue = new TaskQueue();
  #timer: NodeJS.Timeout | undefined;

  constructor(workshop: string, onError: (error: Error) => void) {
    this.#workshop = workshop;
    this.#onError = onError;
  }

  static dependsOn(path: string): boolean {
    return /(mod\.toml|api\.d\.ts|\.gl(b|tf))$/i.test(path);
  }

  /** Takes the ids of all mods, since a mod's typings include those of its dependencies. */
  refresh(ids: readonly string[]): void {
    const root = this.#workshop;
    const mods = ids.filter((id) => existsSync(join(root, ...id.split(":"), TSCONFIG))).map((id) => ({ id, root }));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#queue.run(() => writeTypings(mods)).catch(this.#onError), DELAY_MS);
  }

  close(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#queue.run(async () => {});
  }
}
