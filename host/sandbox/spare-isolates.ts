import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import type IsolatedVm from "isolated-vm";
import type { ModLimits } from "../content/config.ts";
import type { BlankIsolate, Engine } from "./context.ts";
import { GUEST_FILENAME, makeBlankIsolate, memoryLimitOf, newIsolate } from "./new-isolate.ts";

/** A helper costs about as much as the isolate of one mod. */
const ISOLATES_PER_HELPER = 8;
const MOST_HELPERS = 3;

/**
 * `makeBlankIsolate` in a loop, for a helper: an isolate that runs nothing else. isolated-vm can make an isolate only
 * on the calling thread, and a helper has a thread of its own.
 */
const HELPER = `
  const [ivm, guest, options, memoryLimits, taken] = [$0, $1, { filename: $2, cachedData: $3 }, $4, new Int32Array($5)];
  return (async () => {
    const made = [];
    for (let index; (index = Atomics.add(taken, 0, 1)) < memoryLimits.length; ) {
      const isolate = new ivm.Isolate({ memoryLimit: memoryLimits[index] });
      const [context, script] = await Promise.all([isolate.createContext(), isolate.compileScript(guest, options)]);
      await script.run(context, { release: true });
      made.push(memoryLimits[index], isolate, context);
    }
    return made;
  })();`;

/** Isolates that are made in parallel before a start. Making an isolate is most of the cost of starting a mod. */
export class SpareIsolates {
  readonly #engine: Engine;
  readonly #spares: { readonly memoryLimit: number; readonly blank: BlankIsolate }[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Resolves once there is one more isolate for each of these limits. */
  async prepare(limits: readonly ModLimits[]): Promise<void> {
    const memoryLimits = limits.map(memoryLimitOf);
    // How many of them the threads have begun.
    const taken = new Int32Array(new SharedArrayBuffer(4));
    const helpers = Math.min(MOST_HELPERS, availableParallelism() - 1, limits.length / ISOLATES_PER_HELPER);
    const helping = Array.from({ length: Math.floor(helpers) }, () => this.#help(memoryLimits, taken));
    await Promise.all([...helping, this.#make(memoryLimits, taken)]);
  }

  take(memoryLimit: number): BlankIsolate | undefined {
    const index = this.#spares.findLastIndex((spare) => spare.memoryLimit === memoryLimit);
    return index < 0 ? undefined : this.#spares.splice(index, 1)[0]?.blank;
  }

  async #make(memoryLimits: readonly number[], taken: Int32Array): Promise<void> {
    for (;;) {
      // This thread's other work goes first, while the helpers are busy.
      await nextTurn();
      const memoryLimit = memoryLimits[Atomics.add(taken, 0, 1)];
      if (memoryLimit === undefined) return;
      this.#spares.push({ memoryLimit, blank: makeBlankIsolate(this.#engine, memoryLimit) });
    }
  }

  async #help(memoryLimits: readonly number[], taken: Int32Array): Promise<void> {
    const { ivm, guest, guestCache } = this.#engine;
    const helper = newIsolate(ivm, 128);
    const copies = [memoryLimits, taken.buffer].map((value) => new ivm.ExternalCopy(value).copyInto({ release: true }));
    const made: IsolatedVm.Reference = await helper
      .createContextSync()
      .evalClosure(HELPER, [ivm, guest, GUEST_FILENAME, guestCache, ...copies], {
        result: { reference: true, promise: true },
      });
    for (let at = 0; made.getSync(at) !== undefined; at += 3) {
      const [memoryLimit, isolate, context] = [0, 1, 2].map((offset) => made.getSync(at + offset));
      this.#spares.push({ memoryLimit, blank: { isolate, context } });
    }
    helper.dispose();
  }
}
