import { existsSync } from "node:fs";
import { join } from "node:path";
import { TSCONFIG } from "../../content/names.ts";
import { writeTypings } from "../../load/typings/write-typings.ts";
import { Turns } from "../../runtime/turns.ts";

/** So that it takes no processor from the reload that the same edit has caused. */
export const DELAY_MS = 400;

/** Keeps the typings of those mods current that are set up as TypeScript projects. Others' folders are left alone. */
export class TypingsRefresher {
  readonly #workshop: string;
  readonly #onError: (error: Error) => void;
  readonly #turns = new Turns();
  #timer: NodeJS.Timeout | undefined;

  constructor(workshop: string, onError: (error: Error) => void) {
    this.#workshop = workshop;
    this.#onError = onError;
  }

  static dependsOn(path: string): boolean {
    return /(mod\.toml|api\.d\.ts|\.gl(b|tf))$/i.test(path);
  }

  /** All of them, since a mod's typings hold those of the mods that it needs. */
  refresh(ids: readonly string[]): void {
    const root = this.#workshop;
    const mods = ids.filter((id) => existsSync(join(root, ...id.split(":"), TSCONFIG))).map((id) => ({ id, root }));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#turns.take(() => writeTypings(mods)).catch(this.#onError), DELAY_MS);
  }

  close(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#turns.take(async () => {});
  }
}
