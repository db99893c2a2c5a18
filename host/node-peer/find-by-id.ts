import { describe, describeAll } from "../../sdk/checks.ts";

/** Finds by `id` or `author:mod/id`. Ids are per mod, so this throws for a bare id that several mods use. */
export function findById<T extends { readonly mod: string; readonly id: string }>(
  typed: string,
  all: readonly T[],
  what: string,
): T | undefined {
  const found = all.filter(({ mod, id }) => id !== "" && (id === typed || `${mod}/${id}` === typed));
  if (found.length <= 1) return found[0];
  const names = describeAll(found.map(({ mod, id }) => `${mod}/${id}`));
  throw new Error(`Several mods have ${what} called ${describe(typed)}. Write one of ${names}.`);
}
