import { BUILT_IN_KINDS } from "../../../../sdk/map-objects/shapes.ts";
import type { Archetype, Mod, Shape } from "../../../content/content.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import { addTo, getOrCreate } from "../../../formats/multimap.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { ObjectKind } from "./built-prop.ts";

type PropKind = Shape["kind"] | ObjectKind | Archetype;

/** After this many unknown kinds in a map, no more spelling suggestions are looked for, since each is slow. */
const MOST_SUGGESTIONS = 50;

/**
 * Resolves the `kind` names in one mod's maps. A bare name means a shape, else the mod's own object or archetype, else
 * that of a mod in its `[needs]` or `[wants]`.
 */
export class KindFinder {
  readonly #mod: Pick<Mod, "id" | "dependencies">;
  readonly #byName = new Map<string, (ObjectKind | Archetype)[]>();
  readonly #found = new Map<string, PropKind | Fault>();
  #unknown = 0;

  constructor(mod: Pick<Mod, "id" | "dependencies">, kinds: readonly ObjectKind[], archetypes: readonly Archetype[]) {
    this.#mod = mod;
    for (const each of [...kinds, ...archetypes]) {
      for (const name of [each.name, bareName(each)]) addTo(this.#byName, name, each);
    }
  }

  /** Resolves a kind as a map writes it. A fault's message is worded to follow the prop's name. */
  find(written: string): PropKind | Fault {
    return getOrCreate(this.#found, written, () => this.#lookUp(written));
  }

  /** The shortest name by which this mod's maps can place a kind. Undefined if they cannot. */
  nameOf(kind: ObjectKind | Archetype): string | undefined {
    return [bareName(kind), kind.name].find((name) => this.find(name) === kind);
  }

  #lookUp(written: string): PropKind | Fault {
    if (BUILT_IN_KINDS.includes(written)) return written as Shape["kind"];
    const { id, dependencies } = this.#mod;
    const matches = this.#byName.get(written) ?? [];
    const near = matches.filter(({ mod }) => dependencies.includes(mod));
    const nearObjects = near.filter((each) => "placement" in each);
    const candidates = nearObjects.length > 0 ? nearObjects : near;
    const found = matches.find(({ mod }) => mod === id) ?? (candidates.length === 1 ? candidates[0] : undefined);
    if (found) return found;
    if (candidates.length > 1) {
      const names = candidates.slice(0, 12).map(({ name }) => name);
      const message = `${candidates.length} mods declare the kind ${quote(written)}`;
      return { code: "ambiguous-kind", message, hint: `name one in full: ${quoteAll(names, "or")}` };
    }
    const [foreign] = matches;
    if (!foreign)
      return {
        code: "unknown-kind",
        message: `the kind ${quote(written)} is not declared`,
        hint: this.#hintFor(written),
      };
    const message = `the kind ${quote(written)} belongs to ${foreign.mod}, which ${id} does not depend on`;
    return { code: "unknown-kind", message, hint: `add "${foreign.mod}" = "*" below [needs] in mod.toml` };
  }

  #hintFor(written: string): string {
    const declare =
      "declare it with defineMapObject in the script, or enable the mod that does and list it below [needs]";
    if (++this.#unknown > MOST_SUGGESTIONS) return declare;
    const names = [...this.#byName.keys()].filter((name) => name.includes("/") === written.includes("/"));
    return didYouMean(written, [...names, ...BUILT_IN_KINDS], declare);
  }
}

function bareName({ name }: ObjectKind | Archetype): string {
  return name.slice(name.lastIndexOf("/") + 1);
}
