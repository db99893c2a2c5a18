import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { measured } from "../context.ts";
import type { HostedMod, Sandbox } from "../hosted-mod.ts";
import { startMod } from "../start-mod.ts";
import { startStopwatch } from "../stopwatch.ts";
import { maxMinFairShare } from "./max-min-fair-share.ts";

const REVIEW_TICKS = 2 * TICKS_PER_SECOND;
/** About what the host keeps for an entity with a collider. */
const ENTITY_MB = 1 / 1024;
/** A new isolate takes a few megabytes itself, so restarting one that is smaller than this gains nothing. */
const SMALL_HEAP_MB = 16;
/** The wait before a mod may be restarted again. It doubles with each restart. */
const FIRST_WAIT_TICKS = 10 * TICKS_PER_SECOND;
const WARNING_TICKS = 600 * TICKS_PER_SECOND;
const MOST_NAMED = 5;

interface HeapState {
  readonly mod: HostedMod;
  heapMb: number;
  /** The mod's `spentMs` when its heap was measured. The heap of a mod that has not run since has not grown. */
  measuredAt: number;
  /** The tick of the last review at which its heap was over its share. */
  overAt: number;
  restarts: number;
  nextRestart: number;
}

/** Returns a tick's check of `memory_mb`. A mod that is over its fair share is restarted, or may spawn no more. */
export function memoryBudget({ world, context, mods }: Sandbox): () => void {
  const all = mods.map(
    (mod): HeapState => ({ mod, heapMb: 0, measuredAt: -1, overAt: -1, restarts: 0, nextRestart: 0 }),
  );
  const { measurements, rules } = context;
  let warnedAt = -Infinity;

  function restart(heap: HeapState, heapMb: number): void {
    const { mod } = heap;
    heap.nextRestart = mod.world.tick + FIRST_WAIT_TICKS * 2 ** heap.restarts++;
    heap.measuredAt = -1;
    const elapsed = startStopwatch();
    // If the start fails, the mod keeps its old isolate.
    const hasStarted = startMod(mod, mod.definition, "restart") === null;
    mod.charge(measured(measurements, `${mod.id} restart`, elapsed()));
    if (!hasStarted) return;
    mod.log.remind(
      "heap",
      `is restarted, because the session is short of memory and its heap has ${Math.round(heapMb)} MB; keep less in module variables`,
    );
  }

  return (): void => {
    if (world.tick % REVIEW_TICKS !== 0) return;
    const heaps = all.filter(({ mod }) => mod.running);
    let liveMb = 0;
    for (const heap of heaps) {
      const { isolate, budget } = heap.mod;
      if (heap.measuredAt !== budget.spentMs) heap.heapMb = (isolate?.heapBytes ?? 0) / 2 ** 20;
      heap.measuredAt = budget.spentMs;
      liveMb += heap.heapMb + worldMbOf(heap.mod);
    }
    const totalMb = measured(measurements, "memory", liveMb);
    if (totalMb <= rules.session.memoryMb) return;

    const users = heaps.map((heap) => {
      const heapMb = measured(measurements, `${heap.mod.id} heap`, heap.heapMb);
      return { heap, heapMb, demand: heapMb + worldMbOf(heap.mod), weight: heap.mod.limits.heapMb };
    });
    const level = maxMinFairShare(users, rules.session.memoryMb);
    const over = users.filter(({ demand, weight }) => demand > level * weight).sort((a, b) => b.demand - a.demand);
    if (world.tick - warnedAt >= WARNING_TICKS) {
      warnedAt = world.tick;
      const named = over.slice(0, MOST_NAMED).map(({ heap, demand }) => `${heap.mod.id} (${Math.round(demand)} MB)`);
      const message = `The mods hold ${Math.round(totalMb)} MB, which is over the session's ${rules.session.memoryMb} MB. The heaviest are ${named.join(", ")}. Enable fewer, or raise memory_mb under [session] in server.toml`;
      context.log({ mod: "", level: "warn", message, tick: world.tick });
    }
    for (const { heap, heapMb, demand } of over) if (heapMb < demand / 2) holdBack(heap.mod);
    const large = over.filter(({ heapMb, demand }) => heapMb >= Math.max(SMALL_HEAP_MB, demand / 2));
    // A heap must be over twice in a row, since it may be mostly garbage. One slow restart at a time may be enough.
    const next = large.find(({ heap }) => heap.overAt === world.tick - REVIEW_TICKS && world.tick >= heap.nextRestart);
    for (const { heap } of large) heap.overAt = world.tick;
    if (next) restart(next.heap, next.heapMb);
  };
}

function worldMbOf(mod: HostedMod): number {
  return mod.spawnCaps.total * ENTITY_MB + storedMbOf(mod);
}

function storedMbOf({ memory }: HostedMod): number {
  return (memory.dataSize + memory.storageSize + memory.state.length) / 2 ** 20;
}

/** Caps the mod's spawns, or only warns if stored data is the cause: refusing data would lose it. */
function holdBack(mod: HostedMod): void {
  const { spawnCaps, log } = mod;
  const storedMb = storedMbOf(mod);
  if (storedMb > spawnCaps.total * ENTITY_MB) {
    const message = `has ${Math.round(storedMb)} MB in storage, state and entities' data, and the session is short of memory; keep less, or lower storage_kb and total_data_kb under [limits] in server.toml`;
    log.remind("stored", message);
    return;
  }
  for (const archetype of spawnCaps.archetypes) spawnCaps.set(archetype, "the session is short of memory");
  log.remind(
    "entities",
    `is held back, because the session is short of memory: it has ${spawnCaps.total} entities, and cannot spawn more; despawn what is no longer needed`,
  );
}
