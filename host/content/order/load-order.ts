import type { Relation } from "../manifest/manifest.ts";
import { isInRange } from "../manifest/versions.ts";
import { compareText, GREYBOX } from "../names.ts";
import type { InstalledMod } from "../workshop.ts";
import { stronglyConnected } from "./strongly-connected.ts";

export type ModsById = ReadonlyMap<string, InstalledMod>;

/** Sorts mods with dependencies first, and otherwise by id. Within a cycle of `[wants]`, only `[needs]` count. */
export function loadOrder(mods: ModsById): InstalledMod[] {
  const roots = [...mods.values()].sort(
    (a, b) => Number(b.id === GREYBOX) - Number(a.id === GREYBOX) || compareIds(a, b),
  );
  return stronglyConnected(roots, (mod) => modsUsedBy(mod, mods)).flatMap((circle) => {
    const members = new Map(circle.sort(compareIds).map((mod) => [mod.id, mod]));
    return stronglyConnected(circle, (mod) => matching(mod.manifest.needs, members)).flat();
  });
}

export function inLoadOrder(mods: ModsById): ModsById {
  return new Map(loadOrder(mods).map((mod) => [mod.id, mod]));
}

/** Those of `mods` that this one needs or wants, in a version that it accepts. */
export function modsUsedBy({ id, manifest }: InstalledMod, mods: ModsById): InstalledMod[] {
  return [...new Set(matching([...manifest.needs, ...manifest.wants], mods))].filter((other) => other.id !== id);
}

export function matching(relations: readonly Relation[], mods: ModsById): InstalledMod[] {
  return relations
    .flatMap(({ id, range }) => {
      const mod = mods.get(id);
      return mod && accepts(range, mod) ? [mod] : [];
    })
    .sort(compareIds);
}

/** A mod with no readable version has an error of its own, so it matches every range, to avoid a second error. */
export function accepts(range: string, { manifest: { version } }: InstalledMod): boolean {
  return version === null || isInRange(version, range);
}

export function compareIds(a: InstalledMod, b: InstalledMod): number {
  return compareText(a.id, b.id);
}
