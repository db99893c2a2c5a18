// Node's modules are asked for at run time and never imported, so that a bundler for browsers meets none of them.
import type { Fault } from "../../formats/diagnostic.ts";
import { type FileStats, faultOfContents, faultOfStats, unreadable } from "../../formats/file-faults.ts";
import { fileNameOf, type LevelFiles, resolveBeside } from "../../formats/levels/level-files.ts";
import { LEVEL_LIMITS } from "../../formats/levels/level-limits.ts";

interface NodeModules {
  "node:fs/promises": {
    stat(path: string): Promise<FileStats>;
    readFile(path: string, options: { signal: AbortSignal | undefined }): Promise<Uint8Array>;
    readdir(path: string): Promise<string[]>;
  };
  "node:url": { fileURLToPath(url: string): string };
  "node:process": { cwd(): string };
}

/** Reads any file that the process may, by its absolute path. Undefined with no disk, as in a browser. */
export function diskFiles(): LevelFiles | undefined {
  const fs = nodeModule("node:fs/promises");
  if (!fs) return undefined;
  const probe = (path: string) =>
    orFault(path, async () => faultOfStats(fileNameOf(path), await fs.stat(path), LEVEL_LIMITS.fileBytes));
  const readBytes = async (path: string, signal?: AbortSignal) => {
    const bytes = await fs.readFile(path, { signal });
    return faultOfContents(fileNameOf(path), bytes) ?? bytes;
  };
  const read: LevelFiles["read"] = async (path, signal) =>
    (await probe(path)) ?? orFault(path, () => readBytes(path, signal));
  return {
    resolve: resolveBeside,
    probe,
    read,
    readImage: read,
    listBeside: (path) => orFault(path, async () => (await fs.readdir(resolveBeside(".", path))).sort()),
  };
}

export function currentFolder(): string | undefined {
  return nodeModule("node:process")?.cwd().replaceAll("\\", "/").replace(/\/$/, "");
}

export function pathOfFileUrl(url: URL): string | undefined {
  return nodeModule("node:url")?.fileURLToPath(url.href);
}

async function orFault<T>(path: string, act: () => Promise<T>): Promise<T | Fault> {
  // Node refuses such a path with an error that is not the file system's.
  if (path.includes("\0"))
    return unreadable(fileNameOf(path), Object.assign(new Error(), { syscall: "", code: "ENOENT" }));
  try {
    return await act();
  } catch (error) {
    return unreadable(fileNameOf(path), error);
  }
}

function nodeModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): unknown } };
  return process?.getBuiltinModule?.(name) as NodeModules[Name] | undefined;
}
