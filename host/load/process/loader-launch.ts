import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { succeeds } from "../../runtime/attempt.ts";
import { cacheFolder, compileCacheFolder } from "../../runtime/cache-folder.ts";
import { findLayers, type Layers } from "../../runtime/confine/layers.ts";
import { dependenciesOf, filesOfIsolatedVm, PRODUCT_FILES } from "../../runtime/confine/package-files.ts";
import type { Launch } from "../../runtime/confine/spawn-confined.ts";
import { packageRoot } from "../../runtime/package-paths.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import type { JobNeeds } from "./job-needs.ts";

/** Mods' code runs in the loader, so of the host's environment it gets only what leads to folders and programs. */
const INHERITED =
  /^(PATH|HOME|USERPROFILE|LOCALAPPDATA|SYSTEMROOT|TMPDIR|TE?MP|XDG_CACHE_HOME|MODYARD_(NODE|CACHE\w*)|ESBUILD_BINARY_PATH|(DY)?LD_LIBRARY_PATH)$/i;

/** esbuild's heap is small, so Go would collect it very often. Near the limit it still does. */
const ESBUILD_GC = { GOGC: "400", GOMEMLIMIT: "1GiB" };

/** How the loader's process is confined for a job. docs/confinement.md gives the guarantees. */
export function loaderLaunch(
  { node, isolatedVm }: Runtime,
  job: JobNeeds | null,
  memoryMb: number,
  layers: Layers | null = findLayers(),
): Launch {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const compiled = compileCacheFolder();
  // TypeScript's compiler is in Go too, and must stay within its own limit on memory.
  const gc = job?.tools.includes("tsc") ? {} : ESBUILD_GC;
  // The time zone and the locale would leak into isolates.
  const env = { ...Object.fromEntries(inherited), TZ: "UTC", LC_ALL: "C.UTF-8", NODE_COMPILE_CACHE: compiled, ...gc };
  const flags = ["--no-node-snapshot", `--max-old-space-size=${memoryMb}`];
  if (!layers || !job) return { node, flags, env, confinement: null };

  // Its bundled scripts are kept apart from those of loaders that are not confined. Only Landlock can keep its writes to
  // that folder.
  const scripts = join(cacheFolder(), "scripts-confined");
  const makeFolder = () => mkdirSync(scripts, { recursive: true, mode: 0o700 });
  const caches = layers.landlock > 0 && job.tools.includes("esbuild") && succeeds(makeFolder);
  const packages = dependenciesOf(packageRoot, ["vitest"]);
  const libraries = process.env.LD_LIBRARY_PATH?.split(":").filter((path) => path.startsWith("/")) ?? [];
  return {
    node,
    flags,
    env: { ...env, MODYARD_SCRIPT_CACHE: scripts, MODYARD_ISOLATED_VM: isolatedVm },
    confinement: {
      ...layers,
      read: [...PRODUCT_FILES, compiled, ...packages, ...filesOfIsolatedVm(isolatedVm), ...libraries, ...job.read],
      list: job.list,
      write: caches ? [scripts] : [],
      run: job.tools.flatMap((tool) => programsOf(tool, packages)),
      supervises: job.tools.includes("tsc"),
    },
  };
}

/** Each tool is a native program, in a package for this system. */
export function programsOf(tool: JobNeeds["tools"][number], packages: readonly string[]): string[] {
  const system = `linux-${process.arch}`;
  const within = (name: string, path: string) =>
    packages.filter((folder) => folder.endsWith(name)).map((folder) => join(folder, path));
  if (tool === "tsc") return within(`/typescript-${system}`, "lib/tsc");
  const chosen = process.env.ESBUILD_BINARY_PATH;
  return [...within(`/${system}`, "bin/esbuild"), ...(chosen ? [chosen] : [])];
}
