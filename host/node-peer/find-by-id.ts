import { describe, quoteAll } from "../../sdk/checks.ts";

/** By `id` or `author:mod/id`. Each mod has ids of its own, so a bare one that several mods use is refused. */
export function findById<T extends { readonly mod: string; readonly id: string }>(
  typed: string,
  all: readonly T[],
  what: string,
): T | undefined {
  const found = all.filter(({ mod, id }) => id !== "" && (id === typed || `${mod}/${id}` === typed));
  if (found.length <= 1) return found[0];
  const names = quoteAll(found.map(({ mod, id }) => `${mod}/${id}`));
  throw new Error(`Several mods have ${what} called ${describe(typed)}. Write one of ${names}.`);
}
