import { lstatSync, mkdirSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { chooseWorkshop, findMods } from "../content/find-mods.ts";
import type { Loaded, LoadRequest } from "../content/loading/request.ts";
import { sha256 } from "../content/sha256.ts";
import { isError } from "../formats/diagnostic.ts";
import { attempt } from "../runtime/attempt.ts";
import { type CacheLimits, markUsed, pruneCache, replaceFile, TIMESTAMP_STEP_MS } from "../runtime/cache-files.ts";
import { cacheFolder } from "../runtime/cache-folder.ts";
import { dependenciesOf } from "../runtime/confine/package-files.ts";
import { distFile, packageRoot } from "../runtime/package-paths.ts";
import { decodeValue, encodingOf } from "../runtime/value-codec.ts";
import { ZOD_FILE } from "../sandbox/bundle/link-zod.ts";

/** docs/joining.md states these limits. */
const LIMITS: CacheLimits = { bytes: 256 * 2 ** 20, files: 100 };
/** Beyond these, looking at the mods' files and writing the result would cost much of what a hit saves. */
const MOST_IN_MODS: CacheLimits = { bytes: 32 * 2 ** 20, files: 5000 };
const HASH_LENGTH = 64;

/**
 * Returns the last result for this request if nothing that the loader reads has changed, and else calls `load`. An entry
 * is the fingerprint of those files, a checksum, and the result. No confined process can read or write one.
 */
export async function withLoadCache<Result extends Loaded>(
  request: LoadRequest,
  load: () => Promise<Result>,
): Promise<Result> {
  const place = attempt(() => placeOf(request));
  if (!place) return load();
  const { path, fingerprint } = place;
  const known = attempt(() => readEntry(path, fingerprint));
  if (known) return known as Result;
  const loaded = await load();
  // A busy machine may have caused an error. A password is not copied to another file.
  if (loaded.diagnostics.some(isError) || loaded.config.network.password !== null) return loaded;
  // The folder may be read-only or the disk full.
  attempt(() => {
    const value = encodingOf(loaded);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, Buffer.concat([Buffer.from(fingerprint + sha256(value)), value]));
    pruneCache(dirname(path), LIMITS, new Set([basename(path)]));
  });
  return loaded;
}

function readEntry(path: string, fingerprint: string): Loaded | undefined {
  const bytes = readFileSync(path);
  const value = bytes.subarray(2 * HASH_LENGTH);
  const head = bytes.toString("latin1", 0, 2 * HASH_LENGTH);
  if (!head.startsWith(fingerprint) || !head.endsWith(sha256(value))) return undefined;
  markUsed(path);
  return decodeValue(value) as Loaded;
}

/** Throws unless the fingerprint is sure to change with the files. It opens none of a mod's files. */
function placeOf(request: LoadRequest): { path: string; fingerprint: string } {
  const root = chooseWorkshop(request.workshop);
  const { folders, diagnostics } = findMods(root);
  const newest = Date.now() - TIMESTAMP_STEP_MS;
  const { MODYARD_NODE, ESBUILD_BINARY_PATH } = process.env;
  const seen: unknown[] = [process.version, MODYARD_NODE, ESBUILD_BINARY_PATH, root, [...folders], diagnostics];
  const total = { bytes: 0, files: 0 };

  function add(path: string, stats: Stats | undefined): void {
    if (stats && stats.ctimeMs > newest) throw new Error(`${path} could change again and keep its times`);
    seen.push(path, stats?.dev, stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs);
  }

  function addMod(folder: string): void {
    for (const name of readdirSync(folder).filter((name) => name !== ".git")) {
      const path = folder + sep + name;
      const stats = lstatSync(path);
      if (stats.isSymbolicLink()) throw new Error(`${path} may lead to files that are not looked at`);
      total.bytes += stats.size;
      if (++total.files > MOST_IN_MODS.files || total.bytes > MOST_IN_MODS.bytes) throw new Error("too many files");
      add(path, stats);
      if (stats.isDirectory()) addMod(path);
    }
  }

  for (const folder of [...folders.values(), ...(request.overlay?.values() ?? [])]) addMod(folder);
  const others = [
    typeof request.config === "string" ? resolve(request.config) : join(root, "server.toml"),
    join(root, "modyard.lock"),
    // The loader names each of its chunks by a hash of their contents, so loader.js changes with all of its code.
    ...["loader.js", "guest.js", "field-helpers.js", ZOD_FILE].map(distFile),
    ...[packageRoot, ...dependenciesOf(packageRoot, ["vitest"])].map((folder) => join(folder, "package.json")),
  ];
  for (const path of others) add(path, statSync(path, { throwIfNoEntry: false }));
  // Diagnostics show paths from the current folder.
  const name = sha256(encodingOf([packageRoot, process.cwd(), request]));
  return { path: join(cacheFolder(), "loads", name), fingerprint: sha256(JSON.stringify([name, seen])) };
}
