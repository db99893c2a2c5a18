import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { resolveIsolatedVm } from "../host/runtime/isolated-vm.ts";
import { packageRoot } from "../host/runtime/package-paths.ts";

export const nodeModules: string = join(packageRoot, "node_modules");

/** Runs the checkout's TypeScript compiler, and tells whether it passed. */
export function runTsc(args: readonly string[], cwd: string = packageRoot): boolean {
  const tsc = join(nodeModules, "typescript", "bin", "tsc");
  return spawnSync(process.execPath, [tsc, ...args], { cwd, stdio: "inherit" }).status === 0;
}

/** Below Node 24 npm skips isolated-vm, whose name the compiler and the tests must still resolve. */
export async function addIsolatedVm(): Promise<void> {
  const target = join(nodeModules, "isolated-vm");
  if (existsSync(target)) return;
  const source = await resolveIsolatedVm();
  // A copy, because npm would record a link in package-lock.json.
  const draft = mkdtempSync(join(nodeModules, ".isolated-vm-"));
  try {
    cpSync(source, draft, { recursive: true, verbatimSymlinks: true });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(target)) throw error;
  }
}
