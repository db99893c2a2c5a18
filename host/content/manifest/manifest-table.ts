import type { Field } from "../../formats/toml/fields.ts";
import { listOf } from "../../formats/toml/read-table.ts";
import { quote } from "../../formats/wording.ts";
import { CONTENT_LIMITS } from "../content-limits.ts";

/** A key in mod.toml. `Manifest.get` gives its value. */
export interface ManifestTable<Value = unknown> {
  readonly key: string;
  /** The key is at the top of the file. Otherwise it is under `[declares]`. */
  readonly isTopLevel?: true;
  readonly field: Field<Value>;
  /** The value when the key is missing or wrong. */
  readonly absent: Value;
  /** Hints for wrong keys that people write instead, under `[declares]` and at the top of the file. */
  readonly mistakes?: { readonly [Where in "declares" | "top"]?: Readonly<Record<string, string>> };
}

/** `[[declares.<key>]]`: a list of tables that each have a unique `id`. */
export function tableList<Item>(key: string, item: Field<Item>, most?: number): ManifestTable<readonly Item[]> {
  return {
    key,
    field: uniqueById(key, item, most),
    absent: [],
    mistakes: { top: { [key]: `write [[declares.${key}]]` } },
  };
}

/** A list that is refused unread if it is too long. `plural` names its items. */
export function limitedList<Item>(
  plural: string,
  item: Field<Item>,
  most: number = CONTENT_LIMITS.declarationsPerMod,
): Field<Item[]> {
  return (node) => {
    if (!Array.isArray(node.value) || node.value.length <= most) return listOf(item)(node);
    const message = `this mod declares ${node.value.length} ${plural}, and the limit is ${most}`;
    return node.report({ code: "mod-too-large", message, hint: "split it into several mods" });
  };
}

function uniqueById<Item>(kind: string, item: Field<Item>, most: number | undefined): Field<Item[]> {
  return (node) => {
    const seen = new Set<unknown>();
    return limitedList(
      kind.endsWith("s") ? kind : `${kind}s`,
      (entry) => {
        const id = entry.child("id");
        // A command's id may be written with its slash.
        const name = typeof id.value === "string" ? id.value.replace(/^\//, "") : undefined;
        const isRepeat = name !== undefined && seen.has(name);
        seen.add(name);
        const value = item(entry);
        if (!isRepeat) return value;
        const message = `this mod already declares the ${kind} ${quote(String(id.value))}`;
        return id.report({ code: "duplicate-id", message, hint: "give this one another id, or remove it" });
      },
      most,
    )(node);
  };
}
