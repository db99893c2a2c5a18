/** For each mod, those that it cannot load without. */
export type Needs = ReadonlyMap<string, readonly string[]>;

/** These mods and all that they need, each after what it needs. */
export function withNeeds(needs: Needs, mods: Iterable<string>): Set<string> {
  const [seen, ordered] = [new Set<string>(), new Set<string>()];
  const visit = (id: string): void => {
    if (seen.has(id)) return;
    seen.add(id);
    needs.get(id)?.forEach(visit);
    ordered.add(id);
  };
  for (const id of mods) visit(id);
  return ordered;
}

/**
 * Finds mods that, with `kept` and what all of these need, make `fails` true, and of which none can be left out. It must
 * be true of all mods together. Each set that is tried has all that its mods need.
 *
 * In an order that puts needs first, every prefix is such a set. A binary search finds the shortest prefix that fails,
 * whose last mod is therefore a cause. That mod is kept, and the search is repeated among the mods before it. So k
 * causes among n mods take at most k·(⌈log₂ n⌉ + 1) + 1 trials.
 */
export async function findCauses(
  needs: Needs,
  kept: readonly string[],
  fails: (mods: ReadonlySet<string>) => Promise<boolean>,
): Promise<string[]> {
  const causes: string[] = [];
  for (let suspects = [...withNeeds(needs, needs.keys())]; ; ) {
    const found = withNeeds(needs, [...kept, ...causes]);
    suspects = suspects.filter((id) => !found.has(id));
    if (suspects.length === 0 || (await fails(found))) return causes;
    let [passing, failing] = [0, suspects.length];
    while (failing - passing > 1) {
      const count = Math.floor((passing + failing) / 2);
      if (await fails(new Set([...found, ...suspects.slice(0, count)]))) failing = count;
      else passing = count;
    }
    causes.unshift(suspects[passing] as string);
    suspects = suspects.slice(0, passing);
  }
}
