import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { succeeds } from "../../runtime/attempt.ts";
import { compileCacheFolder } from "../../runtime/cache-folder.ts";
import { findLayers } from "../../runtime/confine/layers.ts";
import { resolveRuntime } from "../../runtime/resolve-runtime.ts";
import { type LoaderOptions, LoaderProcess } from "./loader-process.ts";

/**
 * Fills the cache of compiled code, once for each build. A confined loader may only read that cache, because a mod that
 * escaped and wrote to it would take over every later process. So this loader is not confined, and reads no mod.
 */
export async function compileLoader(options: LoaderOptions): Promise<void> {
  if (!findLayers()) return;
  const runtime = await resolveRuntime();
  if (!markStarted(runtime.node, options.program)) return;
  const loader = new LoaderProcess(runtime, null, options);
  // A failure only costs later loaders the time to compile.
  await loader.attempt({ job: "compile", request: null, abandoned: new Map(), oneAtATime: false }).catch(() => {});
  await loader.close();
}

/** Records that this build is being compiled. Returns false if it already was, or if the cache cannot be written. */
function markStarted(node: string, program: string): boolean {
  return succeeds(() => {
    // Node keeps compiled code by its own version, the user and the file's path. The program names its chunks by hashes.
    const key = JSON.stringify([node, statSync(node).mtimeMs, process.getuid?.(), program]);
    const hash = createHash("sha256").update(key).update(readFileSync(program)).digest("hex");
    mkdirSync(compileCacheFolder(), { recursive: true });
    writeFileSync(join(compileCacheFolder(), `loader-${hash}`), "", { flag: "wx" });
  });
}
