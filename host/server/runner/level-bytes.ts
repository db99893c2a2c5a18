import type { WorldLayout } from "../../content/ground/world-layout.ts";
import type { Loaded } from "../../load/load.ts";
import type { Input } from "../../simulation/link.ts";

const hashesByLevel = new WeakMap<WorldLayout, ReadonlyMap<string, string>>();

/** Adds the level files' bytes to a step's inputs. Journals and recordings store only when each level arrived. */
export function withLevelBytes(inputs: readonly Input[], loaded: Pick<Loaded, "content" | "files">): readonly Input[] {
  const { ground } = loaded.content.map;
  if (ground.kind !== "levels" || !inputs.some(({ kind }) => kind === "file")) return inputs;
  const hashes = hashesByLevel.get(ground) ?? new Map(ground.levels.map(({ id, hash }) => [id, hash]));
  hashesByLevel.set(ground, hashes);
  return inputs.map((input) =>
    input.kind === "file" ? { ...input, bytes: loaded.files.get(hashes.get(input.id) ?? "") ?? input.bytes } : input,
  );
}
