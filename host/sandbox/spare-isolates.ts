import { setImmediate as nextTurn } from "node:timers/promises";
import type { ModLimits } from "../content/config.ts";
import type { BlankIsolate, Engine } from "./context.ts";
import { makeBlankIsolateAsync, memoryLimitOf } from "./new-isolate.ts";

/** Isolates that are made ahead of a start, side by side. Making one is most of what it costs to start a mod. */
export class SpareIsolates {
  readonly #engine: Engine;
  readonly #spares: { readonly memoryLimit: number; readonly blank: BlankIsolate }[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Resolves once there is one more for each of these. */
  async prepare(limits: readonly ModLimits[]): Promise<void> {
    const making: Promise<unknown>[] = [];
    for (const memoryLimit of limits.map(memoryLimitOf)) {
      making.push(
        makeBlankIsolateAsync(this.#engine, memoryLimit).then((blank) => this.#spares.push({ memoryLimit, blank })),
      );
      // Those that are under way need this thread between their steps.
      await nextTurn();
    }
    await Promise.all(making);
  }

  take(memoryLimit: number): BlankIsolate | undefined {
    const index = this.#spares.findLastIndex((spare) => spare.memoryLimit === memoryLimit);
    return index < 0 ? undefined : this.#spares.splice(index, 1)[0]?.blank;
  }
}
