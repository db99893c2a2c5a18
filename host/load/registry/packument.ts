import valid from "semver/functions/valid.js";
import * as z from "zod";
import { attempt } from "../../runtime/attempt.ts";
import { SHA_512 } from "./lock-file.ts";
import { type ModMetadata, modMetadata } from "./package-metadata.ts";
import { REGISTRY_LIMITS } from "./registry-limits.ts";

/** A version of a mod, as a registry describes it. */
export interface Published extends ModMetadata {
  readonly version: string;
  /** "sha512-…", or "sha1-…" from a registry that gives no better. */
  readonly integrity: string;
  readonly tarball: string;
  /** The author's message, if they have deprecated it. */
  readonly deprecated: string | undefined;
}

/** What a registry has of one mod. */
export interface Packument {
  /** Without those that are no mod of this id, or of a format that this release does not know. */
  readonly versions: readonly Published[];
  /** The version of each dist-tag, such as "latest". */
  readonly tags: ReadonlyMap<string, unknown>;
}

/** A package whose versions were all unpublished has neither key. */
const packument = z.object({
  versions: z.record(z.string(), z.unknown()).default({}),
  "dist-tags": z.record(z.string(), z.unknown()).default({}),
});

const published = z.object({
  version: z.string().refine((version) => valid(version) === version),
  modyard: z.unknown().refine(isWithinLimit).pipe(modMetadata),
  deprecated: z.string().optional().catch(undefined),
  dist: z.object({ tarball: z.string(), integrity: z.string().optional(), shasum: z.string().optional() }),
});

/** Reads a package's full metadata, or gives undefined if it is none. The abbreviated form lacks the `modyard` field. */
export function readPackument(id: string, json: unknown): Packument | undefined {
  const { data } = packument.safeParse(json);
  if (!data) return undefined;
  const versions = Object.entries(data.versions).flatMap(([key, value]): Published[] => {
    const each = published.safeParse(value).data;
    if (each?.version !== key || each.modyard.id !== id) return [];
    const { tarball, integrity: hashes = "", shasum = "" } = each.dist;
    const sha1 = /^[\da-f]{40}$/i.test(shasum) ? `sha1-${Buffer.from(shasum, "hex").toString("base64")}` : undefined;
    const integrity = hashes.split(/\s+/).find((hash) => SHA_512.test(hash)) ?? sha1;
    // An empty message takes a deprecation back.
    return integrity
      ? [{ ...each.modyard, version: key, integrity, tarball, deprecated: each.deprecated || undefined }]
      : [];
  });
  return { versions, tags: new Map(Object.entries(data["dist-tags"])) };
}

/** This is checked first, since zod keeps an issue for every bad item of a list. */
function isWithinLimit(metadata: unknown): boolean {
  return attempt(() => Buffer.byteLength(JSON.stringify(metadata)) <= REGISTRY_LIMITS.modMetadataBytes) ?? false;
}
