import { beforeEach } from "vitest";
import { describeLayers, findLayers } from "../../host/runtime/confine/layers.ts";

/** Skips the tests of this file or suite, with the reason, on a system that lacks some of what they test. */
export function needsEveryLayer() {
  const layers = findLayers();
  if (layers?.seccomp && layers.landlock >= 6) return;
  const why = `These tests need seccomp and Landlock 6. ${describeLayers()}`;
  console.warn(`Skipped: ${why}`);
  beforeEach(({ skip }) => skip(why));
}
