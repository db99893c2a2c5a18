import type { Fault } from "../formats/diagnostic.ts";
import { didYouMean } from "../formats/nearest.ts";
import { quote, quoteAll } from "../formats/wording.ts";
import { isModId } from "./names.ts";
import { type ModsById, matching, modsUsedBy } from "./order/load-order.ts";
import type { InstalledMod } from "./workshop.ts";

/** A kind of thing that mods declare under `[[declares.<kind>]]`, and name as `author:mod/<kind>/<id>`. */
export interface NameKind<Item> {
  readonly kind: string;
  declaredIn(mod: InstalledMod): readonly Item[];
}

export interface Resolved<Item> {
  /** In full. */
  readonly name: string;
  readonly mod: InstalledMod;
  readonly item: Item;
}

const MOST_LISTED = 10;

/**
 * Finds what a name in `from`'s manifest means: a bare id is the mod's own, and a full name is of a mod that it needs or
 * wants. Returns null for a wanted mod that is not enabled.
 */
export function resolveName<Item extends { readonly id: string }>(
  written: string,
  { kind, declaredIn }: NameKind<Item>,
  from: InstalledMod,
  enabled: ModsById,
): Resolved<Item> | Fault | null {
  const [modId = "", ...path] = written.includes(":") ? written.split("/") : [from.id, kind, written];
  const [writtenKind, id = ""] = path;
  if (!isModId(modId) || writtenKind !== kind || path.length !== 2) {
    const hint = `write ${quote(`${isModId(modId) ? modId : "author:mod"}/${kind}/${path.at(-1) ?? "id"}`)}`;
    return { code: "bad-name", message: `${quote(written)} is not the full name of a mod's ${kind}`, hint };
  }
  const mod = resolveMod(modId, `${quote(written)} belongs`, from, enabled);
  if (!mod || "code" in mod) return mod;
  const items = declaredIn(mod);
  const item = items[indexOf(items).get(id) ?? -1];
  if (item) return { name: `${modId}/${kind}/${id}`, mod, item };
  const prefix = written.slice(0, written.length - id.length);
  const names = items.map((each) => prefix + each.id);
  const otherwise =
    names.length > 0
      ? `it has ${quoteAll(names.slice(0, MOST_LISTED), "and")}`
      : mod === from
        ? `declare it under [[declares.${kind}]], or give another mod's in full: "author:mod/${kind}/${id}"`
        : "it declares none";
  const message = `${modId} declares no ${kind} ${quote(id)}`;
  const elsewhere = (mod === from ? modsUsedBy(from, enabled) : [])
    .filter((other) => indexOf(declaredIn(other)).has(id))
    .map((other) => `${other.id}/${kind}/${id}`);
  return { code: "unknown-name", message, hint: didYouMean(written, [...elsewhere, ...names], otherwise) };
}

/** Finds `from` itself, or a mod that it needs or wants; null if that is not enabled. `subject` precedes "to <mod>". */
export function resolveMod(
  id: string,
  subject: string,
  from: InstalledMod,
  enabled: ModsById,
): InstalledMod | Fault | null {
  if (id === from.id) return from;
  const relations = [...from.manifest.needs, ...from.manifest.wants].filter((relation) => relation.id === id);
  if (relations.length > 0) return matching(relations, enabled)[0] ?? null;
  const message = `${subject} to ${id}, which this mod neither needs nor wants`;
  return { code: "unneeded-mod", message, hint: `add ${quote(id)} = "*" below [needs] or [wants]` };
}

/** Kept for each list, since a mod may name each of another's 20,000 archetypes. */
const indices = new WeakMap<object, ReadonlyMap<string, number>>();

function indexOf(items: readonly { readonly id: string }[]): ReadonlyMap<string, number> {
  const index = indices.get(items) ?? new Map(items.map(({ id }, at) => [id, at]));
  indices.set(items, index);
  return index;
}
