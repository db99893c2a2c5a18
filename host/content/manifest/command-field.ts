import { type Field, text } from "../../formats/toml/fields.ts";
import { readTable } from "../../formats/toml/read-table.ts";
import type { Mod } from "../content.ts";
import { bareName } from "../name-fields.ts";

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
