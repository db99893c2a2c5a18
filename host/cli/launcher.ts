// What the `modyard` command starts, on whichever Node the user has.
import { handOver } from "../runtime/hand-over.ts";
import { distFile } from "../runtime/package-paths.ts";
import { resolveRuntime } from "../runtime/resolve-runtime.ts";

const runtime = await resolveRuntime().catch((error: Error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
if (runtime) await handOver(runtime.node, distFile("cli.js"));
