import { expect, test } from "vitest";
import { Quality } from "../../host/web/render/quality.ts";

/** The shadow size at each change of level, over so many seconds of frames that take `costOf(level)` ms. */
function run(quality, seconds, costOf) {
  const sizes = [quality.level.shadowSize];
  for (let ms = 0; ms < seconds * 1000; ms += costOf(quality.level)) {
    const before = quality.level;
    quality.frame(costOf(before));
    if (quality.level !== before) sizes.push(quality.level.shadowSize);
  }
  return sizes;
}

test("a quick machine rises to the best level, a slow one falls to the lowest, and a named level stays", () => {
  expect(run(new Quality(null, false), 60, () => 16.7)).toEqual([2048, 4096]);
  expect(run(new Quality(null, false), 60, () => 80).at(-1)).toBe(512);
  expect(run(new Quality("high", false), 60, () => 80)).toEqual([4096]);
});

test("a level that proves too slow is tried ever more rarely", () => {
  const sizes = run(new Quality(null, false), 600, ({ shadowSize }) => (shadowSize > 2048 ? 33 : 16.7));
  expect(sizes.filter((size) => size === 4096)).toHaveLength(6);
});

test("one long frame changes nothing", () => {
  const quality = new Quality(null, false);
  const before = quality.level;
  for (const ms of [16, 16, 5000, 16, 16]) quality.frame(ms);
  expect(quality.level).toBe(before);
});
