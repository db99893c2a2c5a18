export type Kind = "spawner" | "rule" | "category";

export const KINDS = {
  category: { folder: "spawn_categories", record: "SpawnCategory", noun: "spawn category", path: "cat/creature" },
  rule: { folder: "spawn_rules", record: "SpawnRule", noun: "spawn rule", path: "spawn/boar" },
  spawner: { folder: "spawners", record: "Spawner", noun: "spawner", path: "spawner/meadow" },
} as const satisfies Record<Kind, object>;

export const ALL_KINDS: readonly Kind[] = ["spawner", "rule", "category"];

/** In the order in which they are applied. */
export const PASSES = ["plain", "update", "final"] as const;
export type Pass = (typeof PASSES)[number];

export const DATA_FOLDER = "data";

export function folderOf(kind: Kind): string {
  return `${DATA_FOLDER}/${KINDS[kind].folder}`;
}
