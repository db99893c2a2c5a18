import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { GRANT_NAMES } from "../../../sdk/rules.ts";
import { LONGEST_RANGE } from "../../content/manifest/versions.ts";
import { isModId } from "../../content/names.ts";

/** Marks a package as a mod, for searches. */
export const KEYWORD = "modyard-mod";
export const PACKAGE_FORMAT = 1;

const range = z.string().max(LONGEST_RANGE);
const ranges = z.record(z.string().refine(isModId), range);
const ask = z.object({
  grant: z.enum(GRANT_NAMES),
  reason: z.string(),
  mods: z.array(z.string()).readonly().exactOptional(),
  services: z.array(z.string()).readonly().exactOptional(),
});

/** The `modyard` field of a package.json: what `add` must know of a mod before it fetches it. */
export const modMetadata = z.object({
  format: z.literal(PACKAGE_FORMAT),
  id: z.string(),
  needs: ranges,
  wants: ranges,
  conflicts: ranges,
  sdk: range,
  asks: z.array(ask),
});

export type ModMetadata = z.infer<typeof modMetadata>;
export type Asks = ModMetadata["asks"];

/** What a mod.toml says, or what a package.json or a registry claims that it says. */
export interface ModFacts extends ModMetadata {
  /** Null if the manifest has no valid one. */
  readonly version: string | null;
}

export function packageNameOf(id: string): string {
  return `@${id.replace(":", "/modyard-")}`;
}

export function modIdOf(packageName: string): string | undefined {
  const id = /^@([^/]+)\/modyard-(.+)$/.exec(packageName)?.slice(1).join(":");
  return id !== undefined && isModId(id) ? id : undefined;
}

/** The keys that `claimed` has with another value than `real`. */
export function falseClaims(claimed: Partial<ModFacts>, real: ModFacts): string[] {
  const keys = ["id", "version", "needs", "wants", "conflicts", "sdk", "asks"] as const;
  return keys.filter((key) => key in claimed && !isDeepStrictEqual(claimed[key], real[key]));
}

/** The asks that would give more authority than the earlier ones. Another reason makes no ask a new one. */
export function newAsks(earlier: Asks, asks: Asks): Asks {
  return asks.filter(({ grant, mods = [], services = [] }) => {
    const old = earlier.find((each) => each.grant === grant);
    const had = [...(old?.mods ?? []), ...(old?.services ?? [])];
    return !old || !(had.includes("*") || [...mods, ...services].every((name) => had.includes(name)));
  });
}
