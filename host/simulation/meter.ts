import type { ModHost } from "../sandbox/mod-host.ts";
import type { ModUsage } from "./link.ts";
import type { Replicator } from "./replication/replicator.ts";

/** Reads what each mod has used of one world. */
export class Meter {
  readonly #host: ModHost;
  readonly #replicator: Replicator;
  readonly #before: { cpuMs: number; wireBytes: number }[] = [];
  #tick: number;

  constructor(host: ModHost, replicator: Replicator) {
    this.#host = host;
    this.#replicator = replicator;
    this.#tick = host.world.tick;
  }

  /** Since the last reading, or the world's start. */
  read(): { ticks: number; mods: ModUsage[] } {
    const ticks = this.#host.world.tick - this.#tick;
    this.#tick += ticks;
    const mods = this.#host.mods.map(({ id, index, budget, isolate, entities }) => {
      const before = this.#before[index] ?? { cpuMs: 0, wireBytes: 0 };
      const now = { cpuMs: budget.spentMs, wireBytes: this.#replicator.bytesOf(index) };
      this.#before[index] = now;
      const spent = { cpuMs: now.cpuMs - before.cpuMs, wireBytes: now.wireBytes - before.wireBytes };
      return { id, ...spent, heapBytes: isolate?.heapBytes ?? 0, entities: entities.size };
    });
    return { ticks, mods };
  }
}
