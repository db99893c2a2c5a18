import type { LevelGround } from "../../content/ground/level-ground.ts";
import type { LevelEntry, WorldLayout } from "../../content/ground/world-layout.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import { HOST } from "../../world/entity-table.ts";
import type { System, SystemContext } from "../system.ts";
import { LEVEL_COMMANDS, LEVEL_QUERIES } from "./system/level-access.ts";
import { LevelArchive } from "./system/level-archive.ts";
import { levelPolicy } from "./system/level-policy.ts";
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

export interface WorldSystem extends System {
  /** The `jointKey`s of the levels' objects that are not loaded. */
  unloadedJointKeys?(): Iterable<number>;
}

/** Streams the levels of a world. Any other map has no levels, and only needs scripts' queries answered. */
export function worldSystem(context: SystemContext): WorldSystem {
  const { ground } = context.host.world.map;
  const streaming = ground.kind === "levels" && streamer(context, ground);
  return { commands: LEVEL_COMMANDS, queries: LEVEL_QUERIES, ...streaming };
}

/**
 * Loads and unloads a world's levels. It asks the supervisor for each level's bytes, which arrive as an input of a later
 * step. A level has ground only while it is fully loaded, and until then everything in it stands still.
 */
function streamer(context: SystemContext, layout: WorldLayout): WorldSystem {
  const { host, pages, records, reset } = context;
  const owner = host.named(host.world.map.name.split("/")[0] ?? "") as HostedMod;
  warmUpLevelLoading();
  const ground = host.world.physics.map.ground as LevelGround<LevelEntry>;
  const archive = new LevelArchive({ host, owner, pages }, ground.index, records, reset.includes(owner.id));
  const findWanted = levelPolicy(host, layout, archive);
  const visibility = new LevelVisibility(host, ground);
  const asked = new Set<string>();
  let wanted: ReadonlySet<string> = new Set();
  let isBusy = true;

  function start(): void {
    for (const level of archive.residents.values()) {
      if (!level.announced) continue;
      if (isCurrent(level)) load(level, Infinity);
      // Only mods that are new to the world get `on_level` here; the inbox drops it for the others as a duplicate.
      announce(level, true);
    }
  }

  function fileArrived(id: string, bytes: Uint8Array): void {
    const entry = ground.index.get(id);
    asked.delete(id);
    isBusy = true;
    // Copied, so that the level does not keep the whole step's buffer alive.
    if (entry && bytes.length > 0 && !archive.residents.has(id)) archive.open(entry, new Uint8Array(bytes));
  }

  function tick(): void {
    const mustFinishLoads = context.mustFinishLoads();
    const before = wanted;
    wanted = findWanted(mustFinishLoads);
    const hasScanned = wanted !== before;
    if (hasScanned || isBusy) work(mustFinishLoads ? Infinity : BUDGET_PER_TICK);
    visibility.update(hasScanned);
  }

  function work(budget: number): void {
    const { residents } = archive;
    const leaving = [...residents.values()].filter((level) => !wanted.has(level.id) || !isCurrent(level));
    // Unloading gets half, so that neither side starves: a player who never stops must not leave levels piled up.
    let left = budget / 2;
    for (const level of leaving) if (left > 0) left = unload(level, left);
    left += budget / 2;
    let inFlight = asked.size;
    isBusy = leaving.some(({ id }) => residents.has(id));
    for (const id of wanted) {
      const level = residents.get(id);
      if (level && (ground.loaded.has(id) || !isCurrent(level))) continue;
      if (level && left > 0) left = load(level, left);
      if (ground.loaded.has(id)) continue;
      isBusy = true;
      if (asked.has(id) || inFlight++ >= MOST_IN_FLIGHT || level) continue;
      asked.add(id);
      context.requestFile(id);
    }
  }

  /** This and `unload` return what is left of the budget. */
  function load(level: ResidentLevel, budget: number): number {
    let left = budget;
    while (!level.isFullyLoaded && left > 0) left -= level.loadNext();
    archive.changed(level);
    if (!level.isFullyLoaded) return left;
    ground.set(level.id, level.baked.terrain);
    if (!level.announced) announce(level, true);
    return left;
  }

  function unload(level: ResidentLevel, budget: number): number {
    let left = budget - 1;
    ground.set(level.id, null);
    if (level.announced) announce(level, false);
    while (!level.isEmpty && left > 0) left -= level.unloadNext();
    if (level.isEmpty) archive.close(level);
    else archive.changed(level);
    return left;
  }

  function announce(level: ResidentLevel, loaded: boolean): void {
    level.announced = loaded;
    for (const mod of host.mods) mod.receive(["level", level.id, loaded, level.baked.header.name], HOST);
  }

  /** False for a level that was edited after it loaded. Its old version is unloaded, and then the new one is loaded. */
  function isCurrent({ id, hash }: ResidentLevel): boolean {
    return ground.index.get(id)?.hash === hash;
  }

  return {
    placedUids: () => [...archive.residents.values()].flatMap((level) => level.saved.uids),
    unloadedJointKeys: () => archive.jointKeys(),
    start,
    peerReset: (player) => visibility.resend(player),
    fileArrived,
    finishWork: tick,
    tick,
    save: (changes) => archive.write(changes),
  };
}
