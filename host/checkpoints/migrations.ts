import type { Content, Mod } from "../content/content.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import type { RecordChange, SaveRecord } from "../saves/records.ts";
import { decodeJson, encodeJson, type RecordsByKind, sortRecords } from "./records.ts";
import type { SavedMod } from "./saved-forms.ts";
import { switchMap } from "./switch-map.ts";

/** Whether a start with this content may migrate data that no snapshot has been taken for. */
export function mayMigrate(records: readonly SaveRecord[], { map, mods }: Content): boolean {
  const sorted = sortRecords(switchMap(records, map.name).records);
  return mods.some((mod) => unmigrated(sorted, mod));
}

/** Call once the mods have started. Without it, a migration that fails would cost a snapshot at every start. */
export function noteFailedMigrations({ mods }: ModHost, records: RecordsByKind, changes: RecordChange[]): void {
  for (const { id, running, definition } of mods) {
    const saved = running ? undefined : unmigrated(records, definition);
    if (saved)
      changes.push(["mod", id, encodeJson({ ...saved, failedVersion: definition.version } satisfies SavedMod)]);
  }
}

function unmigrated(records: RecordsByKind, { id, version }: Mod): SavedMod | undefined {
  const bytes = records("mod").get(id);
  const saved = bytes && decodeJson<SavedMod>(bytes);
  return saved && ![null, version].includes(saved.version) && saved.failedVersion !== version ? saved : undefined;
}
