import type { GrantName } from "../../../sdk/rules.ts";
import type { Manifest } from "../../content/manifest/manifest.ts";
import type { ManifestTable } from "../../content/manifest/manifest-table.ts";
import { bareName, modId } from "../../content/name-fields.ts";
import { type Field, type Located, located, refuse } from "../../formats/toml/fields.ts";
import { isTable, listOf, readTable } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";

const MAX_REASON_LENGTH = 200;

export interface DeclaredAsk {
  readonly reason: string;
  /** For `change_entities_of`, if the manifest lists them. */
  readonly mods?: readonly string[];
  readonly node: TomlNode;
}

const reason: Field<string> = (node) => {
  const { value } = node;
  if (typeof value === "string" && value.trim() !== "" && value.length <= MAX_REASON_LENGTH) return value;
  const hint = `tell the host what it is for, as in ${node.key} = "To filter chat"`;
  return refuse(node, { expected: `a reason of up to ${MAX_REASON_LENGTH} characters`, hint });
};

const ask: Field<DeclaredAsk> = (node) => {
  const text = reason(node);
  return text === undefined ? undefined : { reason: text, node };
};

const askWithMods: Field<DeclaredAsk> = (node) => {
  if (!isTable(node.value)) return ask(node);
  const { reason: text, mods } = readTable(node, {
    what: "this ask",
    fields: { reason, mods: listOf((item) => (item.value === "*" ? "*" : modId(item))) },
    required: { reason: 'reason = "To clear up litter"', mods: 'mods = ["author:mod"], or ["*"] for all' },
  });
  return text !== undefined && mods ? { reason: text, mods, node } : undefined;
};

const fields: Record<GrantName, Field<DeclaredAsk>> = {
  move_players: ask,
  change_entities_of: askWithMods,
  moderate: ask,
  environment: ask,
  services: ask,
};

export const ASKS: ManifestTable<Partial<Record<GrantName, DeclaredAsk>>> = {
  key: "asks",
  isTopLevel: true,
  field: (node) => readTable(node, { what: "[asks]", fields }),
  absent: {},
  mistakes: { top: { grants: "a mod cannot give itself authority; ask the host for it under [asks]" } },
};

/** To declare a service of the host is to ask for it. */
export const SERVICES: ManifestTable<readonly Located<string>[]> = {
  key: "services",
  field: listOf(located(bareName)),
  absent: [],
};

export function servicesOf(manifest: Manifest): string[] {
  return [...new Set(manifest.get(SERVICES).map(({ value }) => value))];
}
