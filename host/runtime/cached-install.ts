import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { attempt } from "./attempt.ts";
import { cacheFolder } from "./cache-folder.ts";
import { tryRemovePath } from "./remove-path.ts";

const READY = "ready";
const ABANDONED_MS = 24 * 60 * 60 * 1000;

/**
 * Gives the path of something installed in the cache, calling `install` to put it below an empty folder if need be.
 *
 * There is no lock to wait on or to go stale. Each attempt has a folder of its own, which counts only once its
 * `ready` file names the result, and which never moves, because a conda environment cannot.
 */
export async function cachedInstall(
  name: string,
  isUsable: (path: string) => boolean,
  install: (folder: string) => Promise<string>,
): Promise<string> {
  const home = join(cacheFolder(), "runtime", name);
  const findReady = () => listAttempts(home).flatMap(readResult).find(isUsable);
  const cached = findReady();
  if (cached) return cached;

  const copy = beginAttempt(home);
  let result: string | undefined;
  try {
    const installed = await install(copy);
    if (!isUsable(installed)) throw new Error(`What was fetched as ${name} is not that. Check npm's registry setting.`);
    const earlier = findReady();
    if (earlier) return earlier;
    writeFileSync(join(copy, `${READY}.tmp`), relative(copy, installed));
    renameSync(join(copy, `${READY}.tmp`), join(copy, READY));
    result = installed;
    return result;
  } catch (error) {
    const earlier = findReady();
    if (earlier) return earlier;
    throw error;
  } finally {
    if (!result) remove(copy);
  }
}

function beginAttempt(home: string): string {
  try {
    mkdirSync(home, { recursive: true });
    listAttempts(home).filter(isAbandoned).forEach(remove);
    return mkdtempSync(join(home, "copy-"));
  } catch (error) {
    throw new Error(
      `Modyard cannot write to its cache: ${(error as Error).message}\nSet MODYARD_CACHE to a folder that it can write to.`,
    );
  }
}

function listAttempts(home: string): string[] {
  return existsSync(home) ? readdirSync(home).map((name) => join(home, name)) : [];
}

function readResult(copy: string): string[] {
  const path = attempt(() => readFileSync(join(copy, READY), "utf8"));
  return path ? [join(copy, path)] : [];
}

function isAbandoned(copy: string): boolean {
  const stats = statSync(copy, { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs > ABANDONED_MS;
}

function remove(copy: string): void {
  tryRemovePath(copy, { maxRetries: 3 });
}
