import { isRecord } from "../../../sdk/checks.ts";
import { nearest } from "../nearest.ts";
import { quote, quoteAll } from "../wording.ts";
import { describeValue, type Field } from "./fields.ts";
import type { TomlNode } from "./toml-node.ts";

type Fields = Readonly<Record<string, Field<unknown>>>;
export type Values<Of extends Fields> = { [Key in keyof Of]?: NonNullable<ReturnType<Of[Key]>> };

interface TableSchema<Of extends Fields> {
  /** What messages call it: "an archetype". */
  readonly what: string;
  readonly fields: Of;
  /** The required keys, each with an example line for the hint. */
  readonly required?: { readonly [Key in keyof NoInfer<Of>]?: string };
  /** Hints for wrong keys that people try, and that are not just misspellings. */
  readonly mistakes?: Readonly<Record<string, string>>;
}

/** Returns the table's valid values. A fault is reported and skips only its own key, so that one run finds them all. */
export function readTable<Of extends Fields>(node: TomlNode, schema: TableSchema<Of>): Values<Of> {
  const { what, fields, required = {}, mistakes = {} } = schema;
  const values: Record<string, unknown> = {};
  const accountedFor = new Set<string>();
  for (const child of tableEntries(node)) {
    const { key } = child;
    if (Object.hasOwn(fields, key)) {
      accountedFor.add(key);
      const value = fields[key]?.(child);
      if (value !== undefined) values[key] = value;
      continue;
    }
    const known = Object.hasOwn(mistakes, key) ? mistakes[key] : undefined;
    const meant = known === undefined ? nearest(key, Object.keys(fields)) : undefined;
    if (meant !== undefined) accountedFor.add(meant);
    const hint = meant ? `did you mean ${quote(meant)}?` : `its keys are ${quoteAll(Object.keys(fields), "and")}`;
    child.report({ code: "unknown-key", message: `${what} has no key ${quote(key)}`, hint: known ?? hint }, "key");
  }
  for (const [key, example] of Object.entries(isTable(node.value) ? required : {})) {
    if (accountedFor.has(key)) continue;
    node.report({ code: "missing-key", message: `${what} needs the key ${quote(key)}`, hint: `add ${example}` });
  }
  return values as Values<Of>;
}

export function table<Of extends Fields>(schema: TableSchema<Of>): Field<Values<Of>> {
  return (node) => readTable(node, schema);
}

/** The entries of a table whose keys are the user's own. */
export function tableEntries(node: TomlNode): TomlNode[] {
  if (node.value === undefined) return [];
  if (isTable(node.value)) {
    return Object.keys(node.value)
      .map((key) => node.child(key))
      .filter((child) => child.value !== undefined);
  }
  const isItem = typeof node.path.at(-1) === "number";
  node.report({
    code: "bad-value",
    message: `${isItem ? "each of " : ""}${quote(node.key)} must be a table, not ${describeValue(node.value)}`,
    hint: `write its keys in braces, { key = value }, or on the lines below ${headerOf(node, isItem)}`,
  });
  return [];
}

/** Reads a list, and keeps its valid items. */
export function listOf<Item>(item: Field<Item>): Field<Item[]> {
  return (node) => {
    if (Array.isArray(node.value))
      return node.value.map((_, index) => item(node.child(index))).filter((each) => each !== undefined);
    const described = describeValue(node.value);
    const header = `write ${headerOf(node, true)}, with two brackets, above each one`;
    // As in [grants."a:b"], where other tables of the file do take a mod's id.
    const id = isTable(node.value) ? Object.keys(node.value).find((key) => key.includes(":")) : undefined;
    return node.report({
      code: "bad-value",
      message: `${quote(node.key)} must be a list, not ${described}`,
      hint: isTable(node.value)
        ? header + (id === undefined ? "" : `, and give ${quote(id)} as a value below it`)
        : `write ${node.key} = [${described}]`,
    });
  };
}

export function isTable(value: unknown): value is Readonly<Record<string, unknown>> {
  return isRecord(value) && !(value instanceof Date);
}

function headerOf({ path }: TomlNode, repeats: boolean): string {
  const keys = path.filter((part) => typeof part === "string").map((key) => (/^[\w-]+$/.test(key) ? key : quote(key)));
  return repeats ? `[[${keys.join(".")}]]` : `[${keys.join(".")}]`;
}
