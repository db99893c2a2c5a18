import rcompare from "semver/functions/rcompare.js";
import { isInRange } from "../../content/manifest/versions.ts";
import { LOCK_FILE } from "../../content/pending-change.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { groupBy } from "../../formats/multimap.ts";
import { quote } from "../../formats/wording.ts";
import { readSdkVersion } from "../../runtime/package-paths.ts";
import { packageNameOf } from "./package-metadata.ts";
import type { Packument } from "./packument.ts";
import type { Demand } from "./resolve-versions.ts";
import { MOVE_IT_OUT, type PresentMod } from "./workshop-state.ts";

/** To the resolver, the SDK is a fixed mod that every other needs. No mod can have this id. */
export const SDK = "the SDK";

const MOST_VERSIONS = 5;
const MOST_ASKERS = 12;

/** Says which ranges of one mod collide, and who asked for each. */
export function explainCollision(
  id: string,
  demands: readonly Demand[],
  present: PresentMod | undefined,
  packument: Packument | null | undefined,
  isBundled: boolean,
  adding: ReadonlyMap<string, string | undefined>,
): Fault {
  const asked = describeDemands(demands);
  const noVersion = (message: string, hint: string) => ({ code: "no-version", message: `${message}: ${asked}`, hint });
  if (id === SDK)
    return noVersion(
      `this is the SDK ${readSdkVersion()}, which does not fit`,
      "use a release of Modyard in that range",
    );
  if (present && present.origin !== "added") {
    const why = present.edit ? `has local edits, first in ${quote(present.edit)}` : "did not come from a registry";
    const hint = demands.every(({ by }) => typeof by === "string")
      ? MOVE_IT_OUT
      : `uninstall ${id}, put another version of it in the workshop yourself, or do without the other mod`;
    return noVersion(`${id} ${present.version} does not fit, and is not replaced because it ${why}`, hint);
  }
  const versions = new Set([...(packument?.versions ?? []), present].flatMap((each) => each?.version ?? []));
  if (versions.size === 0) {
    const fault = unknownPackage(id, packument);
    return { ...fault, message: `${fault.message}: ${asked}` };
  }
  if (isBundled) {
    const message = `${id} ${listVersions(versions)} does not fit, and is not looked for on a registry because it comes with Modyard`;
    return noVersion(message, "use a release of Modyard that has it in that range, or do without the other mod");
  }
  const range = rangeWithoutLock(versions, demands);
  const mods = [[id, range], ...[...adding].filter(([other]) => other !== id)]
    .map(([mod, typed]) => (typed ? `${mod}@${typed}` : `${mod}`))
    .map((word) => (/^[\w:@.-]+$/.test(word) ? word : `"${word}"`));
  const remedy = range
    ? `to change the range in ${LOCK_FILE}, run: modyard add ${mods.join(" ")}`
    : "add these mods with other ranges, or do without one of them";
  return noVersion(`no version of ${id} fits`, `its versions are ${listVersions(versions)}; ${remedy}`);
}

/** If only the lock file's range is in the way: one such as "2" or "0.1", with a version that suits every other asker. */
function rangeWithoutLock(versions: ReadonlySet<string>, demands: readonly Demand[]): string | undefined {
  const others = demands.filter(({ by }) => by !== "lock");
  if (others.length === 0 || others.length === demands.length) return undefined;
  // A mod may have asked in several of its versions, and one of those is enough.
  const askers = [...groupBy(others, ({ by }) => (typeof by === "string" ? by : by.id)).values()];
  const fits = (version: string) =>
    askers.every((asks) => asks.some(({ kind, range }) => isInRange(version, range) !== (kind === "conflicts")));
  return [...versions]
    .sort(rcompare)
    .find(fits)
    ?.replace(/^(0\.\d+|[1-9]\d*)\.[\d.]+$/, "$1");
}

export function unknownPackage(id: string, packument: Packument | null | undefined): Fault {
  const name = packageNameOf(id);
  const [message, hint] = packument
    ? [`the package ${name} has no version of ${id} that this Modyard can read`, "if it is a mod, upgrade Modyard"]
    : [
        `the registry has no ${id} (the package ${name})`,
        'check the id with "modyard search"; for a private mod, run "npm login"',
      ];
  return { code: "unknown-package", message, hint };
}

function describeDemands(demands: readonly Demand[]): string {
  const groups = groupBy(demands, ({ kind, range, by }) => `${kind} ${typeof by === "string" ? by : by.id} ${range}`);
  const all = [...groups.values()].map((group) => {
    const { kind, range, by } = group[0] as Demand;
    const versions = range === "*" ? "any version" : range;
    if (typeof by === "string") return `${by === "user" ? "you asked for" : `${LOCK_FILE} asks for`} ${versions}`;
    const askers = listVersions(group.flatMap(({ by }) => (typeof by === "string" ? [] : (by.version ?? []))));
    return `${`${by.id} ${askers}`.trim()} ${kind === "conflicts" ? "conflicts with" : "needs"} ${versions}`;
  });
  return [
    ...all.slice(0, MOST_ASKERS),
    ...(all.length > MOST_ASKERS ? [`and ${all.length - MOST_ASKERS} more`] : []),
  ].join("; ");
}

function listVersions(versions: Iterable<string>): string {
  const sorted = [...versions].sort(rcompare);
  const older = sorted.length > MOST_VERSIONS ? ` and ${sorted.length - MOST_VERSIONS} older` : "";
  return sorted.slice(0, MOST_VERSIONS).join(", ") + older;
}
