import { bareLetters, didYouMean } from "../../formats/nearest.ts";
import { type Field, refuse, text } from "../../formats/toml/fields.ts";
import { readTable } from "../../formats/toml/read-table.ts";
import type { Mod } from "../content.ts";
import { bareName } from "../name-fields.ts";

/** The keys that an action can have, besides a letter or a digit. */
export const NAMED_KEYS: readonly string[] = [
  ...["space", "enter", "tab", "backspace", "shift", "control", "alt", "up", "down", "left", "right"],
  ...["insert", "delete", "home", "end", "page-up", "page-down", "mouse-left", "mouse-right", "mouse-middle"],
  ...Array.from({ length: 12 }, (_, index) => `f${index + 1}`),
];

export const key: Field<string> = (node) => {
  const typed = typeof node.value === "string" || typeof node.value === "number" ? String(node.value) : "";
  if (/^[a-z\d]$/i.test(typed)) return typed.toLowerCase();
  const letters = bareLetters(typed)
    .replace(/^arrow/, "")
    .replace(/^ctrl$/, "control");
  const named = NAMED_KEYS.find((name) => bareLetters(name) === letters);
  if (named) return named;
  const hint = didYouMean(typed, NAMED_KEYS, `the names are ${NAMED_KEYS.join(", ")}`);
  return refuse(node, { expected: "a letter, a digit, or the name of a key or mouse button", hint });
};

export const action: Field<Mod["actions"][number]> = (node) => {
  const fields = { id: bareName, key, label: text };
  const values = readTable(node, { what: "an action", fields, required: { id: 'id = "dash"', key: 'key = "q"' } });
  return values.id && values.key ? { id: values.id, key: values.key, label: values.label ?? values.id } : undefined;
};

export const command: Field<Mod["commands"][number]> = (node) => {
  const { id, help = "" } = readTable(node, {
    what: "a command",
    fields: { id: commandName, help: text },
    required: { id: 'id = "top"' },
    mistakes: { name: 'did you mean "id"?', description: 'did you mean "help"?' },
  });
  return id ? { id, name: id, help } : undefined;
};

/** With or without the slash that players type. */
export const commandName: Field<string> = (node) =>
  bareName(typeof node.value === "string" ? node.withValue(node.value.replace(/^\//, "")) : node);
