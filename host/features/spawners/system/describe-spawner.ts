import type { Vec3 } from "../../../../sdk/vectors.ts";
import { seconds } from "../../../formats/wording.ts";
import { INTEREST_REGION } from "../population.ts";
import type { SpawnerReport, SpawnRefusal } from "../report.ts";
import type { LiveRule, LiveSpawner } from "./live-spawner.ts";

const SQUARE = `that square of ${INTEREST_REGION} by ${INTEREST_REGION} m`;

/** Each describes the latest attempt that was refused for that reason. */
const EXPLANATIONS: Record<SpawnRefusal, (rule: LiveRule, found: string, spawner: LiveSpawner) => string> = {
  too_far: ({ id, maxDistance }) => `no player was within ${maxDistance} m; go nearer, or raise distance.max in ${id}`,
  too_near: ({ id, minDistance }) =>
    `a player was within ${minDistance} m; step back, widen the region, or lower distance.min in ${id}`,
  not_loaded: () => "the level there was not loaded; go nearer, or raise the world's load_radius in mod.toml",
  no_ground: (_, found, { definition: { region } }) =>
    `the region, from y = ${region.min[1]} to ${region.max[1]}, held no ground to stand on (${found}); move its corners so that it does`,
  water: () => "the ground was under water; move the region to dry land",
  surface_block: ({ id }, found) => `the ground was ${found}; move the region, or change the conditions of ${id}`,
  sky_light: ({ id }, found) =>
    `the sky light was ${found}, where open sky is 15 and a roof leaves 7 or less; move the region, or change the conditions of ${id}`,
  conditions: ({ id }) => `the conditions of ${id} did not hold; loosen them, or move the region`,
  per_region: ({ id, perRegion }) => `${SQUARE} had its ${perRegion} of ${id}; raise density.per_region there`,
  category_per_region: ({ id, categoryPerRegion }) =>
    `${SQUARE} had ${categoryPerRegion} or more of the category; raise density.category_per_region in ${id}`,
  solid: ({ archetype }) => `something solid left no room for ${archetype}; move the region to open ground`,
  limit: (_, found) => found,
  mod_disabled: ({ id }, found) => `${id} needs ${found}, which is disabled; mend that mod, and reload`,
};

/** `players` has the positions of the players' feet. */
export function describeSpawner(spawner: LiveSpawner, tick: number, players: readonly Vec3[]): SpawnerReport {
  const { id, mod, maxAlive, respawnDelay } = spawner.definition;
  const { alive, attempts, spawned, respawns, due } = spawner;
  const [firstDeath] = respawns.waitingAt(tick)[0] ?? [];
  const nextRespawn = firstDeath === undefined ? null : firstDeath + respawnDelay - tick;
  const [status, headline] = statusOf(spawner, tick, players, nextRespawn ?? 0);
  const refusals = [...spawner.refusals.values()].sort((a, b) => b.count - a.count);
  const reasons = refusals.map(
    ({ reason, count, rule, found = "" }) =>
      `${reason} (${count} of ${attempts} attempts): ${EXPLANATIONS[reason](rule, found, spawner)}`,
  );
  return {
    ...{ id, mod, status, alive, maxAlive },
    waiting: respawns.countAt(tick),
    nextRespawn,
    nextCheck: due === null || status === "off" || status === "asleep" ? null : Math.max(1, due - tick),
    attempts,
    spawned,
    refused: Object.fromEntries(refusals.map(({ reason, count }) => [reason, count])),
    why: [headline, ...reasons],
  };
}

function statusOf(
  spawner: LiveSpawner,
  tick: number,
  players: readonly Vec3[],
  nextRespawn: number,
): [SpawnerReport["status"], string] {
  const { mod, enabled, attemptsPerEval, catchUpMax, maxAlive, cadence } = spawner.definition;
  if (!spawner.mod.running) return ["off", `${mod} is disabled; mend it, and reload`];
  if (!enabled) return ["off", "it has enabled: false; modyard explain names the file that set it"];
  if (attemptsPerEval === 0) return ["off", "its attempts_per_eval is 0; raise that"];
  if (catchUpMax === 0) return ["off", "its respawn.catch_up_max is 0, so no check may spawn; raise that"];
  const nearest = players.reduce((least, player) => Math.min(least, spawner.distanceTo(player)), Infinity);
  if (nearest === Infinity) return ["asleep", "nobody is playing, and it spawns only near a player"];
  if (nearest > spawner.reach) {
    const corners = Object.values(spawner.definition.region).map((corner) => `(${corner.join(", ")})`);
    return [
      "asleep",
      `the nearest player is ${Math.ceil(nearest)} m from its region, ${corners.join(" to ")}, and its rules reach ${spawner.reach} m; go nearer, move the region, or raise distance.max`,
    ];
  }
  if (spawner.alive >= maxAlive) return ["full", `it has its ${maxAlive} alive; for more, raise max_alive`];
  if (spawner.roomAt(tick) <= 0)
    return [
      "respawning",
      `the first of its dead may be replaced in ${seconds(nextRespawn)}; for sooner, lower respawn.delay`,
    ];
  return ["trying", `it makes up to ${attemptsPerEval} attempts every ${seconds(cadence)}`];
}
