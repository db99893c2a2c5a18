import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { mod } from "../../support/workshop.ts";
import { yard, yardsOf } from "./support.ts";

test("Recast is loaded before the first tick, and only if a script names a way to use it", async () => {
  const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.endsWith("recast.cjs"));
  (await yardsOf([mod("t:plain", "", "export function on_tick() {}")]))().step(5);
  expect(isLoaded()).toBe(false);
  (await yardsOf([yard()]))();
  expect(isLoaded()).toBe(true);
});
