import { didYouMean } from "../../formats/nearest.ts";
import type { Field, Located } from "../../formats/toml/fields.ts";
import { tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote, quoteAll } from "../../formats/wording.ts";

/** Reads a table that overrides one mod's settings, keys or commands. `declared` has the names that the mod has. */
export function readOverrides<Value>(
  table: TomlNode | undefined,
  kind: string,
  declared: Iterable<string>,
  read: Field<Value>,
): Map<string, Located<Value>> {
  const overrides = new Map<string, Located<Value>>();
  if (!table) return overrides;
  const ids = new Set(declared);
  for (const node of tableEntries(table)) {
    if (ids.has(node.key)) {
      const value = read(node);
      if (value !== undefined) overrides.set(node.key, { value, node });
      continue;
    }
    const known = ids.size > 0 ? `its ${kind}s are ${quoteAll(ids, "and")}` : "remove it: the mod has none";
    const message = `${table.key} has no ${kind} ${quote(node.key)}`;
    node.report({ code: "unknown-key", message, hint: didYouMean(node.key, ids, known) }, "key");
  }
  return overrides;
}
