import type * as Prometheus from "prom-client";
import { importOptional, requirePackages } from "../../runtime/optional-packages.ts";
import type { Stepped } from "../clock.ts";
import type { Profiler } from "../profiler.ts";
import type { HostSession } from "../session.ts";

export const METRICS_PACKAGE = "prom-client";

/** Prometheus metrics of this process's sessions, summed by kind, since labels per session would grow forever. */
export interface Metrics {
  readonly contentType: string;
  render(): Promise<string>;
  watch(kind: string, session: HostSession, profiler: Profiler): Watch;
  /** Adds a gauge, which is read at each scrape. */
  gauge(name: string, help: string, read: () => number): void;
}

interface Watch {
  /** Call this instead of the profiler's `stepped`. */
  readonly stepped: Stepped;
  close(): void;
}

interface Watched {
  readonly kind: string;
  readonly session: HostSession;
  latest: readonly { readonly id: string; readonly heapBytes: number; readonly entities: number }[];
}

/** One bucket ends at the length of a tick, which shows the share of late ticks. */
const TICK_BUCKETS = [0.0005, 0.001, 0.002, 0.004, 0.008, 0.0167, 0.033, 0.1, 0.25, 1];

/** Rejects with install instructions if prom-client is missing. `kinds` with no session are reported as 0. */
export async function openMetrics(kinds: readonly string[] = []): Promise<Metrics> {
  requirePackages("--metrics", [METRICS_PACKAGE]);
  const prometheus = await importOptional<typeof Prometheus>(METRICS_PACKAGE);
  const registry = new prometheus.Registry();
  prometheus.collectDefaultMetrics({ register: registry });
  const named = (name: string, help: string, ...labelNames: string[]) => {
    return { name: `modyard_${name}`, help, labelNames, registers: [registry] };
  };
  const gauge = (name: string, help: string, ...labels: string[]) => new prometheus.Gauge(named(name, help, ...labels));
  const counter = (name: string, help: string) => new prometheus.Counter(named(name, help, "kind", "mod"));

  const ticks = new prometheus.Histogram({
    ...named("tick_seconds", "How long a tick took, as the supervisor saw it.", "kind"),
    buckets: TICK_BUCKETS,
  });
  const cpu = counter("mod_cpu_seconds_total", "CPU time that a mod has been charged.");
  const wire = counter("mod_wire_bytes_total", "Bytes that a mod's entities have taken on the wire.");
  const levels = {
    sessions: gauge("sessions", "Sessions that are running.", "kind"),
    peers: gauge("peers", "Players who are connected.", "kind"),
    heap: gauge("mod_heap_bytes", "Memory in a mod's isolates.", "kind", "mod"),
    entities: gauge("mod_entities", "Entities that a mod has.", "kind", "mod"),
    disabled: gauge("mod_disabled", "Sessions in which a mod has been disabled.", "kind", "mod"),
  };
  const watched = new Set<Watched>();

  return {
    contentType: registry.contentType,
    render() {
      for (const level of Object.values(levels)) level.reset();
      for (const kind of kinds) for (const level of [levels.sessions, levels.peers]) level.set({ kind }, 0);
      for (const { kind, session, latest } of watched) {
        levels.sessions.inc({ kind });
        levels.peers.inc({ kind }, session.seats.size);
        for (const { id: mod, heapBytes, entities } of latest) {
          levels.heap.inc({ kind, mod }, heapBytes);
          levels.entities.inc({ kind, mod }, entities);
          levels.disabled.inc({ kind, mod }, Number(session.disabled.has(mod)));
        }
      }
      return registry.metrics();
    },
    watch(kind, session, profiler) {
      const own: Watched = { kind, session, latest: [] };
      const ownTicks = ticks.labels({ kind });
      watched.add(own);
      profiler.onSample = (mods) => {
        own.latest = mods;
        for (const { id: mod, cpuMs, wireBytes } of mods) {
          // A counter throws on a negative amount, and a restarted mod counts from zero again.
          cpu.inc({ kind, mod }, Math.max(0, cpuMs) / 1000);
          wire.inc({ kind, mod }, Math.max(0, wireBytes));
        }
      };
      return {
        stepped(count, ms) {
          for (let tick = 0; tick < count; tick++) ownTicks.observe(ms / count / 1000);
          return profiler.stepped();
        },
        close: () => void watched.delete(own),
      };
    },
    gauge(name, help, read) {
      const made: Prometheus.Gauge = new prometheus.Gauge({ ...named(name, help), collect: () => made.set(read()) });
    },
  };
}
