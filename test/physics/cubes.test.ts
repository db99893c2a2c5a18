import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Cubes, LISTED_WATCHERS, NONE } from "../../host/physics/culling/cubes.ts";

const SIDE = 12;
/** Most steps go to two places, so that those get more watchers than a row lists. */
const place = fc.oneof(fc.nat(1), fc.nat(SIDE ** 3 - 1));
const step = fc.record({
  kind: fc.constantFrom("insert", "insert", "remove", "watch", "watch"),
  place,
  id: fc.nat(199),
});
const axesOf = (at) => [at % SIDE, Math.floor(at / SIDE) % SIDE, Math.floor(at / SIDE ** 2)];
const ascending = (numbers) => [...numbers].sort((a, b) => a - b);

test("cubes keep their instances and watchers through any changes, and exist only while they have some", () => {
  const property = fc.property(fc.array(step, { minLength: 300, maxLength: 600 }), (steps) => {
    const cubes = new Cubes();
    const [places, watchers] = [new Map(), new Map()];
    for (const { kind, place, id } of steps) {
      if (kind === "insert") {
        cubes.insert(id, cubes.at(...axesOf(place)));
        places.set(id, place);
      } else if (kind === "remove") {
        cubes.remove(id);
        places.delete(id);
      } else {
        const [cube, watcher] = [cubes.at(...axesOf(place)), id % (2 * LISTED_WATCHERS)];
        watchers.set(place, watchers.get(place) ?? new Set());
        if (watchers.get(place).delete(watcher)) cubes.unwatch(cube, watcher);
        else if (watchers.get(place).add(watcher)) cubes.watch(cube, watcher);
      }
    }

    const used = new Set([...places.values(), ...[...watchers].flatMap(([at, all]) => (all.size > 0 ? at : []))]);
    const visited = [];
    expect(cubes.visit([0, 0, 0, SIDE, SIDE, SIDE], null, (cube) => visited.push(cube))).toBe(used.size);
    expect(ascending(visited)).toEqual(ascending([...used].map((at) => cubes.find(...axesOf(at)))));
    expect(cubes.size).toBe(used.size);
    for (const at of used) {
      const cube = cubes.find(...axesOf(at));
      const keys = [];
      for (let key = cubes.first(cube); key !== NONE; key = cubes.next(key)) keys.push(key);
      expect(ascending(keys)).toEqual(ascending([...places.keys()].filter((key) => places.get(key) === at)));
      const wanted = watchers.get(at) ?? new Set();
      expect([cubes.instancesIn(cube), cubes.watchersOf(cube)]).toEqual([keys.length, wanted.size]);
      const length = Math.min(wanted.size, LISTED_WATCHERS);
      const listed = Array.from({ length }, (_, index) => cubes.watcher(cube, index));
      expect(new Set(listed.filter((each) => wanted.has(each))).size).toBe(length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
