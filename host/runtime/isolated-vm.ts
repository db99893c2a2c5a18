import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { attempt } from "./attempt.ts";
import { cachedInstall } from "./cached-install.ts";
import { npmInstall } from "./package-managers.ts";

/** The oldest that may run a mod, and the one that is fetched. See GHSA-864f-rcv7-6rh4, a sandbox escape. */
const VERSION = "7.0.2";

/**
 * The folder of an isolated-vm that is safe to use. On a Node below 24 npm skips it, as an optional dependency, and
 * the name may then resolve to an old one that another package brought; in both cases it comes from the cache.
 */
export async function resolveIsolatedVm(): Promise<string> {
  // A confined process is told the folder, since it may not look through the cache.
  const { resolve } = createRequire(import.meta.url);
  const installed = process.env.MODYARD_ISOLATED_VM ?? attempt(() => dirname(resolve("isolated-vm/package.json")));
  if (installed && isSafe(installed)) return installed;
  return cachedInstall(`isolated-vm-${VERSION}`, isSafe, async (folder) => {
    process.stderr.write(`modyard: fetching isolated-vm ${VERSION} from npm into ${dirname(folder)}\n`);
    return npmInstall("isolated-vm", VERSION, folder).catch((error: Error) => {
      throw new Error(
        `Modyard could not fetch isolated-vm, the sandbox that mods run in: ${error.message}\n` +
          "Check the network and try again, or install Node 24 (https://nodejs.org/en/download) and then Modyard " +
          "again, which brings isolated-vm with it.",
      );
    });
  });
}

/** Whether the isolated-vm in `folder` ships a binary for this platform and the given Node ABI. */
export function hasPrebuild(folder: string, abi: string): boolean {
  const files = attempt(() => readdirSync(join(folder, "prebuilds", `${process.platform}-${process.arch}`))) ?? [];
  return files.some((file) => file.includes(`.abi${abi}.`));
}

function isSafe(folder: string): boolean {
  const version = String(attempt(() => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).version));
  // Compared by hand, because this runs at every process start and semver is slow to load.
  return /^\d+\.\d+\.\d+$/.test(version) && compareVersions(version, VERSION) >= 0;
}

function compareVersions(a: string, b: string): number {
  const others = b.split(".");
  const differences = a.split(".").map((part, index) => Number(part) - Number(others[index]));
  return differences.find((difference) => difference !== 0) ?? 0;
}
