import { describe } from "../checks.ts";
import { checkJson } from "../json.ts";
import { describeIssue } from "./describe-issue.ts";
import { hasDefault, isSchema, type Schema, shapeOf } from "./schema.ts";

export const MAX_FIELDS = 64;

const JSON_TYPES = new Set(
  `string number boolean null enum literal template_literal never object array tuple record union intersection optional
  nonoptional nullable default prefault catch readonly pipe lazy`.split(/\s+/),
);

/** Throws unless it is a strict object that JSON can hold, whose fields accept their own defaults. */
export function checkSchema(fields: unknown): void {
  const def = isSchema(fields) ? fields._zod.def : undefined;
  if (def?.type !== "object" || def.catchall?._zod.def.type !== "never") {
    throw new TypeError(
      'fields must be a strict object, so that a misspelt field is noticed; write z.strictObject({ … }), from "zod/mini"',
    );
  }
  const entries = Object.entries(shapeOf(fields));
  if (entries.length > MAX_FIELDS) throw new RangeError(`it has more than ${MAX_FIELDS} fields; use fewer`);
  const seen = new Set<Schema>();
  for (const [key, schema] of entries) checkField(schema, key, seen);
}

function checkField(schema: unknown, name: string, seen: Set<Schema>): void {
  const field = `the field ${describe(name)}`;
  if (!isSchema(schema)) throw new TypeError(`${field} is ${describe(schema)}; write a schema, such as z.number()`);
  if (seen.has(schema)) return;
  seen.add(schema);
  const { def, values } = schema._zod;
  if (!JSON_TYPES.has(def.type)) {
    throw new TypeError(
      `${field} is of the type "${def.type}", which JSON cannot hold; use numbers, strings, booleans, arrays and objects`,
    );
  }
  if (def.type === "literal") for (const value of values ?? []) checkJson(value, `a value of ${field}`);
  for (const [key, inner] of Object.entries(def.shape ?? {})) checkField(inner, `${name}.${key}`, seen);
  const { innerType, catchall, element, items = [], rest, options = [], valueType, left, right, out } = def;
  for (const inner of [innerType, catchall, element, ...items, rest, ...options, valueType, left, right, def.in, out]) {
    if (inner) checkField(inner, name, seen);
  }
  if (!hasDefault(def) || !innerType) return;
  // zod returns a default without validating it.
  const value = checkJson(def.defaultValue, `the default of ${field}`);
  const issue = [innerType, schema].flatMap((each) => {
    const parsed = each.safeParse(value);
    return parsed.success ? [] : parsed.error.issues;
  })[0];
  if (!issue) return;
  throw new TypeError(`${field} refuses its own default: it ${describeIssue(issue, value)}; change the default`);
}
