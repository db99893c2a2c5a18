import { compareText } from "../../../content/names.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import type { Population, PopulationEntry, Spawner, SpawnRule } from "../population.ts";
import { type DataEntry, type Entries, finalValue, raiseOf } from "./entry.ts";

type Indices = ReadonlyMap<string, number>;

/**
 * What the simulation gets of entries that have no fault. A rule for one of `absentArchetypes` is left out, and so is a
 * spawner that has only such rules.
 */
export function buildPopulation(entries: Entries, absentArchetypes: ReadonlySet<string>): Population {
  const sorted = (kind: keyof Entries) => [...entries[kind].values()].sort((a, b) => compareText(a.key, b.key));
  const indexed = (list: readonly DataEntry[]): Indices => new Map(list.map(({ key }, index) => [key, index]));
  const rules = sorted("rule").filter((rule) => !absentArchetypes.has(finalValue(rule, "archetype")));
  const categories = sorted("category");
  const [ruleIndices, categoryIndices] = [indexed(rules), indexed(categories)];
  return {
    spawners: sorted("spawner")
      .map((entry) => spawnerOf(entry, ruleIndices))
      .filter((spawner) => spawner.rules.length > 0),
    rules: rules.map((entry) => ruleOf(entry, categoryIndices)),
    categories: categories.map(identityOf),
  };
}

export function regionOf(spawner: DataEntry): Spawner["region"] {
  const [a, b] = [finalValue(spawner, "shape.min"), finalValue(spawner, "shape.max")];
  const corner = (pick: typeof Math.min): Vec3 => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])];
  return { min: corner(Math.min), max: corner(Math.max) };
}

export function leashOf(spawner: DataEntry): number {
  const { min, max } = regionOf(spawner);
  return finalValue(spawner, "leash") ?? Math.hypot(max[0] - min[0] + 1, max[2] - min[2] + 1) / 2;
}

function identityOf({ key, id, mod }: DataEntry): PopulationEntry {
  return { key, id, mod };
}

function spawnerOf(entry: DataEntry, rules: Indices): Spawner {
  return {
    ...identityOf(entry),
    region: regionOf(entry),
    rules: finalValue(entry, "source").flatMap((key) => rules.get(key) ?? []),
    maxAlive: finalValue(entry, "max_alive"),
    maxAliveRaise: raiseOf(entry, "max_alive"),
    cadence: finalValue(entry, "cadence"),
    attemptsPerEval: finalValue(entry, "attempts_per_eval"),
    respawnDelay: finalValue(entry, "respawn.delay"),
    catchUpMax: finalValue(entry, "respawn.catch_up_max"),
    leash: leashOf(entry),
    enabled: finalValue(entry, "enabled"),
  };
}

function ruleOf(entry: DataEntry, categories: Indices): SpawnRule {
  return {
    ...identityOf(entry),
    archetype: finalValue(entry, "archetype"),
    category: categories.get(finalValue(entry, "category")) as number,
    weight: finalValue(entry, "weight"),
    condition: finalValue(entry, "conditions"),
    perRegion: finalValue(entry, "density.per_region"),
    categoryPerRegion: finalValue(entry, "density.category_per_region"),
    perRegionRaise: raiseOf(entry, "density.per_region"),
    categoryPerRegionRaise: raiseOf(entry, "density.category_per_region"),
    minDistance: finalValue(entry, "distance.min"),
    maxDistance: finalValue(entry, "distance.max"),
  };
}
