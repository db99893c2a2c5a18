import { type ComponentDefinition, type FieldValues, typeOfField } from "../../../sdk/component-changes.ts";
import { checkJson, type Json } from "../../../sdk/json.ts";
import { tableList } from "../../content/manifest/manifest-table.ts";
import { bareName } from "../../content/name-fields.ts";
import { isName, suggestName } from "../../content/names.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { anyNumber, type Field, flag, oneOf, refuse, text } from "../../formats/toml/fields.ts";
import { isTable, readTable, tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { succeeds } from "../../runtime/attempt.ts";

/** docs/components.md states each. `valueLength` is for a value in a manifest, in characters of JSON. */
export const COMPONENT_LIMITS = { perMod: 256, fields: 64, valueLength: 1024 } as const;

export interface DeclaredComponent extends Pick<ComponentDefinition, "defaults" | "write"> {
  readonly id: string;
}

/** By `typeOfField`. */
const READERS: Readonly<Record<string, Field<unknown>>> = {
  boolean: flag,
  number: anyNumber,
  string: text,
  array: (node) =>
    Array.isArray(node.value) ? node.value : refuse(node, { expected: "a list", hint: "write one such as [1, 2]" }),
  object: (node) =>
    isTable(node.value) ? node.value : refuse(node, { expected: "a table", hint: "write one such as { a = 1 }" }),
};

const defaults: Field<FieldValues> = (node) => {
  const entries = tableEntries(node);
  if (entries.length > COMPONENT_LIMITS.fields) {
    const message = `this component has ${entries.length} fields, and the limit is ${COMPONENT_LIMITS.fields}`;
    return node.report({ code: "mod-too-large", message, hint: "split it into several components" }, "key");
  }
  return valuesOf(entries, (entry) => {
    // Scripts read fields as properties, so camelCase is allowed here.
    if (isName(entry.key.toLowerCase())) return readValue(entry, entry.value);
    const message = `${quote(entry.key)} is not a field's name`;
    return entry.report({ code: "bad-name", message, hint: `write ${quote(suggestName(entry.key))}` }, "key");
  });
};

const component: Field<DeclaredComponent> = (node) => {
  const { id, fields, write } = readTable(node, {
    what: "a component",
    fields: { id: bareName, fields: defaults, write: oneOf(["owner", "dependents"]) },
    required: { id: 'id = "name"' },
    mistakes: { name: 'did you mean "id"?', defaults: 'did you mean "fields"?' },
  });
  return id === undefined ? undefined : { id, defaults: fields ?? {}, write: write ?? "owner" };
};

export const COMPONENTS = tableList("component", component, COMPONENT_LIMITS.perMod);

/** Reads the values that an archetype gives to some of a component's fields. */
export function readGivenValues(node: TomlNode, { id, defaults }: DeclaredComponent): FieldValues {
  return valuesOf(tableEntries(node), (entry) => {
    if (Object.hasOwn(defaults, entry.key)) return readValue(entry, defaults[entry.key]);
    const fields = Object.keys(defaults);
    const message = `the component ${quote(id)} has no field ${quote(entry.key)}`;
    const otherwise = fields.length > 0 ? `it has ${quoteAll(fields, "and")}` : "it has none, so write {}";
    return entry.report({ code: "unknown-field", message, hint: didYouMean(entry.key, fields, otherwise) }, "key");
  });
}

function valuesOf(entries: readonly TomlNode[], read: Field<Json>): FieldValues {
  return Object.fromEntries(
    entries.map((entry) => [entry.key, read(entry)]).filter(([, value]) => value !== undefined),
  );
}

function readValue(node: TomlNode, like: unknown): Json | undefined {
  if (!(like instanceof Date) && READERS[typeOfField(like)]?.(node) === undefined) return undefined;
  if (!succeeds(() => checkJson(node.value, node.key))) {
    const hint =
      'a field holds true, false, numbers, text, lists and tables, with no date, inf, nan or key "__proto__"';
    return refuse(node, { expected: "a value that JSON can hold", hint });
  }
  const json = JSON.stringify(node.value);
  if (json.length <= COMPONENT_LIMITS.valueLength) return JSON.parse(json) as Json;
  const message = `${quote(node.key)} has ${json.length} characters as JSON, and the limit is ${COMPONENT_LIMITS.valueLength}`;
  return node.report({ code: "bad-value", message, hint: "shorten it, or set it in the script" }, "key");
}
