import { isRecord } from "../../../../sdk/checks.ts";
import { addTo } from "../../../formats/multimap.ts";

type Entries = ReadonlyMap<string, unknown>;

/** Keys for matching two entries as the same item, the most reliable first. Undefined matches nothing. */
const SIGNS: readonly ((entry: unknown) => unknown)[] = [
  (entry) => entry,
  (entry) => (isRecord(entry) && entry.seed !== undefined ? [entry.kind, entry.seed] : undefined),
  (entry) => (isRecord(entry) ? entry.position && [entry.kind, entry.position] : [undefined, entry]),
];

/** Finds the entries that are `gone` but `added` under another name. Maps each old name to the new one. */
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
