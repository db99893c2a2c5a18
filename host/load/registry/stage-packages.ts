import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NODE_MODULES } from "../../content/names.ts";
import { LOCK_FILE } from "../../content/pending-change.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { filesToInstall } from "../sharing/carry-packages.ts";
import { contentError } from "../sharing/errors.ts";
import type { ArchivedMod } from "../sharing/open-archive.ts";
import { checkSharedFiles, isShared } from "../sharing/shared-paths.ts";
import type { WorkshopChange } from "../sharing/workshop-change.ts";
import { unknownPackage } from "./explain-collisions.ts";
import { SHA_512 } from "./lock-file.ts";
import { loadNpm } from "./npm-libraries.ts";
import type { FetchedPackage } from "./open-packages.ts";
import { packageNameOf } from "./package-metadata.ts";
import type { Published } from "./packument.ts";
import { TELL_AUTHOR } from "./read-tarball.ts";
import type { RegistryClient } from "./registry-client.ts";
import { notReplaced, type WorkshopState } from "./workshop-state.ts";
import { hashOf } from "./write-package.ts";

export interface WantedPackage {
  readonly id: string;
  readonly version: string;
  readonly integrity: string;
  /** If this is null, the registry is asked only when the package is not in the cache. */
  readonly source: Published | null;
}

export interface StagedPackage extends FetchedPackage {
  /** Always a SHA-512. */
  readonly integrity: string;
}

export interface ProgressOptions {
  /** Counts packages. */
  onProgress?(progress: { readonly done: number; readonly total: number }): void;
}

/** Fetches packages, has the loader check them, and adds their mods to a change. Gives them by mod id. */
export async function stagePackages(
  client: RegistryClient,
  { change, state }: { readonly change: WorkshopChange; readonly state: WorkshopState },
  wanted: readonly WantedPackage[],
  { onProgress }: ProgressOptions,
): Promise<Map<string, StagedPackage>> {
  // A folder that has lost its manifest is no mod, but is still the user's.
  const originOf = (id: string) => state.mods.get(id)?.origin ?? (change.has(id) ? "edited" : "added");
  const taken = wanted.filter(({ id }) => originOf(id) !== "added");
  if (taken.length > 0) throw contentError(state.root, ...taken.map(({ id }) => notReplaced(id, state)));

  const folder = join(change.folder, "packages");
  mkdirSync(folder);
  let done = 0;
  if (wanted.length > 0) onProgress?.({ done, total: wanted.length });
  let hasFailed = false;
  const packages = await Promise.all(
    wanted.map(async (each, index): Promise<StagedPackage> => {
      const { id, version } = each;
      const { bytes, source } = await fetchPackage(client, each, state);
      const file = join(folder, `${index}.tgz`);
      if (!hasFailed) {
        writeFileSync(file, bytes);
        onProgress?.({ done: ++done, total: wanted.length });
      }
      const shownAs = `${packageNameOf(id)}@${version}`;
      return { file, shownAs, claims: source ?? { id, version }, integrity: hashOf(bytes, "sha512") };
    }),
  ).catch((error) => {
    hasFailed = true;
    throw error;
  });

  for (const left = [...packages]; left.length > 0; ) {
    const answer = await runLoader("openPackages", { folder, packages: left });
    if (!("mods" in answer)) {
      // The cache gives a package by its hash alone, so a lock file with a wrong version or hash can lead to another.
      const locked = left.filter(({ claims, integrity }) => state.lock.get(claims.id)?.integrity === integrity);
      throw new ContentError(
        answer.diagnostics.map((each) => {
          const id = locked.find(({ shownAs }) => each.file.startsWith(shownAs))?.claims.id;
          return id && each.code === "false-metadata" ? { ...each, hint: mendLock(id) } : each;
        }),
      );
    }
    for (const [index, { shownAs, claims, integrity }] of left.splice(0, answer.mods.length || 1).entries()) {
      const mod = checkOpened(shownAs, claims.id, answer.mods[index]);
      change.add(mod.id, await filesToInstall(shownAs, mod), integrity);
    }
  }
  return new Map(packages.map((each) => [each.claims.id, each]));
}

/** From the bundled workshop, from npm's cache, which is searched by hash and checks what it gives, or else from the registry. */
async function fetchPackage(
  client: RegistryClient,
  wanted: WantedPackage,
  { root, lock }: WorkshopState,
): Promise<{ bytes: Uint8Array; source: Published | null }> {
  const { id, version, integrity } = wanted;
  if (client.bundled.has(id)) {
    const bundled = await client.bundled.packageOf(id);
    if (bundled.source.integrity === integrity) return bundled;
    const message = `${LOCK_FILE} names the ${id} ${version} that came with another release of Modyard`;
    const hint = `use that release, or run "modyard update ${id}" to take the one in this release`;
    throw contentError(root, { code: "wrong-integrity", message, hint });
  }
  const [{ cacache }, { cache }] = [loadNpm(), client.settings.flat];
  const cached = SHA_512.test(integrity) && (await cacache.get.byDigest(cache, integrity).catch(() => null));
  if (cached) return { bytes: cached, source: wanted.source };

  const source = wanted.source ?? (await findPublished(client, id, version));
  const bytes = await client.tarball(source);
  if (hashOf(bytes, integrity.slice(0, integrity.indexOf("-"))) !== integrity) {
    const isLocked = lock.get(id)?.integrity === integrity;
    const message = `the package of ${id} ${version} does not have the hash that ${isLocked ? LOCK_FILE : "its metadata"} gives`;
    const hint = isLocked
      ? `${mendLock(id)}. If the file is right, this is another registry or the package was replaced: do not add it`
      : TELL_AUTHOR;
    throw new ContentError([client.diagnose(id, { code: "wrong-integrity", message, hint })]);
  }
  // A damaged copy must go first, since the cache never overwrites. A cache that cannot be written only costs a download.
  await cacache.rm
    .content(cache, integrity)
    .then(() => cacache.put(cache, `modyard:${integrity}`, bytes))
    .catch(() => {});
  return { bytes, source };
}

function mendLock(id: string): string {
  return `${LOCK_FILE} may have been edited or badly merged: restore it, or delete its [mods."${id}"] table and run "modyard add ${id}"`;
}

async function findPublished(client: RegistryClient, id: string, version: string): Promise<Published> {
  const packument = await client.packument(id);
  const source = packument?.versions.find((each) => each.version === version);
  if (source) return source;
  const message = `the registry does not have ${id} ${version}, which ${LOCK_FILE} names`;
  const gone = { code: "no-version", message, hint: `run "modyard update ${id}" to take a version that it has` };
  throw new ContentError([client.diagnose(id, packument?.versions.length ? gone : unknownPackage(id, packument))]);
}

/** The loader's paths are checked again, since a package may have taken the loader over. */
function checkOpened(shownAs: string, id: string, mod: ArchivedMod | undefined): ArchivedMod {
  const isOwn = (path: string) => path.split("/").every(isShared);
  const isCarried = (path: string) => path.startsWith(`${NODE_MODULES}/`) && !path.split(/[/\\]/).includes("..");
  if (mod?.id !== id || ![...mod.files.keys()].every(isOwn) || ![...mod.packages.keys()].every(isCarried)) {
    const message = "the loader gave files that do not belong in this mod";
    throw contentError(shownAs, { code: "loader-crash", message, hint: TELL_AUTHOR });
  }
  const folder = id.replace(":", "/");
  const faults = checkSharedFiles(
    [...mod.files].map(([path, { length }]) => ({ path: `${folder}/${path}`, size: length })),
  );
  if (faults.length > 0) throw contentError(shownAs, ...faults);
  return mod;
}
