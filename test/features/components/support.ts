import { box } from "../../support/session.ts";

export const HEALTH = "a:game/component/health";
export const SECRET = "a:game/component/secret";
export const ZOMBIE = "a:game/archetype/zombie";
export const NEEDS_GAME = '[needs]\n"a:game" = "*"\n';
export const SPAWNS = 'export function init() { Entity.spawn("zombie").setId("z"); }';

/** A `[[declares.component]]` block; `more` is further lines of it. */
export function component(id: string, fields: string, ...more: string[]) {
  return ["[[declares.component]]", `id = "${id}"`, `fields = { ${fields} }`, ...more, ""].join("\n");
}

export const GAME = [
  component("health", "current = 100, max = 100", 'write = "dependents"'),
  component("bag", 'label = "", open = false, items = [], counts = { gold = 0 }', 'write = "dependents"'),
  component("secret", "code = 7"),
  box("zombie", [1, 1, 1], "solid = false", "components = { health = { current = 50, max = 50 } }"),
  box("rock", [1, 1, 1], "solid = false"),
].join("");
