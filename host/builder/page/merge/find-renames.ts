import { isJsonObject } from "../../../formats/json-node.ts";
import { addTo } from "../../../formats/multimap.ts";

type Entries = ReadonlyMap<string, unknown>;

/** Signs that two entries are one thing, the surest first. Undefined is no sign. */
const SIGNS: readonly ((entry: unknown) => unknown)[] = [
  (entry) => entry,
  (entry) => (isJsonObject(entry) && entry.seed !== undefined ? [entry.kind, entry.seed] : undefined),
  (entry) => (isJsonObject(entry) ? entry.position && [entry.kind, entry.position] : [undefined, entry]),
];

/** Which of a map's entries that are `gone` are among the `added` under another name: the new name by the old. */
export function findRenames(gone: Entries, added: Entries): Map<string, string> {
  const [names, left] = [new Map<string, string>(), new Map(added)];
  for (const signOf of gone.size > 0 ? SIGNS : []) {
    const bySign = new Map<string | undefined, string[]>();
    for (const [name, entry] of [...left].reverse()) {
      const sign = JSON.stringify(signOf(entry));
      if (sign !== undefined) addTo(bySign, sign, name);
    }
    for (const [old, entry] of gone) {
      const name = names.has(old) ? undefined : bySign.get(JSON.stringify(signOf(entry)))?.pop();
      if (name === undefined) continue;
      names.set(old, name);
      left.delete(name);
    }
  }
  return names;
}
