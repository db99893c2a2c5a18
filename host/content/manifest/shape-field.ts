import * as z from "zod/mini";
import { SHAPE_KEYS } from "../../../sdk/map-objects/shapes.ts";
import { type Field, field, oneOf, refuse } from "../../formats/toml/fields.ts";
import { isTable, readTable } from "../../formats/toml/read-table.ts";
import type { Vec3 } from "../../formats/vectors.ts";
import type { Shape } from "../content.ts";
import { CONTENT_LIMITS } from "../content-limits.ts";

const { smallestSize, largestSize } = CONTENT_LIMITS;

const metres = field(z.number().check(z.gte(smallestSize), z.lte(largestSize)), {
  code: "bad-size",
  expected: "a length above zero",
  hint: `write a number of metres from ${smallestSize} to ${largestSize}`,
});

const extents: Field<Vec3> = (node) => {
  if (!Array.isArray(node.value) || node.value.length !== 3) {
    return refuse(node, { code: "bad-size", expected: "three lengths", hint: "write size = [width, height, depth]" });
  }
  const [x, y, z] = [0, 1, 2].map((axis) => metres(node.child(axis)));
  return x && y && z ? [x, y, z] : undefined;
};

const shapeKind = oneOf(["box", "sphere", "capsule", "cylinder"]);
const EXAMPLES = { size: "size = [1, 1, 1]", radius: "radius = 0.5", length: "length = 1", height: "height = 1" };
const CAPSULE_MISTAKES = { height: 'write "length": the straight part, which is the height less twice the radius' };

export const shape: Field<Shape> = (node) => {
  if (!isTable(node.value) || node.value.kind === undefined) {
    const hint = 'write shape = { kind = "box", size = [1, 1, 1] }; the other kinds are sphere, capsule and cylinder';
    if (!isTable(node.value)) return refuse(node, { expected: "a table", hint });
    return node.report({ code: "missing-key", message: 'a shape needs the key "kind"', hint });
  }
  const kind = shapeKind(node.child("kind"));
  if (!kind) return undefined;
  const keys = SHAPE_KEYS[kind];
  const values = readTable(node, {
    what: `a ${kind}`,
    fields: { kind: () => kind, ...Object.fromEntries(keys.map((key) => [key, key === "size" ? extents : metres])) },
    required: Object.fromEntries(keys.map((key) => [key, EXAMPLES[key]])),
    mistakes: kind === "capsule" ? CAPSULE_MISTAKES : {},
  });
  const measures = keys.map((key) => [key, Reflect.get(values, key)]);
  return measures.every(([, value]) => value) ? { kind, ...Object.fromEntries(measures) } : undefined;
};
