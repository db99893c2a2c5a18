import type { BeforeInput, Command } from "../abi.ts";
import { checkText } from "../checks.ts";
import { checkChange, unchangeable } from "../event-changes.ts";
import { checkJson, type Json } from "../json.ts";
import { MAX_SAY_LENGTH } from "../rules.ts";
import { readOnlyView } from "./read-only.ts";
import { session } from "./session.ts";

/** Gives `hook` its `BeforeEvent`. Returns what it decided, or null if it left the event as it was. */
export function decide(
  [name, by, changeable, fields]: BeforeInput["before"],
  hook: (event: object) => void,
): Command | null {
  const { call } = session();
  const values: Record<string, Json | undefined> = fields;
  /** The fields that were assigned, and the changeable objects that were read, which may have been changed in place. */
  let touched: Set<string> | undefined;
  let denial: string | null = null;

  function requireRunning(): void {
    if (session().call !== call) throw new Error("an event can be denied or changed only until on_before returns");
  }

  function touch(field: string): void {
    touched ??= new Set();
    touched.add(field);
  }

  const data = new Proxy(values, {
    get(_, field: string) {
      const value = values[field];
      if (typeof value !== "object" || value === null) return value;
      if (!changeable.includes(field)) return readOnlyView(value, unchangeable(changeable, field));
      touch(field);
      return value;
    },
    set(_, field: string, value: Json) {
      requireRunning();
      checkChange(values, changeable, field, value);
      touch(field);
      values[field] = value;
      return true;
    },
    deleteProperty(_, field: string) {
      throw new TypeError(`a hook cannot remove data.${field}; give it another value, or deny the event`);
    },
  });
  const deny = (reason: unknown = ""): void => {
    requireRunning();
    denial ??= checkText(reason, "the reason", MAX_SAY_LENGTH);
  };
  hook(Object.freeze({ name, by, data, deny }));

  if (!touched) return denial === null ? null : ["decided", null, denial];
  const changes: typeof values = {};
  for (const field of touched) changes[field] = checkJson(values[field], `data.${field}`);
  return ["decided", changes, denial];
}
