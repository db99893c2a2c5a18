import { folderName, isName } from "../../../content/names.ts";
import { accepts, type ModsById } from "../../../content/order/load-order.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { getOrCreate, groupBy } from "../../../formats/multimap.ts";
import { BLOCKS } from "../../maps/declare.ts";
import { DATA_LIMITS } from "./data-limits.ts";
import type { EntryKind } from "./kinds.ts";

/** `mod` is a folder's name, or a whole id. */
export interface Key {
  readonly mod: string;
  readonly path: string;
}

export interface LinkContext {
  /** The mods whose names count, in load order. */
  readonly mods: ModsById;
  /** The ids of all installed mods. */
  readonly installed: readonly string[];
  /** The ids of the selected mods that cannot load. */
  readonly leftOut: ReadonlySet<string>;
  /** The full names of the archetypes that are left out, because they extend one of an absent wanted mod. */
  readonly absentArchetypes?: ReadonlySet<string>;
  /** Whether this mod name's declarations of this kind were all read. If not, unknown names are not reported. */
  isKnown(name: string, kind: NameKind | null, from: InstalledMod): boolean;
}

const PATH = /^[\w.-]+(\/[\w.-]+)*$/;

/** `<mod>:<path>` or `<author>:<mod>:<path>`. */
export function parseKey(text: string): Key | undefined {
  const colon = text.lastIndexOf(":");
  const [mod, path] = [text.slice(0, Math.max(0, colon)), text.slice(colon + 1)];
  const names = mod.split(":", 3);
  const isValid = names.length < 3 && names.every(isName) && path.length <= DATA_LIMITS.pathLength && PATH.test(path);
  return isValid ? { mod, path } : undefined;
}

export function isCalled(id: string, name: string): boolean {
  return id === name || folderName(id) === name;
}

/** Knows which mods the first part of a key can mean, and what each of them declares. */
export class Scope {
  readonly context: LinkContext;
  /** The paths that each mod declares, by kind and mod id. */
  readonly #names = new Map<string, Set<string>>();
  readonly #byName: ReadonlyMap<string, InstalledMod[]>;
  readonly #candidates = new Map<string, Candidates>();

  constructor(context: LinkContext) {
    this.context = context;
    this.#byName = groupBy(context.mods.values(), ({ id }) => folderName(id));
  }

  /** The mod's folder name if no other mod shares it, else its full id. */
  nameOf(id: string): string {
    return (this.#byName.get(folderName(id))?.length ?? 0) > 1 ? id : folderName(id);
  }

  declare(kind: EntryKind, mod: string, path: string): void {
    getOrCreate(this.#names, `${kind} ${mod}`, () => new Set()).add(path);
  }

  /** What a mod declares of one kind, by the part of each key after the mod's name. */
  namesIn(kind: NameKind, { id, manifest }: InstalledMod): ReadonlySet<string> {
    const declared = kind === "archetype" ? manifest.archetypes : kind === "block" ? manifest.get(BLOCKS) : [];
    return getOrCreate(this.#names, `${kind} ${id}`, () => new Set(declared.map((each) => each.id)));
  }

  candidates(name: string, from: InstalledMod): Candidates {
    return getOrCreate(this.#candidates, `${from.id} ${name}`, () => this.#findCandidates(name, from));
  }

  #findCandidates(name: string, from: InstalledMod): Candidates {
    const { mods } = this.context;
    const [needs, wants] = [from.manifest.needs, from.manifest.wants].map((relations) =>
      relations.filter(({ id }) => isCalled(id, name)),
    );
    const absentWant = wants?.find(({ id, range }) => {
      const mod = mods.get(id);
      return !mod || !accepts(range, mod);
    })?.id;
    const present = [needs, wants].map((relations = []) =>
      relations.flatMap(({ id }) => (id === absentWant ? [] : (mods.get(id) ?? []))),
    );
    // A mod of the same name by another author does not replace a wanted mod.
    const others = absentWant ? [] : (this.#byName.get(folderName(name)) ?? []).filter(({ id }) => isCalled(id, name));
    return { tiers: [isCalled(from.id, name) ? [from] : [], ...present, others], absentWant };
  }
}

interface Candidates {
  /** In order of precedence: the mod itself, the mods that it needs, those that it wants, and all enabled mods. */
  readonly tiers: readonly (readonly InstalledMod[])[];
  /** The id of a wanted mod of that name which is absent, or has the wrong version. */
  readonly absentWant: string | undefined;
}

/** What a key can name. */
export type NameKind = EntryKind | "archetype" | "block";
