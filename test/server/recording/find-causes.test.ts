import { expect, test } from "vitest";
import { randomFor } from "../../../host/features/spawners/system/random.ts";
import { findCauses, type Needs, withNeeds } from "../../../host/server/recording/find-causes.ts";

const SEEDS = Array.from({ length: 400 }, (_, seed) => seed);

/** Up to 200 mods with no cycle of needs, listed in no useful order. */
function workshopOf(seed: number) {
  const random = randomFor(seed, "bisect", 0);
  const below = (limit: number) => Math.floor(random() * limit);
  const ids = Array.from({ length: 1 + below(200) }, (_, index) => `m:${index}`);
  const pick = (count: number, among = ids.length) => [
    ...new Set(Array.from({ length: count }, () => ids[below(among)])),
  ];
  const mostNeeds = below(4);
  const entries = ids.map((id, index) => ({ id, needs: index ? pick(below(mostNeeds + 1), index) : [], at: random() }));
  const needs: Needs = new Map(entries.sort((a, b) => a.at - b.at).map(({ id, needs }) => [id, needs]));
  return { needs, pick, below };
}

/** Also checks that each set that is tried could load, and that the trials are few. */
async function search(needs: Needs, kept: string[], fails: (mods: ReadonlySet<string>) => boolean) {
  let trials = 0;
  const causes = await findCauses(needs, kept, async (mods) => {
    trials++;
    const lacking = [...kept, ...[...mods].flatMap((id) => needs.get(id))].filter((id) => !mods.has(id));
    expect(lacking).toEqual([]);
    return fails(mods);
  });
  expect(trials).toBeLessThanOrEqual(causes.length * (Math.ceil(Math.log2(needs.size)) + 1) + 1);
  return { causes, found: withNeeds(needs, [...kept, ...causes]) };
}

test("k mods that fail together are found among n, with only what they need, in about k log n trials", async () => {
  for (const seed of SEEDS) {
    const { needs, pick, below } = workshopOf(seed);
    const [guilty, kept] = [pick(below(5)), pick(below(2))];
    const { causes, found } = await search(needs, kept, (mods) => guilty.every((id) => mods.has(id)));
    expect(found, `seed ${seed}`).toEqual(withNeeds(needs, [...kept, ...guilty]));
    expect(guilty, `seed ${seed}`).toEqual(expect.arrayContaining(causes));
  }
});

test("with several separate causes, the set fails, and passes without any one of its causes", async () => {
  for (const seed of SEEDS) {
    const { needs, pick, below } = workshopOf(seed);
    const groups = [pick(1 + below(3)), pick(1 + below(3)), pick(1 + below(3))];
    const fails = (mods: ReadonlySet<string>) => groups.some((group) => group.every((id) => mods.has(id)));
    const { causes, found } = await search(needs, [], fails);
    expect(fails(found), `seed ${seed}`).toBe(true);
    for (const cause of causes)
      expect(fails(new Set([...found].filter((id) => id !== cause))), `seed ${seed}`).toBe(false);
  }
});

test("when one mod hides another's fault, the set that is found still fails", async () => {
  for (const seed of SEEDS) {
    const { needs, pick } = workshopOf(seed);
    const [guilty, [hidden], [hider]] = [pick(2), pick(1), pick(1)];
    const fails = (mods: ReadonlySet<string>) =>
      guilty.every((id) => mods.has(id)) || (mods.has(hidden) && !mods.has(hider));
    expect(fails((await search(needs, [], fails)).found), `seed ${seed}`).toBe(true);
  }
});
