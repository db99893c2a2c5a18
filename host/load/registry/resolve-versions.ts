import { isInRange } from "../../content/manifest/versions.ts";
import { addTo, getOrCreate } from "../../formats/multimap.ts";
import { REGISTRY_LIMITS } from "./registry-limits.ts";

/** One version of a mod. `needs` and `conflicts` have ranges, by mod id. */
export interface Release {
  readonly id: string;
  readonly version: string;
  readonly needs: Readonly<Record<string, string>>;
  readonly conflicts: Readonly<Record<string, string>>;
}

/** What someone asks of the mod `id`. */
export interface Demand {
  /** "needs": it is there, and in the range. "accepts": it is in the range, or absent. "conflicts": it is outside, or absent. */
  readonly kind: "needs" | "accepts" | "conflicts";
  readonly id: string;
  readonly range: string;
  readonly by: "user" | "lock" | { readonly id: string; readonly version: string | null };
}

export interface Problem<Choice extends Release> {
  /** What there is to choose from, by mod id, with the most wanted first. */
  readonly releases: ReadonlyMap<string, readonly Choice[]>;
  /** The versions of mods that are there and cannot change. Null is an unknown version, which suits everyone. */
  readonly fixed: ReadonlyMap<string, string | null>;
  readonly demands: readonly Demand[];
  /** A mod of a lower rank gets its most wanted version first. */
  rankOf(id: string): 0 | 1 | 2;
}

export type Resolution<Choice> =
  | { readonly kind: "solved"; readonly chosen: ReadonlyMap<string, Choice> }
  /** By mod id: demands that no one version meets. */
  | { readonly kind: "impossible"; readonly collisions: ReadonlyMap<string, readonly Demand[]> }
  | { readonly kind: "gave-up" };

interface Option<Choice> {
  readonly release: Choice;
  readonly claims: Claim<Choice>[];
  /** The dead ends that choosing it has led to. */
  readonly failures: Failure<Choice>[];
}

/** A demand that holds while its owner is chosen, or always if it has none. */
interface Claim<Choice> {
  readonly demand: Demand;
  readonly owner?: Option<Choice>;
}

/** A proof that no solution has all of `culprits`. */
interface Failure<Choice> {
  readonly culprits: Set<Option<Choice>>;
  readonly demand: Demand;
  readonly causes: Failure<Choice>[];
}

class OutOfSteps extends Error {}

/**
 * Chooses one version of each mod that is needed. It backtracks straight to the choice that caused a dead end, and
 * remembers each dead end. The problem is NP-complete, so it gives up after `mostSteps`.
 */
export function resolveVersions<Choice extends Release>(
  { releases, fixed, demands, rankOf }: Problem<Choice>,
  mostSteps: number = REGISTRY_LIMITS.resolverSteps,
): Resolution<Choice> {
  const options = new Map<string, Option<Choice>[]>();
  const chosen = new Map<string, Option<Choice>>();
  const claims = new Map<string, Claim<Choice>[]>();
  /** For each rank, the first need of each mod, in the order in which they came up. */
  const queues: [Claim<Choice>[], Claim<Choice>[], Claim<Choice>[]] = [[], [], []];
  const firstNeeds = new Map<string, Claim<Choice>>();
  const verdicts = new Map<string, Map<string, boolean>>();
  let steps = 0;

  function spend(count: number): void {
    steps += count;
    if (steps > mostSteps) throw new OutOfSteps();
  }

  function allows({ kind, range }: Demand, version: string | null | undefined): boolean {
    spend(1);
    if (version === null || version === undefined) return true;
    const ofRange = getOrCreate(verdicts, range, () => new Map());
    const isIn = getOrCreate(ofRange, version, () => {
      // Reading a range takes much longer than any other step.
      spend(8 + 4 * range.length);
      return isInRange(version, range);
    });
    return isIn !== (kind === "conflicts");
  }

  function failureOf({ demand, owner }: Claim<Choice>, other?: Option<Choice>): Failure<Choice> {
    spend(4);
    return { demand, culprits: new Set([owner, other].filter((each) => each !== undefined)), causes: [] };
  }

  function add(claim: Claim<Choice>): void {
    const { id, kind } = claim.demand;
    addTo(claims, id, claim);
    if (kind !== "needs" || fixed.has(id) || firstNeeds.has(id)) return;
    firstNeeds.set(id, claim);
    queues[rankOf(id)].push(claim);
  }

  function withdraw(claim: Claim<Choice>): void {
    const { id } = claim.demand;
    claims.get(id)?.pop();
    if (firstNeeds.get(id) !== claim) return;
    firstNeeds.delete(id);
    queues[rankOf(id)].pop();
  }

  /** Why an option does not go with what is chosen so far, as far as that is known without trying it. */
  function findClash(option: Option<Choice>): Failure<Choice> | undefined {
    const { id, version } = option.release;
    const against = claims.get(id)?.find(({ demand }) => !allows(demand, version));
    if (against) return failureOf(against, option);
    for (const claim of option.claims) {
      const other = chosen.get(claim.demand.id);
      if (!allows(claim.demand, other?.release.version ?? fixed.get(claim.demand.id))) return failureOf(claim, other);
    }
    return option.failures.find(({ culprits }) => {
      for (const culprit of culprits) {
        spend(1);
        if (culprit !== option && chosen.get(culprit.release.id) !== culprit) return false;
      }
      return true;
    });
  }

  /** Decides the mods that are left. `done` counts the decided ones in each queue. */
  function decide(done: readonly number[]): Failure<Choice> | undefined {
    const rank = queues.findIndex((queue, at) => queue.length !== done[at]);
    const need = queues[rank]?.[done[rank] ?? 0];
    if (!need) return undefined;
    const { id } = need.demand;
    const failure = failureOf(need);
    for (const option of getOrCreate(options, id, () => (releases.get(id) ?? []).map(optionOf))) {
      let cause = findClash(option);
      if (!cause) {
        spend(4 * option.claims.length);
        chosen.set(id, option);
        option.claims.forEach(add);
        cause = decide(done.map((count, at) => (at === rank ? count + 1 : count)));
        if (!cause) return undefined;
        option.claims.toReversed().forEach(withdraw);
        chosen.delete(id);
        // No other version of this mod would help.
        if (!cause.culprits.has(option)) return cause;
        option.failures.push(cause);
      }
      spend(cause.culprits.size);
      for (const culprit of cause.culprits) if (culprit !== option) failure.culprits.add(culprit);
      failure.causes.push(cause);
    }
    return failure;
  }

  /** Of the demands in a proof, those on each mod that has no version to meet them all. There is always such a mod. */
  function collisionsIn(involved: Iterable<Demand>): Map<string, Demand[]> {
    const byMod = new Map<string, Demand[]>();
    for (const demand of new Set(involved)) addTo(byMod, demand.id, demand);
    for (const [id, all] of byMod) {
      const versions = fixed.has(id) ? [fixed.get(id)] : (releases.get(id) ?? []).map(({ version }) => version);
      if (versions.some((version) => all.every((demand) => allows(demand, version)))) byMod.delete(id);
    }
    return byMod;
  }

  try {
    const unmet = demands.filter((demand) => !allows(demand, fixed.get(demand.id)));
    if (unmet.length > 0) return { kind: "impossible", collisions: collisionsIn(unmet) };
    for (const demand of demands) add({ demand });
    const failure = decide([0, 0, 0]);
    if (!failure) return { kind: "solved", chosen: new Map([...chosen].map(([id, { release }]) => [id, release])) };
    const proof = new Set([failure]);
    for (const { causes } of proof) for (const cause of causes) proof.add(cause);
    return { kind: "impossible", collisions: collisionsIn([...proof].map(({ demand }) => demand)) };
  } catch (error) {
    if (error instanceof OutOfSteps) return { kind: "gave-up" };
    throw error;
  }
}

function optionOf<Choice extends Release>(release: Choice): Option<Choice> {
  const option: Option<Choice> = { release, claims: [], failures: [] };
  for (const kind of ["needs", "conflicts"] as const) {
    for (const [id, range] of Object.entries(release[kind]))
      if (id !== release.id) option.claims.push({ demand: { kind, id, range, by: release }, owner: option });
  }
  return option;
}
