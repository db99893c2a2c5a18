import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { distFile } from "../runtime/package-paths.ts";
import type { Engine } from "./context.ts";
import { cacheOf, GUEST_FILENAME, newIsolate } from "./new-isolate.ts";

/** The engine for a process that runs ticks. `isolatedVm` is the folder of the isolated-vm package. */
export function openTickingEngine(isolatedVm: string): Engine {
  const ivm: Engine["ivm"] = createRequire(import.meta.url)(isolatedVm);
  const guest = readFileSync(distFile("guest.js"), "utf8");
  return { ivm, guest, guestCache: compileWhole(ivm, guest) };
}

/** A code cache with every function in it. The usual one has only the top level, and each isolate compiles the rest. */
function compileWhole(ivm: Engine["ivm"], guest: string): Engine["guestCache"] {
  const isolate = newIsolate(ivm, 32);
  setFlagsFromString("--no-lazy");
  isolate.compileScriptSync(guest, { filename: GUEST_FILENAME });
  setFlagsFromString("--lazy");
  // A cache is good only under the flags that it was written with. The isolate still has the script from above.
  const cache = cacheOf(isolate.compileScriptSync(guest, { filename: GUEST_FILENAME, produceCachedData: true }));
  isolate.dispose();
  return cache;
}
