import type { EventFields } from "./abi.ts";
import { describe, describeAll } from "./checks.ts";
import { checkJson } from "./json.ts";

/** Throws unless a hook may give this field of the event's data this value. Both sides of the boundary check it. */
export function checkChange(data: EventFields, changeable: readonly string[], field: string, value: unknown): void {
  if (!changeable.includes(field)) throw new TypeError(unchangeable(changeable, field));
  const before = Object.hasOwn(data, field) ? jsonTypeOf(data[field]) : "left out";
  if (jsonTypeOf(value) !== before)
    throw new TypeError(`data.${field} is ${before} and must stay so, so it cannot become ${describe(value)}`);
  checkJson(value, `data.${field}`);
}

export function unchangeable(changeable: readonly string[], field: string): string {
  const allowed = changeable.length > 0 ? `hooks may change only ${describeAll(changeable)}` : "hooks can only deny it";
  return `this event's ${describe(field)} is not changeable; ${allowed}`;
}

function jsonTypeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "an array" : typeof value === "object" ? "an object" : `a ${typeof value}`;
}
