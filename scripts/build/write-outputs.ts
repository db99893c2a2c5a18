import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export interface Output {
  readonly path: string;
  readonly contents: Uint8Array;
  readonly mode?: number;
}

/**
 * Puts a build in `folder` while processes run from it: no file is ever missing or half written, and an entry never
 * names a chunk that is not there yet. Then removes the chunks of builds older than `keepOldMs`.
 */
export function writeOutputs(outputs: readonly Output[], folder: string, keepOldMs: number): void {
  const chunksFirst = outputs.toSorted((a, b) => Number(isChunk(b.path)) - Number(isChunk(a.path)));
  for (const { path, contents, mode } of chunksFirst) writeAtomically(path, contents, mode);

  const current = new Set(outputs.map(({ path }) => path));
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const path = join(folder, name);
    if (current.has(path) || !isChunk(path)) continue;
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && Math.abs(Date.now() - stats.mtimeMs) >= keepOldMs) rmSync(path, { force: true });
  }
}

export function writeAtomically(path: string, contents: Uint8Array | string, mode = 0o666): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  writeFileSync(draft, contents, { mode });
  renameSync(draft, path);
}

/** A chunk is named by esbuild's hash of its contents. */
function isChunk(path: string): boolean {
  return /-[A-Z0-9]{8}\.js$/.test(basename(path));
}
