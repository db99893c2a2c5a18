// `npm run bench`: test/bench, on a Node that can make isolates.
import { join } from "node:path";
import { packageRoot } from "../host/runtime/package-paths.ts";
import { relaunch } from "../host/runtime/relaunch.ts";
import { resolveRuntime } from "../host/runtime/resolve-runtime.ts";
import { build } from "./build.ts";

await build();
const { node } = await resolveRuntime();
await relaunch(node, join(packageRoot, "test/bench/suite/main.ts"));
