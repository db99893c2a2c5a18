import { checkName, describe, isRecord } from "../../sdk/checks.ts";
import { checkJson } from "../../sdk/json.ts";
import type { ComponentRequest } from "../features/components/system.ts";
import { findById } from "../node-peer/find-by-id.ts";
import type { Harness } from "./harness.ts";

/** Reads a component of a test's entity or player. With `fields` it sets them, or with null removes the component. */
export async function requestComponent(
  harness: Harness,
  holder: unknown,
  component: unknown,
  fields?: unknown,
): Promise<unknown> {
  const request: ComponentRequest = {
    holder: await keyOf(harness, holder),
    component: checkName(component, "a component's name"),
    ...(fields !== undefined && { fields: checkJson(fields, "the fields") }),
  };
  return harness.ask("components", request, fields !== undefined);
}

async function keyOf(harness: Harness, holder: unknown): Promise<number | string> {
  const key = isRecord(holder) ? (holder.uid ?? ("teleport" in holder && holder.id)) : undefined;
  if (typeof key === "number" || typeof key === "string") return key;
  if (typeof holder !== "string") {
    throw new TypeError(`Give a player, an entity's id or one of session.entities(), not ${describe(holder)}.`);
  }
  await harness.readIds();
  const entities = await harness.session.request("entities");
  const named = entities.map(({ uid, id }) => ({ uid, id, mod: harness.ids.get(uid)?.mod ?? "" }));
  const found = findById(holder, named, "an entity");
  if (!found) throw new Error(`No entity has the id ${describe(holder)} from the mod that spawned it.`);
  return found.uid;
}
