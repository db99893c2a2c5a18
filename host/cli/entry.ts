import { resolveRuntime } from "../runtime/resolve-runtime.ts";
import { spawnEarly } from "../server/runner/spawn-simulation.ts";

// A host waits longest for its simulation, so that process starts before the commands' code is loaded.
const discard = process.argv[2] === "host" ? spawnEarly(await resolveRuntime()) : undefined;
await import("./main.ts").finally(discard);
