import { ContentError } from "../content-error.ts";
import type { Packument } from "./packument.ts";
import type { RegistryClient } from "./registry-client.ts";
import { REGISTRY_LIMITS } from "./registry-limits.ts";

/** By mod id. Null where the registry has no such package. */
export type Packuments = ReadonlyMap<string, Packument | null>;

/**
 * The metadata of these mods, and of all that any of their versions needs, apart from `skipped`. `denied` has the error
 * for each need that the user may not read, which matters only if a version with that need is chosen.
 */
export async function fetchPackuments(
  client: RegistryClient,
  ids: Iterable<string>,
  skipped: { has(id: string): boolean },
): Promise<{ packuments: Packuments; denied: ReadonlyMap<string, ContentError> }> {
  const denied = new Map<string, ContentError>();
  const packuments = new Map<string, Packument | null>();

  async function visit(id: string): Promise<void> {
    if (packuments.has(id)) return;
    if (packuments.set(id, null).size > REGISTRY_LIMITS.mods) {
      const message = `these mods and their needs come to more than the limit of ${REGISTRY_LIMITS.mods} mods`;
      throw new ContentError([client.diagnose(id, { code: "too-many-versions", message, hint: "add fewer mods" })]);
    }
    const packument = await client.packument(id);
    packuments.set(id, packument);
    const needs = new Set(packument?.versions.flatMap(({ needs }) => Object.keys(needs)));
    await Promise.all([...needs].filter((need) => !skipped.has(need)).map(visitNeed));
  }

  function visitNeed(id: string): Promise<void> {
    return visit(id).catch((error) => {
      if (!(error instanceof ContentError && error.diagnostics[0]?.code === "registry-denied")) throw error;
      denied.set(id, error);
    });
  }

  await Promise.all([...ids].map(visit));
  return { packuments, denied };
}
