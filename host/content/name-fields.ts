import { type Field, refuse, text } from "../formats/toml/fields.ts";
import type { TomlNode } from "../formats/toml/toml-node.ts";
import { quote } from "../formats/wording.ts";
import { isModId, isName, NAME_RULE, suggestName } from "./names.ts";

/** The id of something within a mod. */
export const bareName: Field<string> = (node) => {
  const name = text(node);
  if (name === undefined || isName(name)) return name;
  const bare = quote(suggestName(name.split(/[:/]/).at(-1) ?? ""));
  const hint = name.includes(":") ? `write ${bare}: a mod never spells its own identity` : `write ${bare}`;
  return refuse(node, { code: "bad-name", expected: NAME_RULE, hint });
};

export const modId: Field<string> = (node) => {
  const id = text(node);
  return id === undefined ? undefined : checkModId(id, node, "value");
};

export const modIdKey: Field<string> = (node) => checkModId(node.key, node, "key");

function checkModId(id: string, node: TomlNode, part: "key" | "value"): string | undefined {
  if (isModId(id)) return id;
  const parts = id.split(/[:/\\]/).map(suggestName);
  const hint =
    parts.length === 2
      ? `write ${quote(parts.join(":"))}`
      : 'write "author:mod", after the two folders that the mod lies in';
  return node.report({ code: "bad-name", message: `${quote(id)} is not a mod's id`, hint }, part);
}
