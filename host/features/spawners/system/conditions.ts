import type { Vec3 } from "../../../../sdk/vectors.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import type { SpawnCondition } from "../population.ts";
import type { WorkCounter } from "./limits.ts";
import type { RefusedSpawn } from "./live-spawner.ts";
import type { PlaceProbe } from "./place-probe.ts";

const TERMS_PER_UNIT = 64;

/** Returns null if the condition is true for a creature at `feet`, or else the part of it that fails. */
export function checkCondition(
  condition: SpawnCondition,
  feet: Vec3,
  { ground, probe, work }: { ground: Ground; probe: PlaceProbe; work: WorkCounter },
): RefusedSpawn | null {
  const block = ground.blockAt(feet[0], feet[2]);
  let light: number | undefined;
  let terms = 0;

  const holds = (part: SpawnCondition): boolean => {
    if (++terms % TERMS_PER_UNIT === 0) work.done++;
    if (part.kind === "surface_block") return part.block === block;
    if (part.kind === "not") return !holds(part.of);
    if (part.kind !== "sky_light") return part.kind === "all" ? part.of.every(holds) : part.of.some(holds);
    light ??= probe.skyLightAt(feet);
    return light >= part.atLeast && light <= part.atMost;
  };

  const blame = (part: SpawnCondition): RefusedSpawn => {
    if (part.kind === "surface_block") return { reason: part.kind, found: block ?? "no block" };
    if (part.kind === "sky_light") return { reason: part.kind, found: String(light) };
    if (part.kind === "not") return "of" in part.of ? { reason: "conditions" } : blame(part.of);
    const failing = part.kind === "all" ? part.of.filter((each) => !holds(each)).slice(0, 1) : part.of;
    const [first, ...rest] = failing.map(blame);
    return first && rest.every(({ reason }) => reason === first.reason) ? first : { reason: "conditions" };
  };

  return holds(condition) ? null : blame(condition);
}
