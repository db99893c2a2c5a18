import type { ModHost } from "../sandbox/mod-host.ts";
import type { Requests } from "./link.ts";
import type { Replicator } from "./replication/replicator.ts";

/** Returns a function that reads what each mod has used since the last reading, or since the world started. */
export function usageMeter({ world, mods }: ModHost, replicator: Replicator): Requests["usage"] {
  const totals: { cpuMs: number; wireBytes: number }[] = [];
  let readAt = world.tick;
  return () => {
    const ticks = world.tick - readAt;
    readAt = world.tick;
    const usage = mods.map(({ id, index, budget, isolate, entities }) => {
      const before = totals[index] ?? { cpuMs: 0, wireBytes: 0 };
      const now = { cpuMs: budget.spentMs, wireBytes: replicator.bytesOf(index) };
      totals[index] = now;
      const spent = { cpuMs: now.cpuMs - before.cpuMs, wireBytes: now.wireBytes - before.wireBytes };
      return { id, ...spent, heapBytes: isolate?.heapBytes ?? 0, entities: entities.size };
    });
    return { ticks, mods: usage };
  };
}
