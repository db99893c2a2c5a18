import { setImmediate as nextTurn } from "node:timers/promises";
import type { ModLimits } from "../content/config.ts";
import type { BlankIsolate, Engine } from "./context.ts";
import { makeBlankIsolateAsync, memoryLimitOf } from "./new-isolate.ts";

/** Isolates that are made in parallel before a start. Making an isolate is most of the cost of starting a mod. */
export class SpareIsolates {
  readonly #engine: Engine;
  readonly #spares: { readonly memoryLimit: number; readonly blank: BlankIsolate }[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Resolves once there is one more isolate for each of these limits. */
  async prepare(limits: readonly ModLimits[]): Promise<void> {
    const making: Promise<unknown>[] = [];
    for (const memoryLimit of limits.map(memoryLimitOf)) {
      making.push(
        makeBlankIsolateAsync(this.#engine, memoryLimit).then((blank) => this.#spares.push({ memoryLimit, blank })),
      );
      // The isolates that are being made need this thread between their steps.
      await nextTurn();
    }
    await Promise.all(making);
  }

  take(memoryLimit: number): BlankIsolate | undefined {
    const index = this.#spares.findLastIndex((spare) => spare.memoryLimit === memoryLimit);
    return index < 0 ? undefined : this.#spares.splice(index, 1)[0]?.blank;
  }
}
