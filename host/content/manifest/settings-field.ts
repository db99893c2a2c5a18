import * as z from "zod/mini";
import { noEffect } from "../../formats/diagnostic.ts";
import { anyNumber, describeValue, type Field, field, flag, refuse, text } from "../../formats/toml/fields.ts";
import { isTable, listOf, readTable, tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote } from "../../formats/wording.ts";
import { isName, suggestName } from "../names.ts";
import type { Setting, SettingValue } from "./manifest.ts";

export const plainValue = field(z.union([z.boolean(), z.number(), z.string()]), {
  expected: "true, false, a number or text",
  hint: "a setting holds one plain value",
});

export const settingsField: Field<Map<string, Setting>> = (node) => {
  const declared = new Map<string, Setting>();
  for (const entry of tableEntries(node)) {
    if (entry.key.includes(":")) {
      const message = `a manifest declares its own settings, and cannot set those of ${quote(entry.key)}`;
      const hint = `write [patches.settings.${quote(entry.key)}], or move this table to the workshop's server.toml`;
      entry.report({ code: "bad-name", message, hint }, "key");
      continue;
    }
    const setting = readSetting(entry);
    // Scripts read settings as properties, so camelCase is allowed here.
    if (!isName(entry.key.toLowerCase())) {
      const message = `${quote(entry.key)} is not a setting's name`;
      entry.report({ code: "bad-name", message, hint: `write ${quote(suggestName(entry.key))}` }, "key");
    } else if (setting) declared.set(entry.key, setting);
  }
  return declared;
};

/** Reads and checks a value for a setting: the manifest's default, a patch, or the host's override. */
export function readSettingValue(node: TomlNode, setting: Setting): SettingValue | undefined {
  const value = likeDefault(setting)(node);
  const { choices, min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY } = setting;
  if (value !== undefined && choices && !choices.includes(value)) {
    return refuse(node, {
      expected: "one of its choices",
      hint: `the choices are ${choices.map(describeValue).join(", ")}`,
    });
  }
  if (typeof value !== "number" || (value >= min && value <= max)) return value;
  const expected = value < min ? `at least ${min}` : `at most ${max}`;
  return refuse(node, { expected, hint: `write a number that is ${expected}` });
}

function readSetting(node: TomlNode): Setting | undefined {
  if (!isTable(node.value)) {
    const hint = `write ${node.key} = { default = ${describeValue(node.value)} }`;
    return refuse(node, { expected: "a table with a default", hint });
  }
  const fields = {
    default: plainValue,
    min: anyNumber,
    max: anyNumber,
    choices: listOf(plainValue),
    description: text,
  };
  const values = readTable(node, { what: "a setting", fields, required: { default: "default = 1" } });
  if (values.default === undefined) return undefined;
  const setting = { ...values, default: values.default };
  if (values.choices) listOf(likeDefault(setting))(node.child("choices"));
  for (const bound of typeof setting.default === "number" ? [] : (["min", "max"] as const)) {
    if (values[bound] === undefined) continue;
    const message = `"${bound}" has no effect: this setting is not a number`;
    node.child(bound).report(noEffect(message, "remove it"), "key");
  }
  return readSettingValue(node.child("default"), setting) === undefined ? undefined : setting;
}

function likeDefault(setting: Setting): Field<SettingValue> {
  if (typeof setting.default === "number") return anyNumber;
  return typeof setting.default === "string" ? text : flag;
}
