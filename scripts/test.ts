// `npm test`: vitest, on a Node that can make isolates.
import { join } from "node:path";
import { relaunch } from "../host/runtime/relaunch.ts";
import { resolveRuntime } from "../host/runtime/resolve-runtime.ts";
import { build } from "./build.ts";
import { addIsolatedVm, nodeModules } from "./dev-tools.ts";

await Promise.all([build(), addIsolatedVm()]);
const { node } = await resolveRuntime();
// Whoever names test files means those, quick or slow.
if (!process.argv.slice(2).some((word) => /^--project|^[^-]/.test(word))) process.argv.push("--project=quick");
if (!process.argv.includes("--watch")) process.argv.push("--run");
await relaunch(node, join(nodeModules, "vitest", "vitest.mjs"));
