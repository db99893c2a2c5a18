import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
import { type Field, refuse } from "../../formats/toml/fields.ts";

export const LONGEST_RANGE = 256;

export const version: Field<string> = (node) => {
  const typed = (typeof node.value === "object" ? "" : String(node.value)).trim().replace(/^v/, "");
  if (typeof node.value === "string" && valid(typed) !== null) return typed;
  const completed = /^\d+(\.\d+)?$/.test(typed) ? [...typed.split("."), "0", "0"].slice(0, 3).join(".") : "0.1.0";
  return refuse(node, { code: "bad-version", expected: "major.minor.patch", hint: `write "${completed}"` });
};

/** A range in npm's syntax. Cargo's commas are accepted too. */
export const range: Field<string> = (node) => {
  if (typeof node.value === "string" && node.value.length <= LONGEST_RANGE) {
    const typed = node.value.replace(/\s*,\s*/g, " ").trim();
    if (validRange(typed) !== null) return typed || "*";
  }
  const hint = 'write one such as "^1.2", ">=2, <4", or "*" for any version';
  return refuse(node, { code: "bad-range", expected: "a range of versions", hint });
};

/** A host who installs a prerelease means to use it, so it counts like any other version. */
export function isInRange(version: string, range: string): boolean {
  return satisfies(version, range, { includePrerelease: true });
}
