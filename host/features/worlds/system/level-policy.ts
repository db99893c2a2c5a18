import type { Vec3 } from "../../../../sdk/vectors.ts";
import { around, distanceTo, type WorldLayout } from "../../../content/ground/world-layout.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import type { WorldPlayer } from "../../../world/player.ts";
import { holdsOf } from "./level-access.ts";
import type { LevelArchive } from "./level-archive.ts";

/** How often players' positions are scanned. A player who enters an unwanted level causes a scan at once. */
const TICKS_PER_SCAN = 6;

/** Decides which levels to load: those near a player or held by a script, and those with objects left in these. */
export class LevelPolicy {
  /** Level ids, the most urgent first. */
  wanted: ReadonlySet<string> = new Set();

  readonly #host: ModHost;
  readonly #layout: WorldLayout;
  readonly #archive: LevelArchive;
  /** The players' positions at the last scan. */
  #places = new Map<WorldPlayer, Vec3>();
  #holds: (readonly string[] | null)[] | undefined;

  constructor(host: ModHost, layout: WorldLayout, archive: LevelArchive) {
    this.#host = host;
    this.#layout = layout;
    this.#archive = archive;
  }

  /** Returns whether it scanned. With `now`, any movement of a player causes a scan. */
  update(now: boolean): boolean {
    if (!this.#isDue(now || this.#host.world.tick % TICKS_PER_SCAN === 0)) return false;
    const { mods, world } = this.#host;
    const { residents, homeLevelsOf } = this.#archive;
    const { loadRadius, unloadRadius } = this.#layout;
    this.#places = new Map([...world.players.present].map((player) => [player, player.position]));
    this.#holds = mods.map((mod) => (mod.running ? holdsOf(mod) : null));

    const distances = new Map<string, number>();
    const want = (id: string, distance: number) => distances.set(id, Math.min(distance, distances.get(id) ?? distance));
    for (const [x, , z] of this.#places.values()) {
      for (const { id, area } of this.#archive.index.touching(around(x, z, unloadRadius))) {
        const distance = distanceTo(area, x, z);
        const isKept = this.wanted.has(id) || residents.get(id)?.announced;
        if (distance <= (isKept ? unloadRadius : loadRadius)) want(id, distance);
      }
    }
    const others = loadRadius + 1;
    for (const held of this.#holds) for (const id of held ?? []) want(id, others);

    // An object that has moved into a wanted level must exist there, so its own level is wanted too.
    const own = new Set(distances.keys());
    for (const id of own) for (const origin of homeLevelsOf.get(id) ?? []) want(origin, others);
    for (const level of residents.values()) {
      if (
        level.announced &&
        !distances.has(level.id) &&
        [...this.#archive.levelsVisitedBy(level)].some((id) => own.has(id))
      )
        want(level.id, others);
    }
    const sorted = [...distances].sort((a, b) => a[1] - b[1]);
    this.wanted = new Set(sorted.map(([id]) => id).filter((id) => this.#archive.index.get(id)));
    return true;
  }

  #isDue(isTime: boolean): boolean {
    const { mods, world } = this.#host;
    const { present } = world.players;
    const holds = this.#holds;
    if (!holds || present.size !== this.#places.size) return true;
    if (mods.some((mod) => holds[mod.index] !== (mod.running ? holdsOf(mod) : null))) return true;
    for (const player of present) {
      const { position } = player;
      const before = this.#places.get(player);
      if (before === position) continue;
      if (!before || isTime || this.#archive.index.at(position[0], position[2]).some(({ id }) => !this.wanted.has(id)))
        return true;
    }
    return false;
  }
}
