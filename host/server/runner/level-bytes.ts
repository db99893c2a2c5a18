import { LevelIndex } from "../../content/ground/level-index.ts";
import type { LevelEntry } from "../../content/ground/world-layout.ts";
import type { Loaded } from "../../load/load.ts";
import type { Input } from "../../simulation/link.ts";

/** Adds the level files' bytes to a step's inputs. Journals and recordings store only when each level arrived. */
export class LevelBytes {
  #known: { readonly levels: readonly LevelEntry[]; readonly index: LevelIndex<LevelEntry> } | undefined;

  /** Returns `inputs` itself when none of them is a level. */
  fill(inputs: readonly Input[], { content, files }: Pick<Loaded, "content" | "files">): readonly Input[] {
    const { ground } = content.map;
    if (ground.kind !== "levels" || !inputs.some(({ kind }) => kind === "file")) return inputs;
    if (this.#known?.levels !== ground.levels)
      this.#known = { levels: ground.levels, index: new LevelIndex(ground.levels) };
    const { index } = this.#known;
    return inputs.map((input) =>
      input.kind === "file" ? { ...input, bytes: files.get(index.get(input.id)?.hash ?? "") ?? input.bytes } : input,
    );
  }
}
