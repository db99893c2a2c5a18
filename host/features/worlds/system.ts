import type { LevelGround } from "../../content/ground/level-ground.ts";
import type { LevelEntry, WorldLayout } from "../../content/ground/world-layout.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { RecordChange } from "../../saves/records.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { System, SystemContext } from "../system.ts";
import { LEVEL_COMMANDS, LEVEL_QUERIES } from "./system/level-access.ts";
import { LevelArchive } from "./system/level-archive.ts";
import { LevelPolicy } from "./system/level-policy.ts";
import { LevelVisibility } from "./system/level-visibility.ts";
import type { ResidentLevel } from "./system/resident-level.ts";
import { warmUpLevelLoading } from "./system/warm-up.ts";

/**
 * How many objects a tick may place or remove. It is a count and not a time, so that a replay does the same in each tick.
 * The costliest tick is a checkpoint's, which writes a whole second of new entities.
 */
const BUDGET_PER_TICK = 32;
/** The most levels that are requested or loading at once, which bounds the bytes in a step. */
const MOST_IN_FLIGHT = 8;

/** Streams the levels of a world. Any other map has no levels, and only needs scripts' queries answered. */
export function worldSystem(context: SystemContext): System {
  const { ground } = context.host.world.map;
  return ground.kind === "levels"
    ? new Streamer(context, ground)
    : { commands: LEVEL_COMMANDS, queries: LEVEL_QUERIES };
}

/**
 * Loads and unloads a world's levels. It asks the supervisor for each level's bytes, which arrive as an input of a later
 * step. A level has ground only while it is fully loaded, and until then everything in it stands still.
 */
class Streamer implements System {
  readonly commands = LEVEL_COMMANDS;
  readonly queries = LEVEL_QUERIES;

  readonly #context: SystemContext;
  readonly #archive: LevelArchive;
  readonly #visibility: LevelVisibility;
  readonly #ground: LevelGround<LevelEntry>;
  readonly #policy: LevelPolicy;
  readonly #asked = new Set<string>();
  #isBusy = true;

  constructor(context: SystemContext, layout: WorldLayout) {
    const { host, pages, records, reset } = context;
    this.#context = context;
    const owner = host.named(host.world.map.name.split("/")[0] ?? "") as HostedMod;
    warmUpLevelLoading();
    this.#ground = host.world.physics.map.ground as LevelGround<LevelEntry>;
    this.#archive = new LevelArchive({ host, owner, pages }, this.#ground.index, records, reset.includes(owner.id));
    this.#policy = new LevelPolicy(host, layout, this.#archive);
    this.#visibility = new LevelVisibility(host, this.#ground);
  }

  start(): void {
    for (const level of this.#archive.residents.values()) {
      if (!level.announced) continue;
      if (this.#isCurrent(level)) this.#load(level, Infinity);
      // Only mods that are new to the world get `on_level` here; the inbox drops it for the others as a duplicate.
      this.#announce(level, true);
    }
  }

  peerReset(player: WorldPlayer): void {
    this.#visibility.resend(player);
  }

  fileArrived(id: string, bytes: Uint8Array): void {
    const entry = this.#ground.index.get(id);
    this.#asked.delete(id);
    this.#isBusy = true;
    // Copied, so that the level does not keep the whole step's buffer alive.
    if (entry && bytes.length > 0 && !this.#archive.residents.has(id)) this.#archive.open(entry, new Uint8Array(bytes));
  }

  finishWork(): void {
    this.tick();
  }

  save(changes: RecordChange[]): void {
    this.#archive.write(changes);
  }

  tick(): void {
    const mustFinishLoads = this.#context.mustFinishLoads();
    const hasScanned = this.#policy.update(mustFinishLoads);
    if (hasScanned || this.#isBusy) this.#work(mustFinishLoads ? Infinity : BUDGET_PER_TICK);
    this.#visibility.update(hasScanned);
  }

  #work(budget: number): void {
    const { residents } = this.#archive;
    const { wanted } = this.#policy;
    const leaving = [...residents.values()].filter((level) => !wanted.has(level.id) || !this.#isCurrent(level));
    // Unloading gets half, so that neither side starves: a player who never stops must not leave levels piled up.
    let left = budget / 2;
    for (const level of leaving) if (left > 0) left = this.#unload(level, left);
    left += budget / 2;
    let inFlight = this.#asked.size;
    this.#isBusy = leaving.some(({ id }) => residents.has(id));
    for (const id of wanted) {
      const level = residents.get(id);
      if (level && (this.#ground.loaded.has(id) || !this.#isCurrent(level))) continue;
      if (level && left > 0) left = this.#load(level, left);
      if (this.#ground.loaded.has(id)) continue;
      this.#isBusy = true;
      if (this.#asked.has(id) || inFlight++ >= MOST_IN_FLIGHT || level) continue;
      this.#asked.add(id);
      this.#context.requestFile(id);
    }
  }

  /** This and `#unload` return what is left of the budget. */
  #load(level: ResidentLevel, budget: number): number {
    let left = budget;
    while (!level.isFullyLoaded && left > 0) left -= level.loadNext();
    this.#archive.changed(level);
    if (!level.isFullyLoaded) return left;
    this.#ground.set(level.id, level.baked.terrain);
    if (!level.announced) this.#announce(level, true);
    return left;
  }

  #unload(level: ResidentLevel, budget: number): number {
    let left = budget - 1;
    this.#ground.set(level.id, null);
    if (level.announced) this.#announce(level, false);
    while (!level.isEmpty && left > 0) left -= level.unloadNext();
    if (level.isEmpty) this.#archive.close(level);
    else this.#archive.changed(level);
    return left;
  }

  #announce(level: ResidentLevel, loaded: boolean): void {
    level.announced = loaded;
    for (const mod of this.#context.host.mods) mod.receive(["level", level.id, loaded, level.baked.header.name], HOST);
  }

  /** False for a level that was edited after it loaded. Its old version is unloaded, and then the new one is loaded. */
  #isCurrent({ id, hash }: ResidentLevel): boolean {
    return this.#ground.index.get(id)?.hash === hash;
  }
}
