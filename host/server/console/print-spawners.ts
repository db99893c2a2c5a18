import { didYouMean } from "../../formats/nearest.ts";
import { quote, seconds } from "../../formats/wording.ts";
import type { Reports } from "../../simulation/link.ts";

type SpawnerReport = Reports["spawners"][number];

/** With more spawners than this, each gets one line and no reasons. */
const MOST_EXPLAINED = 5;
const MOST_LISTED = 40;
const ORDER: readonly SpawnerReport["status"][] = ["trying", "respawning", "full", "off", "asleep"];

/** The console's lines on the spawner with this key, or else on those whose key or mod has `wanted` in it. */
export function renderSpawners(all: readonly SpawnerReport[], wanted: string): string[] {
  if (all.length === 0) return ["No enabled mod has a spawner. They are .ron files in a mod's data/spawners/."];
  const exact = all.filter(({ id, mod }) => id === wanted || `${mod.split(":")[0]}:${id}` === wanted);
  const chosen = exact.length > 0 ? exact : all.filter(({ id, mod }) => id.includes(wanted) || mod.includes(wanted));
  if (chosen.length === 0) {
    const ids = all.map(({ id }) => id);
    throw new Error(`No spawner here is ${quote(wanted)}; ${didYouMean(wanted, ids, "type spawners to list them")}`);
  }
  if (chosen.length <= MOST_EXPLAINED)
    return chosen.flatMap((each) => [summarise(each), ...each.why.map((line) => `  ${line}`)]);
  const listed = chosen.sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status)).slice(0, MOST_LISTED);
  const more = chosen.length > listed.length ? `And ${chosen.length - listed.length} more. ` : "";
  return [...listed.map(summarise), `${more}For the reasons, name one, as in: spawners ${listed[0]?.id}`];
}

function summarise({ id, status, alive, maxAlive, waiting, nextCheck, spawned, attempts }: SpawnerReport): string {
  const facts = [
    `${alive} of ${maxAlive} alive`,
    waiting > 0 && `${waiting} waiting to respawn`,
    `${spawned} spawned in ${attempts} attempts`,
    nextCheck !== null && `next check in ${seconds(nextCheck)}`,
  ];
  return `${id} is ${status}: ${facts.filter(Boolean).join(", ")}`;
}
