import { limitedList, type ManifestTable, tableList } from "../../content/manifest/manifest-table.ts";
import { bareName } from "../../content/name-fields.ts";
import { type Field, flag, integerIn, type Located, located, text } from "../../formats/toml/fields.ts";
import { readTable } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";

export const EVENT_LIMITS = { hooksPerMod: 200, changeableFields: 64, priority: 1_000_000 } as const;

export interface DeclaredEvent {
  readonly id: string;
  readonly changeable: readonly string[];
  readonly node: TomlNode;
}

export interface DeclaredHook {
  readonly event: Located<string>;
  readonly priority: number;
  readonly required: boolean;
}

const event: Field<DeclaredEvent> = (node) => {
  const { id, changeable = [] } = readTable(node, {
    what: "an event",
    fields: { id: bareName, changeable: limitedList("changeable fields", text, EVENT_LIMITS.changeableFields) },
    required: { id: 'id = "damage"' },
    mistakes: { fields: "list those that hooks may change in changeable, and give the types in api.d.ts" },
  });
  return id === undefined ? undefined : { id, changeable, node };
};

const hook: Field<DeclaredHook> = (node) => {
  const {
    event,
    priority = 0,
    required = false,
  } = readTable(node, {
    what: "a hook",
    fields: {
      event: located(text),
      priority: integerIn(-EVENT_LIMITS.priority, EVENT_LIMITS.priority),
      required: flag,
    },
    required: { event: 'event = "author:mod/event/id"' },
    mistakes: { id: 'did you mean "event"?', name: 'did you mean "event"?' },
  });
  return event && { event, priority, required };
};

export const EVENTS = tableList("event", event);

export const HOOKS: ManifestTable<readonly DeclaredHook[]> = {
  key: "hooks",
  isTopLevel: true,
  field: limitedList("hooks", hook, EVENT_LIMITS.hooksPerMod),
  absent: [],
  mistakes: { declares: { hook: "write [[hooks]]", hooks: "write [[hooks]]" } },
};
