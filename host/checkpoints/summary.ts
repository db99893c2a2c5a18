import type { Json } from "../../sdk/json.ts";
import { getOrCreate } from "../formats/multimap.ts";
import type { SaveRecord } from "../saves/records.ts";
import { decodeJson, parseStorageKey, readPages, sortRecords } from "./records.ts";
import type { SavedMod } from "./saved-forms.ts";

/** What a save holds of one mod, in the world that was played last. */
export interface ModSummary {
  readonly id: string;
  /** The version that last ran in this world; null if no script of the mod has. */
  version: string | null;
  /** How many it has spawned, those that wait for its return included. */
  entities: number;
  state: Json;
  readonly storage: Record<string, Json>;
}

/** In the order of the mods' ids. */
export function summarizeMods(all: readonly SaveRecord[]): ModSummary[] {
  const records = sortRecords(all);
  const mods = new Map<string, ModSummary>();
  // A key of `storage` can be "__proto__".
  const summaryOf = (id: string): ModSummary =>
    getOrCreate(mods, id, () => ({ id, version: null, entities: 0, state: {}, storage: Object.create(null) }));
  for (const [id, bytes] of records("mod")) {
    const { version, state } = decodeJson<SavedMod>(bytes);
    Object.assign(summaryOf(id), { version, state: JSON.parse(state) });
  }
  for (const [name, bytes] of records("storage")) {
    const [id, key] = parseStorageKey(name);
    summaryOf(id).storage[key] = decodeJson(bytes);
  }
  for (const { entity } of readPages(records))
    if (entity.spawner !== null && !entity.dead) summaryOf(entity.spawner).entities++;
  return [...mods.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}
