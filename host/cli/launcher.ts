// What the `modyard` command starts, on whichever Node the user has.

import { distFile } from "../runtime/package-paths.ts";
import { relaunch } from "../runtime/relaunch.ts";
import { resolveRuntime } from "../runtime/resolve-runtime.ts";

const runtime = await resolveRuntime().catch((error: Error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
if (runtime) await relaunch(runtime.node, distFile("cli.js"));
