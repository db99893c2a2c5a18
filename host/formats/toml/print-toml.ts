import { describeValue } from "./fields.ts";
import { isTable } from "./read-table.ts";

/** A value on one line, as it could be written in a file. The parser's own `stringify` has no inline tables. */
export function printToml(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(printToml).join(", ")}]`;
  if (!isTable(value)) return describeValue(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${key} = ${printToml(inner)}`);
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}
