import * as z from "zod/mini";
import { anyValue, type Field, field, oneOf, refuse } from "../../formats/toml/fields.ts";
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
const RADIUS = { radius: "radius = 0.5" };

export const shape: Field<Shape> = (node) => {
  if (!isTable(node.value) || node.value.kind === undefined) {
    const hint = 'write shape = { kind = "box", size = [1, 1, 1] }; the other kinds are sphere, capsule and cylinder';
    if (!isTable(node.value)) return refuse(node, { expected: "a table", hint });
    return node.report({ code: "missing-key", message: 'a shape needs the key "kind"', hint });
  }
  const kind = shapeKind(node.child("kind"));
  const what = `a ${kind}`;
  switch (kind) {
    case "box": {
      const fields = { kind: anyValue, size: extents };
      const { size } = readTable(node, { what, fields, required: { size: "size = [1, 1, 1]" } });
      return size && { kind, size };
    }
    case "sphere": {
      const { radius } = readTable(node, { what, fields: { kind: anyValue, radius: metres }, required: RADIUS });
      return radius ? { kind, radius } : undefined;
    }
    case "capsule": {
      const { radius, length } = readTable(node, {
        what,
        fields: { kind: anyValue, radius: metres, length: metres },
        required: { ...RADIUS, length: "length = 1" },
        mistakes: { height: 'write "length": the straight part, which is the height less twice the radius' },
      });
      return radius && length ? { kind, radius, length } : undefined;
    }
    case "cylinder": {
      const fields = { kind: anyValue, radius: metres, height: metres };
      const { radius, height } = readTable(node, { what, fields, required: { ...RADIUS, height: "height = 1" } });
      return radius && height ? { kind, radius, height } : undefined;
    }
    default:
      return undefined;
  }
};
