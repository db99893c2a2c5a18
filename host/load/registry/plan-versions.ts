import validRange from "semver/ranges/valid.js";
import { isInRange } from "../../content/manifest/versions.ts";
import { compareText } from "../../content/names.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { readSdkVersion } from "../../runtime/package-paths.ts";
import { ContentError } from "../content-error.ts";
import { contentError } from "../sharing/errors.ts";
import { explainCollision, SDK, unknownPackage } from "./explain-collisions.ts";
import { fetchPackuments, type Packuments } from "./fetch-packuments.ts";
import { type Asks, newAsks } from "./package-metadata.ts";
import type { Published } from "./packument.ts";
import { rankReleases } from "./rank-releases.ts";
import type { RegistryClient } from "./registry-client.ts";
import { type Demand, type Release, resolveVersions } from "./resolve-versions.ts";
import type { PresentMod, WorkshopState } from "./workshop-state.ts";

export interface Goal {
  /** The mods to add, each with its range or dist-tag, if one was typed. */
  readonly adding: ReadonlyMap<string, string | undefined>;
  /** The mods that should get their newest version. All others keep theirs if they can. */
  readonly updating: ReadonlySet<string>;
}

export interface Choice extends Release {
  readonly integrity: string;
  readonly asks: Asks;
  readonly deprecated: string | undefined;
  /** Where to get it. Null if it is in the workshop already. */
  readonly source: Published | null;
}

export interface Plan {
  /** By id, sorted. Mods that cannot be replaced are not among them. */
  readonly chosen: ReadonlyMap<string, Choice>;
  /** Locked mods that are no longer needed. */
  readonly removed: readonly string[];
  readonly packuments: Packuments;
}

const MOST_COLLISIONS = 10;

/** Works out which version of each added mod the workshop should have. It changes nothing. Rejects with a `ContentError`. */
export async function planVersions(client: RegistryClient, state: WorkshopState, goal: Goal): Promise<Plan> {
  const { root, lock, mods } = state;
  const { adding, updating } = goal;
  const fixed = new Map([...mods].filter(([, { origin }]) => origin !== "added"));
  const added = [...mods.values()].filter(({ id, origin }) => origin === "added" && lock.has(id));
  const needed = added.flatMap(({ needs }) => Object.keys(needs));
  // A registry is never told the name of a mod of the user's own.
  const asked = [...adding.keys(), ...lock.keys(), ...needed].filter((id) => mods.get(id)?.origin !== "own");
  const { packuments, denied } = await fetchPackuments(client, asked, fixed);

  const ranges = new Map([...adding].map(([id, typed]) => [id, typed && rangeOf(client, packuments, id, typed)]));
  const releases = new Map<string, Choice[]>();
  for (const [id, packument] of packuments) {
    const current = lock.get(id)?.version ?? mods.get(id)?.version ?? undefined;
    const preferences = { current, keepsCurrent: !updating.has(id), range: ranges.get(id) ?? lock.get(id)?.range };
    const choices = choicesOf(id, packument?.versions ?? [], state, updating.has(id) && client.bundled.has(id));
    releases.set(id, rankReleases(choices, { ...preferences, latest: packument?.tags.get("latest") }));
  }
  const resolution = resolveVersions({
    releases,
    fixed: new Map([
      [SDK, readSdkVersion()],
      ...[...fixed].map(([id, { version }]) => [id, version] as const),
      // These suit every range, so that a missing login is reported, and does not lead to an older version.
      ...[...denied.keys()].map((id) => [id, null] as const),
    ]),
    demands: [...demandsOfUser(ranges, state), ...demandsOfMods(adding, state)],
    rankOf: (id) => (adding.has(id) || updating.has(id) ? 0 : lock.has(id) ? 1 : 2),
  });

  if (resolution.kind === "gave-up") {
    const message = "these mods have too many combinations of versions to try them all";
    const hint = "narrow the search with exact versions, as in ada:kites@1.2.0";
    throw contentError(root, { code: "too-many-versions", message, hint });
  }
  if (resolution.kind === "impossible") {
    throw new ContentError(
      [...resolution.collisions].slice(0, MOST_COLLISIONS).flatMap(([id, demands]) => {
        const fault = explainCollision(id, demands, mods.get(id), packuments.get(id), client.bundled.has(id), adding);
        return fault.code === "no-version" ? contentError(root, fault).diagnostics : client.diagnose(id, fault);
      }),
    );
  }
  const chosen = new Map([...resolution.chosen].sort(([a], [b]) => compareText(a, b)));
  for (const [id, error] of denied) if ([...chosen.values()].some(({ needs }) => id in needs)) throw error;
  return { chosen, packuments, removed: [...lock.keys()].filter((id) => !chosen.has(id) && !fixed.has(id)) };
}

/** What the planned version of a mod asks for, and the installed one, or else the locked one, does not. */
export function newAsksOf(id: string, { mods, lock }: WorkshopState, { chosen, packuments }: Plan): Asks {
  const old = mods.get(id) ?? packuments.get(id)?.versions.find(({ version }) => version === lock.get(id)?.version);
  return newAsks(old?.asks ?? [], chosen.get(id)?.asks ?? []);
}

/** The range itself, or the version that a dist-tag names. */
function rangeOf(client: RegistryClient, packuments: Packuments, id: string, typed: string): string {
  if (validRange(typed) !== null) return typed;
  const packument = packuments.get(id);
  if (!packument?.versions.length) throw new ContentError([client.diagnose(id, unknownPackage(id, packument))]);
  const tagged = packument.versions.find(({ version }) => version === packument.tags.get(typed));
  if (tagged) return tagged.version;
  const hint = `give a range, as in ${id}@^1.2, or one of its tags: ${quoteAll([...packument.tags.keys()].slice(0, 10), "or")}`;
  throw new ContentError([
    client.diagnose(id, { code: "no-version", message: `${id} has no tag ${quote(typed)}`, hint }),
  ]);
}

/** The registry's versions, and the installed one, which stays a choice even if the registry has lost it. */
function choicesOf(
  id: string,
  published: readonly Published[],
  state: WorkshopState,
  updatesBundled: boolean,
): Choice[] {
  const { lock, mods } = state;
  const old = lock.get(id);
  // A release of Modyard can change a bundled mod and keep its version.
  const isChanged =
    updatesBundled && published.some((each) => each.version === old?.version && each.integrity !== old.integrity);
  const [locked, present] = isChanged ? [] : [old, mods.get(id)];
  const choices = published.map((source) => ({
    ...source,
    source,
    needs: { [SDK]: source.sdk, ...source.needs },
    // A locked version must be the very package that was locked, whatever the registry says now.
    integrity: source.version === locked?.version ? locked.integrity : source.integrity,
  }));
  if (!present?.version || !present.integrity || (locked && locked.integrity !== present.integrity)) return choices;
  const { version, integrity, asks, sdk } = present;
  // What is already amiss between it and a mod that cannot be replaced is the user's to settle, and blocks nothing.
  const tolerate = (kind: "needs" | "conflicts") =>
    Object.entries(present[kind]).filter(
      ([other, range]) => mods.get(other)?.origin === "added" || !isBroken(kind, range, mods.get(other)),
    );
  const installed = {
    ...{ id, version, integrity, asks, source: null },
    needs: { [SDK]: sdk, ...Object.fromEntries(tolerate("needs")) },
    conflicts: Object.fromEntries(tolerate("conflicts")),
    deprecated: published.find((each) => each.version === version)?.deprecated,
  };
  return [installed, ...choices.filter((each) => each.version !== version)];
}

/** A locked mod stays unless this very change ends the need for it. */
function demandsOfUser(typed: ReadonlyMap<string, string | undefined>, { lock, mods }: WorkshopState): Demand[] {
  const isReplaceable = (id: string) => lock.has(id) && (mods.get(id)?.origin ?? "added") === "added";
  const neededBy = (replaceable: boolean) =>
    new Set(
      [...mods.values()].flatMap(({ id, needs }) => (isReplaceable(id) === replaceable ? Object.keys(needs) : [])),
    );
  const [byAdded, byOthers] = [neededBy(true), neededBy(false)];
  const kept = [...lock].filter(
    ([id, { range }]) => isReplaceable(id) && !typed.get(id) && (range || byOthers.has(id) || !byAdded.has(id)),
  );
  return [
    ...[...typed].map(([id, range = "*"]) => ({ kind: "needs", id, range, by: "user" }) as const),
    ...kept.map(([id, { range = "*" }]) => ({ kind: "needs", id, range, by: "lock" }) as const),
  ];
}

/** A mod that cannot be replaced limits the versions of others, but brings none in. */
function demandsOfMods(adding: Goal["adding"], { mods }: WorkshopState): Demand[] {
  const fixed = [...mods.values()].filter(({ origin }) => origin !== "added");
  return fixed.flatMap((by) =>
    (["needs", "conflicts"] as const).flatMap((kind) =>
      Object.entries(by[kind]).flatMap(([id, range]): Demand[] => {
        const other = mods.get(id);
        if (other && (other.origin !== "added" || (!adding.has(id) && isBroken(kind, range, other)))) return [];
        return [{ kind: kind === "needs" ? "accepts" : kind, id, range, by }];
      }),
    ),
  );
}

function isBroken(kind: "needs" | "conflicts", range: string, other: PresentMod | undefined): boolean {
  return Boolean(other?.version && isInRange(other.version, range) === (kind === "conflicts"));
}
