// Props that need no script: the built-in shapes, and archetypes.

import { checkColor } from "../../../../sdk/checks.ts";
import type { MapObjectTraits } from "../../../../sdk/map-objects/declaration.ts";
import { findPlacementProblems, PROP_KEYS } from "../../../../sdk/map-objects/entry-problems.ts";
import { checkShape, LARGEST_SIZE, SHAPE_KEYS, SMALLEST_SIZE } from "../../../../sdk/map-objects/shapes.ts";
import { vec } from "../../../../sdk/vectors.ts";
import type { Archetype, Rgba, Shape } from "../../../content/content.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import { NEUTRAL_GREY } from "../../../content/manifest/archetype-keys.ts";
import { parseRgba } from "../../../content/manifest/color-field.ts";
import { DEFAULT_BEHAVIOUR } from "../../../content/manifest/manifest.ts";
import { variantName } from "../../../content/props.ts";
import type { Scene } from "../../../formats/gltf/scene.ts";
import type { JsonNode } from "../../../formats/json-node.ts";
import { quote } from "../../../formats/wording.ts";
import { attempt } from "../../../runtime/attempt.ts";
import { boundsOfForm } from "../../../world/forms.ts";
import type { PropEntry } from "../file/map-file.ts";
import type { BuiltProp } from "./built-prop.ts";
import { propPoseOf, reportProp } from "./prop-pose.ts";

export const MEASURES = { size: [1, 1, 1], radius: 0.5, length: 1, height: 1 } as const;
export const SHAPE_FLAGS = ["solid", "interact", "contact", "visible"] as const;
const POINT = { placement: "point", rotates: true, scales: true } as const satisfies Partial<MapObjectTraits>;

/** `mod` is the map's. */
export function buildShape(entry: PropEntry, kind: Shape["kind"], mod: string, ground: Ground): BuiltProp | undefined {
  const { node } = entry;
  const measures = SHAPE_KEYS[kind];
  node.allowKeys(`the prop ${quote(entry.name)}`, [...new Set([...PROP_KEYS, ...measures, "color", ...SHAPE_FLAGS])]);
  if (kind === "box" && entry.size?.length === 2) {
    return node.child("size").refuse("[x, y, z]", "a box has three extents: write [width, height, depth]");
  }
  const shape: Record<string, unknown> = { kind };
  for (const key of measures) {
    shape[key] = (key === "size" ? entry.size : node.child(key).number(SMALLEST_SIZE, LARGEST_SIZE)) ?? MEASURES[key];
  }
  const archetype: Archetype = {
    ...DEFAULT_BEHAVIOUR,
    ...Object.fromEntries(SHAPE_FLAGS.map((key) => [key, readFlag(node.child(key)) ?? DEFAULT_BEHAVIOUR[key]])),
    name: variantName(`${mod}/object/${kind}`, entry.name),
    mod,
    form: {
      kind: "shape",
      shape: checkShape(shape, "") as Shape,
      color: readColor(node.child("color")) ?? NEUTRAL_GREY,
    },
  };
  return place(kind === "box" ? { ...entry, size: undefined } : entry, archetype, [], ground);
}

export function buildInstance(
  entry: PropEntry,
  archetype: Archetype,
  scenes: readonly Scene[],
  ground: Ground,
): BuiltProp | undefined {
  entry.node.allowKeys(`the prop ${quote(entry.name)}`, PROP_KEYS);
  return place(entry, archetype, scenes, ground);
}

function place(
  entry: PropEntry,
  archetype: Archetype,
  scenes: readonly Scene[],
  ground: Ground,
): BuiltProp | undefined {
  const problems = findPlacementProblems({ kind: entry.kind, ...POINT }, entry);
  for (const key of Object.keys(entry.fields ?? {}).slice(0, 1)) {
    const message = `${quote(entry.kind)} has no field ${quote(key)}`;
    problems.push({
      code: "unknown-field",
      path: ["fields", key],
      message,
      hint: 'remove "fields": only a map object has any',
    });
  }
  for (const problem of problems) reportProp(entry, problem.path, problem);
  const pose = problems.length === 0 ? propPoseOf(entry, "point", ground) : undefined;
  if (!pose) return undefined;
  const { position, yaw, scale } = pose;
  const bounds = boundsOfForm(archetype.form, scenes);
  // A shape is centred on its entity, so on the ground it would be half buried.
  const lift = archetype.form.kind === "shape" && entry.position.length === 2 ? -bounds.min[1] * scale[1] : 0;
  const placed = { position: vec.add(position, [0, lift, 0]), yaw, scale };
  return { key: entry.name, ...placed, archetype, bounds, approachPoint: null, object: null };
}

function readFlag(node: JsonNode): boolean | undefined {
  if (node.value === undefined || typeof node.value === "boolean") return node.value;
  return node.refuse("true or false", "write one of the two, without quotes");
}

function readColor(node: JsonNode): Rgba | undefined {
  if (node.value === undefined) return undefined;
  const hex = attempt(() => checkColor(node.value));
  return hex ? parseRgba(hex) : node.refuse("a colour in hex", 'write "#rgb" or "#rrggbb", such as "#26bfe6"');
}
