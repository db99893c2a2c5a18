import type { InstalledMod } from "../../../content/workshop.ts";
import { BLOCKS } from "../../maps/declare.ts";
import type { EntryKind } from "./kinds.ts";

/** What a key can name. */
export type Sort = EntryKind | "archetype" | "block";

/** What each mod declares, by the part of its key after the mod's name. */
export class NameCatalog {
  readonly #names = new Map<string, Set<string>>();

  add(kind: EntryKind, mod: string, path: string): void {
    const names = this.#names.get(`${kind} ${mod}`) ?? new Set();
    this.#names.set(`${kind} ${mod}`, names.add(path));
  }

  namesIn(sort: Sort, { id, manifest }: InstalledMod): ReadonlySet<string> {
    const declared = sort === "archetype" ? manifest.archetypes : sort === "block" ? manifest.get(BLOCKS) : [];
    const names = this.#names.get(`${sort} ${id}`) ?? new Set(declared.map((each) => each.id));
    this.#names.set(`${sort} ${id}`, names);
    return names;
  }
}
