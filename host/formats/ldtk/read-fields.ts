import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapProperties, MapProperty } from "../levels/world-data.ts";
import type { LdtkNode } from "./ldtk-node.ts";

/** The custom fields of a level or an entity. Every type keeps the form that LDtk exports, as a copy. */
export function readLdtkFields(owner: LdtkNode): MapProperties {
  const fields = owner.at("fieldInstances").items();
  return Object.fromEntries(
    fields.map((field) => {
      const node = field.at("__value");
      return [field.at("__identifier").text(), copy(node.value, node, 0)];
    }),
  );
}

function copy(value: unknown, node: LdtkNode, depth: number): MapProperty {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : node.refuse("a finite number");
  if (typeof value !== "object" || value === null) return null;
  if (depth >= LEVEL_LIMITS.nesting) node.refuse(`nested at most ${LEVEL_LIMITS.nesting} deep`);
  if (Array.isArray(value)) return value.map((item) => copy(item, node, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item, node, depth + 1)]));
}
