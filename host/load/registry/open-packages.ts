import { readFileSync } from "node:fs";
import * as z from "zod";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { Loader } from "../../content/loading/load-step.ts";
import type { JobRefusal } from "../../content/loading/request.ts";
import { readManifest } from "../../content/manifest/read-manifest.ts";
import { MANIFEST } from "../../content/names.ts";
import { decodeText } from "../../formats/decode-text.ts";
import { isError } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { megabytes, quoteAll } from "../../formats/wording.ts";
import { tryParseJson } from "../../runtime/attempt.ts";
import { ContentError } from "../content-error.ts";
import { TABLES } from "../features.ts";
import { contentError } from "../sharing/errors.ts";
import { type ArchivedMod, modsInArchive } from "../sharing/open-archive.ts";
import type { ZipEntry } from "../sharing/read-zip.ts";
import { SHARING_LIMITS } from "../sharing/sharing-limits.ts";
import { describeMod } from "./describe-mods.ts";
import { falseClaims, type ModFacts, modMetadata, packageNameOf } from "./package-metadata.ts";
import { readTarball, TELL_AUTHOR } from "./read-tarball.ts";

export interface FetchedPackage {
  readonly file: string;
  /** What diagnostics call it. */
  readonly shownAs: string;
  /** What the registry or the lock file says of it. */
  readonly claims: Pick<ModFacts, "id" | "version"> & Partial<ModFacts>;
}

export interface OpenRequest {
  /** Holds the packages. The loader can read no other folder of the user's. */
  readonly folder: string;
  readonly packages: readonly FetchedPackage[];
}

const packageJson = z.object({ name: z.string(), version: z.string(), modyard: modMetadata });

/** The loader's job that opens and checks packages, in order. It stops early when its answer is large, to bound memory. */
export function openPackages({ packages }: OpenRequest, { monitor }: Loader): { mods: ArchivedMod[] } | JobRefusal {
  const mods: ArchivedMod[] = [];
  let bytes = 0;
  try {
    for (const each of packages) {
      monitor.nowReading({ mod: null, file: each.shownAs });
      const mod = openPackage(each);
      mods.push(mod);
      for (const { length } of [...mod.files.values(), ...mod.packages.values()]) bytes += length;
      if (bytes > SHARING_LIMITS.inflatedBytes / 4) break;
    }
    return { mods };
  } catch (error) {
    if (error instanceof ContentError) return { diagnostics: error.diagnostics };
    throw error;
  }
}

function openPackage({ file, shownAs, claims }: FetchedPackage): ArchivedMod {
  const refuse = (message: string) => contentError(shownAs, { code: "false-metadata", message, hint: TELL_AUTHOR });
  const entries = readTarball(readFileSync(file));
  if (!Array.isArray(entries)) throw contentError(shownAs, entries);
  const mods = modsInArchive(shownAs, { entries, comment: "" }, undefined);
  const [mod] = mods;
  if (mod?.id !== claims.id || mods.length > 1) {
    const ids = mods.slice(0, 10).map(({ id }) => id);
    throw refuse(`the package of ${claims.id} holds ${quoteAll(ids, "and")}`);
  }
  const stated = readPackageJson(entries);
  if (stated?.name !== packageNameOf(mod.id)) throw refuse(`its package.json is not that of the mod ${mod.id}`);
  const real = readFacts(mod, `${shownAs}/${mod.id.replace(":", "/")}/${MANIFEST}`);
  const keys = new Set(
    [claims, { ...stated.modyard, version: stated.version }].flatMap((each) => falseClaims(each, real)),
  );
  if (keys.size > 0) throw refuse(`the ${MANIFEST} of ${mod.id} differs from its metadata in ${quoteAll(keys, "and")}`);
  return mod;
}

function readPackageJson(entries: readonly ZipEntry[]): z.infer<typeof packageJson> | undefined {
  const bytes = entries.find(({ name, size }) => name === "package.json" && size <= CONTENT_LIMITS.tomlBytes)?.read();
  return packageJson.safeParse(bytes instanceof Uint8Array && tryParseJson(new TextDecoder().decode(bytes))).data;
}

function readFacts({ id, files }: ArchivedMod, file: string): ModFacts {
  const [, bytes = new Uint8Array()] = [...files].find(([path]) => path.toLowerCase() === MANIFEST) ?? [];
  if (bytes.length > CONTENT_LIMITS.tomlBytes) {
    const message = `its ${MANIFEST} is over the limit of ${megabytes(CONTENT_LIMITS.tomlBytes)}`;
    throw contentError(file, { code: "archive-too-large", message, hint: TELL_AUTHOR });
  }
  const text = decodeText(file, bytes);
  if (typeof text !== "string") throw contentError(file, text);
  const manifest = readManifest(new SourceText(file, text), TABLES);
  const { diagnostics } = manifest.node.document;
  if (diagnostics.some(isError)) throw new ContentError(diagnostics);
  return describeMod(id, manifest);
}
