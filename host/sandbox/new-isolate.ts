import { setFlagsFromString } from "node:v8";
import type IsolatedVm from "isolated-vm";
import { PAGE_BYTES } from "../../sdk/abi.ts";
import type { ModLimits } from "../content/config.ts";
import type { BlankIsolate, Engine } from "./context.ts";
import { RowPages } from "./row-pages.ts";

/**
 * An isolate that optimises its code on its own thread. When V8 has done that in the background, it asks the isolate to
 * install the result, and forgets the request if the isolate is between two calls, as a mod's nearly always is. Hot code
 * would then stay up to ten times slower for good. V8 reads the flag when an isolate is made, so the host's is unaffected.
 */
export function newIsolate(ivm: typeof IsolatedVm, memoryLimit: number): IsolatedVm.Isolate {
  // The flag stays set: a code cache that another thread is reading is refused if the flags differ from its own.
  setFlagsFromString("--no-concurrent-recompilation");
  // Otherwise the host's young-generation size would replace the one that V8 derives from `memoryLimit`.
  setFlagsFromString("--max-semi-space-size=0");
  // V8 starts to profile and compile a function at its 8th call, which a mod's start would pay for and never gain from.
  setFlagsFromString("--invocation-count-for-feedback-allocation=64");
  return new ivm.Isolate({ memoryLimit });
}

export const GUEST_FILENAME = "modyard/sdk";

export function makeBlankIsolate(engine: Engine, memoryLimit: number): BlankIsolate {
  const isolate = newIsolate(engine.ivm, memoryLimit);
  const context = isolate.createContextSync();
  const cached = engine.guestCache ? { cachedData: engine.guestCache } : { produceCachedData: true };
  const guest = isolate.compileScriptSync(engine.guest, { filename: GUEST_FILENAME, ...cached });
  engine.guestCache ??= cacheOf(guest);
  guest.runSync(context, { release: true });
  return { isolate, context };
}

/** In MB. Shared rows count toward an isolate's limit, so they are added to the mod's heap limit. */
export function memoryLimitOf({ heapMb, entities }: ModLimits): number {
  return heapMb + Math.ceil((RowPages.pagesFor(entities) * PAGE_BYTES) / 2 ** 20);
}

export function cacheOf(script: IsolatedVm.Script): Engine["guestCache"] {
  return (script as { cachedData?: Engine["guestCache"] }).cachedData;
}
