import { posix } from "node:path";
import {
  checkBoolean,
  checkColor,
  checkKeys,
  checkList,
  checkNumber,
  checkScale,
  checkText,
  describe,
  isRecord,
} from "../../../../sdk/checks.ts";
import { checkShape } from "../../../../sdk/map-objects/shapes.ts";
import type { ViewItem } from "../../../content/props.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { checkPose, POSE_KEYS } from "./check-build.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";

export const PLAIN_COLOR = "#a0a0a0";
const DEEPEST_NESTING = 32;

const KEYS = {
  shape: [...POSE_KEYS, "scale", "color", "glow"],
  scene: [...POSE_KEYS, "scale"],
  light: ["offset", "intensity", "range"],
  text: [...POSE_KEYS, "size", "width", "color"],
} as const;

/** Throws at the first fault in what a `view` returned. `scenes` has the hash of each of the mod's scenes, by path. */
export function checkViewItems(result: unknown, scenes: ReadonlyMap<string, string>): ViewItem[] {
  const items = [result].flat(DEEPEST_NESTING).filter((item) => item !== false && item !== null && item !== undefined);
  checkList(items, "a view", OBJECT_LIMITS.viewItems);
  const checked = items.map((item, index) => checkItem(item, `item ${index}`, scenes));
  for (const [kind, most] of Object.entries({ text: OBJECT_LIMITS.texts, light: OBJECT_LIMITS.lights })) {
    const count = checked.filter((item) => item.kind === kind).length;
    if (count > most) throw new RangeError(`a view can have ${most} ${kind}s, not ${count}; use fewer`);
  }
  return checked;
}

function checkItem(item: unknown, what: string, scenes: ReadonlyMap<string, string>): ViewItem {
  const kind = (Object.keys(KEYS) as (keyof typeof KEYS)[]).find((key) => isRecord(item) && key in item);
  if (!kind) throw new TypeError(`${what} must have a shape, a scene, a light or a text, and is ${describe(item)}`);
  const given = checkKeys(item, what, [kind, ...KEYS[kind]]);
  const pose = { ...checkPose(given, what), scale: checkScale(given.scale ?? 1) };
  switch (kind) {
    case "shape": {
      const look = { color: checkColor(given.color ?? PLAIN_COLOR), glow: checkBoolean(given.glow ?? false, "glow") };
      return { kind, shape: checkShape(given.shape, `the shape of ${what}`), ...pose, ...look };
    }
    case "scene":
      return { kind, hash: findScene(checkText(given.scene, "a scene's path", 1000), scenes), ...pose };
    case "light": {
      const intensity = checkNumber(given.intensity ?? 1, "a light's intensity", 0, 100);
      const range = checkNumber(given.range ?? 8, "a light's range", 0.1, 100);
      return { kind, color: checkColor(given.light), intensity, range, ...pose };
    }
    case "text": {
      const written = [given.text].flat().flatMap((text) => checkText(text, "a text", Infinity).split(/\r?\n/));
      checkList(written, "a text's list of lines", OBJECT_LIMITS.lines);
      const lines = written.map((line) => checkText(line, "a line of text", OBJECT_LIMITS.lineLength));
      const size = checkNumber(given.size ?? 0.2, "a text's size", 0.01, 100);
      const width = given.width === undefined ? null : checkNumber(given.width, "a text's width", 0.01, 1000);
      return { kind, lines, size, width, color: checkColor(given.color ?? "#ffffff"), ...pose };
    }
  }
}

function findScene(written: string, scenes: ReadonlyMap<string, string>): string {
  const path = posix.normalize(written.replaceAll("\\", "/")).normalize("NFC");
  const hash = scenes.get(path);
  if (hash) return hash;
  const hint = didYouMean(path, scenes.keys(), `write scenes = [${describe(path)}] below [declares] in mod.toml`);
  throw new Error(`the mod declares no scene ${describe(written)}; ${hint}`);
}
