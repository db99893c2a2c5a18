import type { RecordsByKind } from "../../../checkpoints/records-by-kind.ts";
import { decodeJson, encodeJson } from "../../../checkpoints/saved-forms.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import type { RecordChange } from "../../../saves/records.ts";
import { Spawning } from "../system.ts";
import type { SpawnerTimers } from "./live-spawner.ts";

/**
 * Sets the spawners up with their saved timers. Those of a mod that is `reset`, and of a spawner that its mod no longer
 * has, are dropped by an entry in `changes`. An absent mod's are kept.
 */
export function restoreSpawners(
  host: ModHost,
  records: RecordsByKind,
  reset: readonly string[],
  changes: RecordChange[],
): Spawning {
  const saved = [...records("spawner")].map(([key, bytes]) => [key, decodeJson<SpawnerTimers>(bytes)] as const);
  const kept = new Map(saved.filter(([, { mod }]) => !reset.includes(mod)));
  const spawning = new Spawning(host, kept);
  const keys = new Set(spawning.spawners.map(({ definition }) => definition.key));
  for (const [key, { mod }] of saved)
    if (!kept.has(key) || (host.named(mod) && !keys.has(key))) changes.push(["spawner", key, null]);
  return spawning;
}

export function writeSpawners({ unsaved }: Spawning, tick: number, changes: RecordChange[]): void {
  for (const { definition, checked, respawns } of unsaved) {
    const timers: SpawnerTimers = { mod: definition.mod, checked, deaths: respawns.waitingAt(tick) };
    changes.push(["spawner", definition.key, encodeJson(timers)]);
  }
  unsaved.clear();
}
