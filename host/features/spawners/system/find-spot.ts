import { rotationOfYaw, type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { World } from "../../../world/world.ts";
import { isUnderWater } from "../../movement/system/plan-segment.ts";
import { checkCondition } from "./conditions.ts";
import type { Creatures, Spot } from "./creatures.ts";
import { POPULATION_LIMITS, type WorkCounter } from "./limits.ts";
import type { LiveRule, LiveSpawner, RefusedSpawn } from "./live-spawner.ts";
import type { PlaceProbe } from "./place-probe.ts";

/** What the spawn attempts of one tick share. */
export interface AttemptContext {
  readonly world: World;
  readonly creatures: Creatures;
  readonly probe: PlaceProbe;
  readonly work: WorkCounter;
  /** The positions of the players' feet. */
  readonly players: readonly Vec3[];
}

/** One attempt: a random place in the region, and whether the rule may spawn there. The cheap tests come first. */
export function findSpot(
  attempt: AttemptContext,
  spawner: LiveSpawner,
  rule: LiveRule,
  random: () => number,
): Spot | RefusedSpawn {
  const { world, creatures, probe, work, players } = attempt;
  const stopped = rule.mods.find((mod) => !mod.running);
  if (stopped) return { reason: "mod_disabled", found: stopped.id };
  const limit = limitReached(creatures, spawner);
  if (limit) return { reason: "limit", found: limit };

  // Pick only from the part of the region near a player, so that a vast region fills as fast as a small one.
  const near = players.filter((player) => spawner.distanceTo(player) <= rule.maxDistance);
  const player = near[Math.floor(random() * near.length)];
  if (!player) return { reason: "too_far" };
  const { min, max } = spawner.box;
  const pick = (axis: 0 | 2): number => {
    const low = Math.max(min[axis], player[axis] - rule.maxDistance);
    return low + random() * (Math.min(max[axis], player[axis] + rule.maxDistance) - low);
  };
  const [x, z] = [pick(0), pick(2)];
  if (world.physics.map.isPending([x, 0, z])) return { reason: "not_loaded" };
  const floors = probe.floorsAt(x, z, max[1], min[1]);
  const floor = floors[Math.floor(random() * floors.length)];
  const { ground } = world.physics.map;
  if (!floor) return { reason: "no_ground", found: describeGround(ground.heightAt(x, z)) };

  const feet = floor.point;
  const bounds = world.bounds[rule.archetypeIndex] as Bounds;
  const position = vec.sub(feet, [0, bounds.min[1], 0]);
  // Test both the feet and the origin, so that the limits hold whichever a script measures.
  const gaps = [feet, position].map((point) =>
    players.reduce((least, each) => Math.min(least, vec.distance(each, point)), Infinity),
  );
  if (Math.min(...gaps) < rule.minDistance) return { reason: "too_near" };
  if (Math.max(...gaps) > rule.maxDistance) return { reason: "too_far" };
  if (isUnderWater(world, feet)) return { reason: "water" };
  const { ofRule, ofCategory } = creatures.densityAt(feet, rule);
  if (ofRule >= rule.perRegion) return { reason: "per_region" };
  if (ofCategory >= rule.categoryPerRegion) return { reason: "category_per_region" };
  const payer = creatures.payerAt(feet, spawner, rule);
  if (!payer.running) return { reason: "mod_disabled", found: payer.id };
  const payersLimit = payersLimitReached(creatures, payer, rule);
  if (payersLimit) return { reason: "limit", found: payersLimit };
  const rotation = rotationOfYaw(random() * 2 * Math.PI);
  const box = probe.findFreeBox(bounds, floor, rotation);
  if (!box) return { reason: "solid" };
  return checkCondition(rule.condition, feet, { ground, probe, work }) ?? { floor, position, rotation, box };
}

function limitReached(creatures: Creatures, { mod }: LiveSpawner): string | null {
  const { creatures: most } = POPULATION_LIMITS;
  if (mod.entities.size >= mod.limits.entities)
    return `${mod.id} has its limit of ${mod.limits.entities} entities; raise entities under [limits] in server.toml`;
  return creatures.count >= most
    ? `the session has its limit of ${most} creatures; lower max_alive, or enable fewer mods`
    : null;
}

function payersLimitReached(creatures: Creatures, payer: HostedMod, { archetypeIndex }: LiveRule): string | null {
  const { creaturesPerMod } = POPULATION_LIMITS;
  const cap = payer.spawnCaps.get(archetypeIndex);
  if (cap && payer.spawnCaps.countOf(archetypeIndex) >= cap.most) return `${payer.id} is held back, because ${cap.why}`;
  return creatures.countOf(payer) >= creaturesPerMod
    ? `the spawners of ${payer.id} have their limit of ${creaturesPerMod} creatures; lower max_alive in some`
    : null;
}

function describeGround(height: number | null): string {
  return height === null ? "there was none at any height" : `it was at y = ${Math.round(height * 100) / 100}`;
}
