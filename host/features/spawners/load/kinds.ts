export type EntryKind = "spawner" | "rule" | "category";

export const KINDS = {
  category: { folder: "spawn_categories", record: "SpawnCategory", noun: "spawn category", path: "cat/creature" },
  rule: { folder: "spawn_rules", record: "SpawnRule", noun: "spawn rule", path: "spawn/boar" },
  spawner: { folder: "spawners", record: "Spawner", noun: "spawner", path: "spawner/meadow" },
} as const satisfies Record<EntryKind, object>;

export const ALL_KINDS: readonly EntryKind[] = ["spawner", "rule", "category"];

export const DATA_FOLDER = "data";

export function folderOf(kind: EntryKind): string {
  return `${DATA_FOLDER}/${KINDS[kind].folder}`;
}
