import type { Fault } from "../formats/diagnostic.ts";
import { didYouMean } from "../formats/nearest.ts";
import { quote, quoteAll } from "../formats/wording.ts";
import { isModId } from "./names.ts";
import { type ModsById, modsUsedBy } from "./order/load-order.ts";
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
  const { needs, wants } = from.manifest;
  if (modId !== from.id && ![...needs, ...wants].some((relation) => relation.id === modId)) {
    const message = `${quote(written)} belongs to ${modId}, which this mod neither needs nor wants`;
    return { code: "unneeded-mod", message, hint: `add ${quote(modId)} = "*" below [needs] or [wants]` };
  }
  const mod = modId === from.id ? from : modsUsedBy(from, enabled).find((used) => used.id === modId);
  if (!mod) return null;
  const items = declaredIn(mod);
  const item = items.find((each) => each.id === id);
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
  return { code: "unknown-name", message, hint: didYouMean(written, names, otherwise) };
}
