import { parse, stringify } from "smol-toml";
import { checkOneOf } from "../../../sdk/checks.ts";
import { GRANT_NAMES } from "../../../sdk/rules.ts";
import { locateKeys, pathKey } from "../../formats/toml/locate-keys.ts";
import { attempt } from "../../runtime/attempt.ts";
import type { Ask } from "./ask.ts";

/** The text of a valid server.toml with a grant added for each mod. Everything that was in it stays as it was. */
export function addGrants(text: string, asks: ReadonlyMap<string, readonly Ask[]>): string {
  const grants = [...asks].map(([mod, each]) => ({
    mod,
    ...Object.fromEntries(
      each.map(({ grant, mods, services }) => [checkOneOf(grant, "a grant", GRANT_NAMES), mods ?? services ?? true]),
    ),
  }));
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const gap = text.trim() === "" ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
  const appended = `${text}${gap}${`${stringify({ grants }).trim()}\n`.replaceAll("\n", newline)}`;
  const list = attempt(() => parse(appended)) ? undefined : locateKeys(text).get(pathKey(["grants"]))?.value;
  if (!list) return appended;

  // TOML does not let [[grants]] add to a list that is written as grants = [...].
  const inline = grants.map((grant) => `{ ${stringify(grant).trim().replaceAll("\n", ", ")} }, `).join("");
  const lines = text.split("\n");
  const line = lines[list.line - 1] ?? "";
  return lines.with(list.line - 1, line.slice(0, list.column) + inline + line.slice(list.column)).join("\n");
}
