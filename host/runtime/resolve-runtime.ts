import { realpathSync } from "node:fs";
import { attempt } from "./attempt.ts";
import { fetchNode, probeNode } from "./fetch-node.ts";
import { hasPrebuild, resolveIsolatedVm } from "./isolated-vm.ts";

/** What Modyard's child processes run on. */
export interface Runtime {
  /** The path of a Node executable that isolated-vm has a prebuild for. */
  readonly node: string;
  /** The folder of the isolated-vm package. */
  readonly isolatedVm: string;
}

const NODE_24_ABI = "137";

/**
 * Finds a Node and an isolated-vm that work together: `MODYARD_NODE`, else this Node, else a Node 24 in the cache.
 * What is missing is fetched once, with a line on stderr. After that a call costs a few file look-ups.
 */
export async function resolveRuntime(): Promise<Runtime> {
  const isolatedVm = await resolveIsolatedVm();
  return { node: await resolveNode(isolatedVm), isolatedVm };
}

async function resolveNode(isolatedVm: string): Promise<string> {
  const chosen = process.env.MODYARD_NODE;
  // Bun, Deno and Electron report a Node's ABI without being one.
  const isNode = !["bun", "deno", "electron"].some((name) => name in process.versions);
  const fits = isNode && hasPrebuild(isolatedVm, process.versions.modules);
  const isThisNode = !chosen || attempt(() => realpathSync(chosen) === realpathSync(process.execPath));
  if (fits && isThisNode) return process.execPath;
  if (chosen) {
    return probeNode(chosen, isolatedVm).catch((error: Error) => {
      throw new Error(
        `MODYARD_NODE is "${chosen}", which cannot run mods: ${error.message}\n` +
          "Set it to a Node 24 or 26, or unset it to let Modyard find one.",
      );
    });
  }
  if (hasPrebuild(isolatedVm, NODE_24_ABI)) return fetchNode(isolatedVm);
  // Where isolated-vm ships no prebuilds, npm may have compiled it for this Node.
  return probeNode(process.execPath, isolatedVm).catch(() => {
    throw new Error(
      `isolated-vm, the sandbox that mods run in, has no prebuild for ${process.platform}-${process.arch}.\n` +
        "Install Node 24 (https://nodejs.org/en/download), Python and a C++ compiler, then install Modyard again " +
        "with isolated-vm's install script allowed, so that npm compiles it.",
    );
  });
}
