import { describe, describeAll } from "../checks.ts";
import type { Issue } from "./schema.ts";

/** What zod/mini says of every issue whose check brings no message. */
const NO_MESSAGE = "Invalid input";

const TYPES: Readonly<Record<string, string>> = {
  number: "a number",
  int: "a whole number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
};

/** Completes "the field …". `parsed` is the value that the issue's path begins at. */
export function describeIssue(issue: Issue, parsed: unknown): string {
  const value = issue.path.reduce<unknown>((within, key) => Reflect.get(Object(within), key), parsed);
  if (value === undefined && issue.code !== "custom") return "is missing, and has no default";
  if (issue.code === "unrecognized_keys") return `has no key ${describeAll(issue.keys)}`;
  const expected = expectationOf(issue);
  if (expected) return `must ${expected}, not ${describe(value)}`;
  const reason = issue.message === NO_MESSAGE ? "its schema refuses that" : issue.message.slice(0, 300);
  return `cannot be ${describe(value)}: ${reason}`;
}

function expectationOf(issue: Issue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return `be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      return limit(issue.origin, issue.inclusive === false ? "more than" : "at least", issue.minimum);
    case "too_big":
      return limit(issue.origin, issue.inclusive === false ? "less than" : "at most", issue.maximum);
    case "not_multiple_of":
      return `be a multiple of ${issue.divisor}`;
    case "invalid_value":
      return `be one of ${describeAll(issue.values as string[])}`;
    case "invalid_format":
      return issue.message === NO_MESSAGE ? `match ${issue.pattern ?? issue.format}` : undefined;
    default:
      return undefined;
  }
}

function limit(origin: string, side: string, bound: number | bigint): string {
  if (origin === "string") return `have ${side} ${bound} characters`;
  return origin === "array" ? `have ${side} ${bound} items` : `be ${side} ${bound}`;
}
