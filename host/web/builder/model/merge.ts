import { isJsonObject } from "../../../formats/json-node.ts";
import type { MapValue } from "./draft.ts";

const LAYERS: readonly unknown[] = ["cells", "heights", "water"];

/** Both sets of changes to `base`, key by key and cell by cell. Where they clash `mine` stands, and the place is named. */
export function mergeMaps(base: MapValue, mine: MapValue, theirs: MapValue): { map: MapValue; clashes: string[] } {
  const clashes = new Set<string>();
  const merge = (was: unknown, ours: unknown, other: unknown, path: readonly string[]): unknown => {
    if (isSame(ours, was)) return other;
    if (isSame(other, was) || isSame(other, ours)) return ours;
    const before = was ?? {};
    // Two new props of one name are two things, and must not be blended.
    if (isJsonObject(before) && isJsonObject(ours) && isJsonObject(other) && (was || path.length < 2)) {
      const own = (object: MapValue, key: string) => (Object.hasOwn(object, key) ? object[key] : undefined);
      const merged = [...new Set([...Object.keys(other), ...Object.keys(ours)])].map(
        (key) => [key, merge(own(before, key), own(ours, key), own(other, key), [...path, key])] as const,
      );
      return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
    }
    const [a, b, c] = [was, ours, other].map((each) => (typeof each === "string" ? [...each] : each));
    const areLists = Array.isArray(a) && Array.isArray(b) && Array.isArray(c);
    if (LAYERS.includes(path[0]) && areLists && a.length === b.length && a.length === c.length && a[0] !== was) {
      const parts = a.map((part, index) => merge(part, b[index], c[index], path));
      if (typeof ours === typeof other) return typeof ours === "string" ? parts.join("") : parts;
    }
    clashes.add(path.join("."));
    return ours;
  };
  return { map: merge(base, mine, theirs, []) as MapValue, clashes: [...clashes] };
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
