import { folderName } from "../../../content/names.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import { didYouMean, nearest } from "../../../formats/nearest.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import { DATA_LIMITS } from "./data-limits.ts";
import type { DataNode, Links } from "./data-node.ts";
import { ALL_KINDS, type EntryKind, folderOf, KINDS } from "./kinds.ts";
import { isCalled, type Key, type NameKind, parseKey, type Scope } from "./scope.ts";

const MOST_LISTED = 8;

/** A reference from one mod's file to another mod. It breaks if that mod cannot load. */
export interface Reference {
  readonly node: DataNode;
  readonly targetMod: string;
}

/** Resolves the names in one entry of the mod `from`. */
export class Linker implements Links {
  readonly uses: Reference[] = [];
  /** Whether the entry is a patch that names something of an absent wanted mod, and so is not applied. */
  isSkipped = false;
  readonly #scope: Scope;
  readonly #from: InstalledMod;
  readonly #isPatch: boolean;

  constructor(scope: Scope, from: InstalledMod, isPatch: boolean) {
    this.#scope = scope;
    this.#from = from;
    this.#isPatch = isPatch;
  }

  entry(kind: EntryKind, node: DataNode): string | undefined {
    const key = this.#readKey(node, KINDS[kind].path);
    const mod = key && this.#find(kind, key, node);
    return mod && `${mod.id}:${key.path}`;
  }

  archetype(node: DataNode): string | undefined {
    const spell = (text: string) =>
      (text.includes(":") ? text : `${this.#from.id}:${text}`).replace(/[/:]archetype\//, ":");
    const key = this.#readKey(node, "boar", spell);
    const mod = key && this.#find("archetype", key, node);
    const name = mod && `${mod.id}/archetype/${key.path}`;
    if (name && this.#isPatch && this.#scope.context.absentArchetypes?.has(name)) this.isSkipped = true;
    return name;
  }

  block(node: DataNode): string | undefined {
    const { value } = node;
    const owners = value.kind === "string" ? this.#ownersOf(value.value) : [];
    if (value.kind === "string" && owners.length > 0) {
      const keys = owners.slice(0, MOST_LISTED).map((owner) => `${owner}:${value.value}`);
      return node.report(notAKey(value.value, `did you mean ${quoteAll(keys, "or")}?`));
    }
    const key = this.#readKey(node, "grass");
    const mod = key && this.#find("block", key, node);
    return mod && `${folderName(mod.id)}:${key.path}`;
  }

  /** Reads the `id` of a plain entry. The mod that it names must exist, but the key is new. */
  newKey(kind: EntryKind, node: DataNode): Key | undefined {
    const key = this.#readKey(node, KINDS[kind].path);
    const mod = key && this.#find(null, key, node);
    return mod && { mod: mod.id, path: key.path };
  }

  /** The mods that declare a block of this bare name. */
  #ownersOf(block: string): string[] {
    if (block.includes(":")) return [];
    const mods = [...this.#scope.context.mods.values()];
    return mods.filter((mod) => this.#scope.namesIn("block", mod).has(block)).map(({ id }) => this.#scope.nameOf(id));
  }

  #readKey(node: DataNode, example: string, spell = (text: string) => text): Key | undefined {
    const own = folderName(this.#from.id);
    const text = node.text(`${own}:${example}`);
    if (text === undefined) return undefined;
    const key = parseKey(spell(text));
    if (key) return key;
    const corrected = [text.trim().toLowerCase(), `${own}:${text}`].find(parseKey);
    const rule = `a mod's folder name, ":", and up to ${DATA_LIMITS.pathLength} letters, digits, "_", "-", "." and "/"`;
    const hint = corrected ? `did you mean ${quote(corrected)}?` : `write ${rule}, like "${own}:${example}"`;
    return node.report(notAKey(text, hint));
  }

  /** The closest dependency that has the key's mod name and declares the key. A null `kind` skips that last test. */
  #find(kind: NameKind | null, key: Key, node: DataNode): InstalledMod | undefined {
    const { tiers, absentWant } = this.#scope.candidates(key.mod, this.#from);
    for (const tier of tiers) {
      const mods = tier.filter((mod) => kind === null || this.#scope.namesIn(kind, mod).has(key.path));
      const [mod] = mods;
      if (!mod) continue;
      if (mods.length === 1) {
        const isOptional = this.#isPatch && tier === tiers[2];
        if (mod !== this.#from && !isOptional) this.uses.push({ node, targetMod: mod.id });
        return mod;
      }
      if (!this.#scope.context.isKnown(key.mod, kind, this.#from)) return undefined;
      const ids = mods.slice(0, MOST_LISTED).map(({ id }) => id);
      const message = `${quote(`${key.mod}:${key.path}`)} could be that of ${quoteAll(ids, "or")}`;
      const hint = `name the author too, as in "${mod.id}:${key.path}", or list only that mod below [needs]`;
      return node.report({ code: "ambiguous-key", message, hint });
    }
    if (absentWant && this.#isPatch) this.isSkipped = true;
    else if (this.#scope.context.isKnown(key.mod, kind, this.#from)) node.report(this.#missing(kind, key, node));
    return undefined;
  }

  #missing(kind: NameKind | null, key: Key, node: DataNode): Fault {
    const [mod] = this.#scope.candidates(key.mod, this.#from).tiers.flat();
    const isShown = !node.origin.log.isFull;
    if (!mod || kind === null) {
      const fault = this.#missingMod(key, isShown);
      return kind === "block" && fault.code === "unknown-mod" ? { ...fault, code: "DATA010" } : fault;
    }
    const names = isShown ? [...this.#scope.namesIn(kind, mod)] : [];
    const meant = nearest(key.path, names);
    const has = names.length > 0 && names.length <= MOST_LISTED ? `; it has ${quoteAll(names, "and")}` : "";
    const absent = (noun: string, otherwise: string) => ({
      message: `${mod.id} declares no ${noun} ${quote(key.path)}`,
      hint: meant === undefined ? otherwise + has : `did you mean "${key.mod}:${meant}"?`,
    });
    const declare = `declare it with [[declares.${kind}]] in that mod's mod.toml`;
    if (kind === "block") return { code: "DATA010", ...absent(kind, declare) };
    if (kind === "archetype") return { code: "unknown-archetype", ...absent(kind, declare) };
    const { noun, record } = KINDS[kind];
    const other = ALL_KINDS.find((kind) => this.#scope.namesIn(kind, mod).has(key.path));
    if (other && (this.#isPatch || meant === undefined)) {
      const hint = `that is a ${KINDS[other].noun}, which is declared and patched in ${folderOf(other)}`;
      return { code: "unknown-entry", ...absent(noun, ""), hint };
    }
    const plain = `declare ${record}(id: "${key.mod}:${key.path}") in a plain .ron file in ${folderOf(kind)}`;
    const patchOnly = this.#isPatch ? "; an .update.ron or .final.ron file only changes what exists" : "";
    return { code: "unknown-entry", ...absent(noun, plain + patchOnly) };
  }

  #missingMod({ mod: name, path }: Key, isShown: boolean): Fault {
    const { mods, installed, leftOut } = this.#scope.context;
    const { absentWant } = this.#scope.candidates(name, this.#from);
    const sameName = isShown ? installed.filter((id) => isCalled(id, name)) : [];
    const broken = sameName.find((id) => leftOut.has(id));
    if (broken) return brokenUse(broken);
    const unknown = (hint: string): Fault => ({
      code: "unknown-mod",
      message: `${quote(`${name}:${path}`)} is of the mod ${quote(name)}, and no enabled mod has that name`,
      hint,
    });
    if (absentWant) return unknown(`move ${absentWant} from [wants] to [needs]: only a patch can do without it`);
    const listed = `list it below [needs] in mod.toml${this.#isPatch ? ", or below [wants] to patch it only when it is there" : ""}`;
    if (sameName[0]) return unknown(`${sameName[0]} is installed: ${listed}`);
    const names = isShown ? [...mods.keys()].map((id) => (name.includes(":") ? id : folderName(id))) : [];
    const otherwise = `this mod's own keys begin with "${folderName(this.#from.id)}:"; install any other mod, and ${listed}`;
    return unknown(didYouMean(name, names, otherwise));
  }
}

export function brokenUse(id: string): Fault {
  return { code: "broken-dependency", message: `this comes from ${id}, which cannot load`, hint: `mend ${id} first` };
}

function notAKey(text: string, hint: string): Fault {
  return { code: "bad-name", message: `${quote(text)} is not a key of the form <mod>:<path>`, hint };
}
