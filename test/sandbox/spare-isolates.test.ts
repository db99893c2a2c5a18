import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../host/content/config.ts";
import { resolveIsolatedVm } from "../../host/runtime/isolated-vm.ts";
import { distFile } from "../../host/runtime/package-paths.ts";
import { memoryLimitOf } from "../../host/sandbox/new-isolate.ts";
import { SpareIsolates } from "../../host/sandbox/spare-isolates.ts";

test("a spare isolate has the guest in it, and is given out once, for the memory limit that it was made with", async () => {
  const ivm = createRequire(import.meta.url)(await resolveIsolatedVm());
  const spares = new SpareIsolates({ ivm, guest: readFileSync(distFile("guest.js"), "utf8") });
  const small = { ...DEFAULT_LIMITS, heapMb: 16 };
  await spares.prepare([small, DEFAULT_LIMITS]);

  expect(spares.take(memoryLimitOf(small) + 1)).toBeUndefined();
  const taken = [small, DEFAULT_LIMITS].map((limits) => spares.take(memoryLimitOf(limits)));
  expect(spares.take(memoryLimitOf(small))).toBeUndefined();
  expect(taken.map(({ context }) => context.evalSync("typeof guest.start"))).toEqual(["function", "function"]);
  const [low, high] = taken.map(({ isolate }) => isolate.getHeapStatisticsSync().heap_size_limit);
  expect(high - low).toBeGreaterThanOrEqual((DEFAULT_LIMITS.heapMb - small.heapMb) * 2 ** 20);
  for (const { isolate } of taken) isolate.dispose();
});

test("many spares, which several threads make, each have their own memory limit", async () => {
  const ivm = createRequire(import.meta.url)(await resolveIsolatedVm());
  const spares = new SpareIsolates({ ivm, guest: readFileSync(distFile("guest.js"), "utf8") });
  const limits = Array.from({ length: 16 }, (_, index) => ({ ...DEFAULT_LIMITS, heapMb: 16 + 4 * index }));
  await spares.prepare(limits);

  const taken = limits.map((each) => spares.take(memoryLimitOf(each)));
  expect(limits.filter((each) => spares.take(memoryLimitOf(each)))).toEqual([]);
  const sizes = taken.map(({ isolate }) => isolate.getHeapStatisticsSync().heap_size_limit);
  expect([...new Set(sizes)]).toEqual(sizes.toSorted((a, b) => a - b));
  for (const { isolate, context } of taken) {
    expect(context.evalSync("typeof guest.start")).toBe("function");
    isolate.dispose();
  }
});
