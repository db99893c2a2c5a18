import type { InstalledMod } from "../../../content/workshop.ts";
import { BLOCKS } from "../../maps/declare.ts";
import type { Kind } from "./kinds.ts";

/** What a key can name. */
export type Sort = Kind | "archetype" | "block";

/** What each mod declares, by the part of its key after the mod's name. */
export class Catalog {
  readonly #names = new Map<string, Set<string>>();

  add(kind: Kind, mod: string, path: string): void {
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
