import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { findLayers, type Layers } from "../../runtime/confine/layers.ts";
import { PRODUCT_FILES } from "../../runtime/confine/package-files.ts";
import type { Launch } from "../../runtime/confine/spawn-confined.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";

/** By default glibc raises these as large blocks are freed, until each thread keeps up to 64 MB unused. */
const MALLOC_LIMITS = { MALLOC_MMAP_THRESHOLD_: String(2 ** 20), MALLOC_TRIM_THRESHOLD_: String(2 ** 21) };

/** The flags and confinement of the simulation's process. docs/confinement.md says what they protect against. */
export function simulationLaunch({ node, isolatedVm }: Runtime, layers: Layers | null = findLayers()): Launch {
  // Every package that the simulation uses is bundled, except isolated-vm.
  const readable = new Set([
    ...PRODUCT_FILES,
    isolatedVm,
    realpathSync(isolatedVm),
    ...placesOf("node-gyp-build", realpathSync(isolatedVm)),
    // node-gyp-build looks for it, to choose between glibc and musl.
    "/etc/alpine-release",
  ]);
  return {
    node,
    confinement: layers && { ...layers, read: [...readable] },
    flags: [
      "--no-node-snapshot",
      // Also set in sandbox/new-isolate.ts, but V8 reads this flag all the time.
      "--no-concurrent-sparkplug",
      // A burst of spawns would grow the young generation to 128 MB, and it stays that size. See sandbox/new-isolate.ts.
      "--max-semi-space-size=8",
      // The only WebAssembly is Rapier's, and most of it is never called.
      "--wasm-lazy-validation",
      "--permission",
      ...[...readable].map((path) => `--allow-fs-read=${path}`),
      "--allow-addons",
      // runtime/process-guard.ts needs a worker thread.
      "--allow-worker",
      "--disable-warning=SecurityWarning",
      // node:sqlite writes files whatever the permissions say.
      "--no-experimental-sqlite",
      "--disable-sigusr1",
      "--disable-proto=delete",
      "--disallow-code-generation-from-strings",
    ],
    // Nothing of the host's environment gets in. The time zone and the locale would leak into isolates.
    env: { TZ: "UTC", LC_ALL: "C.UTF-8", ...MALLOC_LIMITS },
  };
}

/** The path at which Node finds a package from this folder, and its real path, since pnpm uses links. */
function placesOf(name: string, folder: string): string[] {
  const searched = createRequire(join(folder, "index.js")).resolve.paths(name) ?? [];
  const found = searched.map((modules) => join(modules, name)).find((path) => existsSync(path));
  return found === undefined ? [] : [found, realpathSync(found)];
}
