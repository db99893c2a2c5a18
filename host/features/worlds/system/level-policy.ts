import type { Vec3 } from "../../../../sdk/vectors.ts";
import { around, distanceTo, type WorldLayout } from "../../../content/ground/world-layout.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import type { WorldPlayer } from "../../../world/player.ts";
import { holdsOf } from "./level-access.ts";
import type { LevelArchive } from "./level-archive.ts";

/** How often players' positions are scanned. A player who enters an unwanted level causes a scan at once. */
const TICKS_PER_SCAN = 6;

/**
 * Decides which levels to load: those near a player or their camera, those held by a script, and those with objects
 * left in these. The function returns their ids, most urgent first, in a new set if it has scanned. With `now`, any
 * move causes a scan.
 */
export function levelPolicy(host: ModHost, layout: WorldLayout, archive: LevelArchive) {
  const { mods, world } = host;
  const { residents, homeLevelsOf } = archive;
  const { loadRadius, unloadRadius } = layout;
  let wanted: ReadonlySet<string> = new Set();
  /** The players' positions and viewpoints at the last scan. */
  let places = new Map<WorldPlayer, readonly [body: Vec3, view: Vec3]>();
  let holds: (readonly string[] | null)[] | undefined;

  function isDue(isTime: boolean): boolean {
    const { present } = world.players;
    if (!holds || present.size !== places.size) return true;
    if (mods.some((mod) => holds?.[mod.index] !== (mod.running ? holdsOf(mod) : null))) return true;
    for (const player of present) {
      const { position, viewpoint } = player;
      const before = places.get(player);
      if (before?.[0] === position && before[1] === viewpoint) continue;
      if (!before || isTime || archive.index.at(position[0], position[2]).some(({ id }) => !wanted.has(id)))
        return true;
    }
    return false;
  }

  return (now: boolean): ReadonlySet<string> => {
    if (!isDue(now || world.tick % TICKS_PER_SCAN === 0)) return wanted;
    places = new Map([...world.players.present].map((player) => [player, [player.position, player.viewpoint]]));
    holds = mods.map((mod) => (mod.running ? holdsOf(mod) : null));

    const distances = new Map<string, number>();
    const want = (id: string, distance: number) => distances.set(id, Math.min(distance, distances.get(id) ?? distance));
    for (const [x, , z] of new Set([...places.values()].flat())) {
      for (const { id, area } of archive.index.touching(around(x, z, unloadRadius))) {
        const distance = distanceTo(area, x, z);
        const isKept = wanted.has(id) || residents.get(id)?.announced;
        if (distance <= (isKept ? unloadRadius : loadRadius)) want(id, distance);
      }
    }
    const others = loadRadius + 1;
    for (const held of holds) for (const id of held ?? []) want(id, others);

    // An object that has moved into a wanted level must exist there, so its own level is wanted too.
    const own = new Set(distances.keys());
    for (const id of own) for (const origin of homeLevelsOf.get(id) ?? []) want(origin, others);
    for (const level of residents.values()) {
      if (level.announced && !distances.has(level.id) && [...archive.levelsVisitedBy(level)].some((id) => own.has(id)))
        want(level.id, others);
    }
    const sorted = [...distances].sort((a, b) => a[1] - b[1]);
    wanted = new Set(sorted.map(([id]) => id).filter((id) => archive.index.get(id)));
    return wanted;
  };
}
