import type { Relation } from "../manifest/manifest.ts";
import { isInRange } from "../manifest/versions.ts";
import { compareText, GREYBOX } from "../names.ts";
import type { InstalledMod } from "../workshop.ts";
import { stronglyConnected } from "./strongly-connected.ts";

export type ModsById = ReadonlyMap<string, InstalledMod>;

/** Dependencies first, and otherwise by id. Among mods that want each other in a circle, only needs decide. */
export function loadOrder(mods: ModsById): InstalledMod[] {
  const roots = [...mods.values()].sort((a, b) => Number(b.id === GREYBOX) - Number(a.id === GREYBOX) || byId(a, b));
  return stronglyConnected(roots, (mod) => dependenciesOf(mod, mods)).flatMap((circle) => {
    const members = new Map(circle.sort(byId).map((mod) => [mod.id, mod]));
    return stronglyConnected(circle, (mod) => matching(mod.manifest.needs, members)).flat();
  });
}

/** Those of `mods` that this one needs or wants, in a version that it accepts. */
export function dependenciesOf({ id, manifest }: InstalledMod, mods: ModsById): InstalledMod[] {
  return [...new Set(matching([...manifest.needs, ...manifest.wants], mods))].filter((other) => other.id !== id);
}

export function matching(relations: readonly Relation[], mods: ModsById): InstalledMod[] {
  return relations
    .flatMap(({ id, range }) => {
      const mod = mods.get(id);
      return mod && accepts(range, mod) ? [mod] : [];
    })
    .sort(byId);
}

/** A mod with no readable version has an error of its own, and is not blamed twice. */
export function accepts(range: string, { manifest: { version } }: InstalledMod): boolean {
  return version === null || isInRange(version, range);
}

export function byId(a: InstalledMod, b: InstalledMod): number {
  return compareText(a.id, b.id);
}
