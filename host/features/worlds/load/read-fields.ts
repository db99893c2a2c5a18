import { isRecord } from "../../../../sdk/checks.ts";
import type { Json } from "../../../../sdk/json.ts";
import { objectId } from "../../../content/ground/world-layout.ts";
import type { MapProperties } from "../../../formats/levels/world-data.ts";

/** An editor's fields as scripts get them: a reference to an object becomes the id of its entity. */
export function toScriptFields(properties: MapProperties, level: string): Record<string, Json> {
  const read = (value: unknown): Json => {
    if (Array.isArray(value)) return value.map(read);
    if (!isRecord(value)) return value as Json;
    if (typeof value.entityIid === "string") return objectId(String(value.levelIid ?? level), value.entityIid);
    return toScriptFields(value as MapProperties, level);
  };
  return Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, read(value)]));
}
