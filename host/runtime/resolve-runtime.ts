import { createRequire } from "node:module";
import { dirname } from "node:path";

/** What Modyard's child processes run on. */
export interface Runtime {
  /** The path of a Node executable that isolated-vm has a prebuild for. */
  readonly node: string;
  /** The folder of the isolated-vm package. */
  readonly isolatedVm: string;
}

export async function resolveRuntime(): Promise<Runtime> {
  return { node: process.execPath, isolatedVm: dirname(createRequire(import.meta.url).resolve("isolated-vm")) };
}
