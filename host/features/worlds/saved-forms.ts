// Both records are by the level's id.
//
//   level         SavedLevel, then a line for each ObjectChange (system/level-changes.ts)
//   level-source  the baked level (content/ground/baked-level.ts) that its entities were made from
import * as z from "zod";
import { entity, json, list, mod, tuple } from "../../checkpoints/saved-forms.ts";

const numbers = list(z.number());

export type SavedResident = z.infer<typeof resident>;
const resident = z.strictObject({
  /** The hash of the level's "level-source" record. */
  hash: z.string(),
  /** Mods have been told that it is loaded. */
  announced: z.boolean(),
  /** The uids of the objects placed so far, in order; 0 for an object that has no entity. */
  uids: numbers,
});

export type SavedLevel = z.infer<typeof level>;
/** `hosts` has the ids of the other levels in which some of this level's objects were left. */
const level = z.strictObject({ hosts: list(z.string()), resident: resident.exactOptional() });

/** How a mod's id and data on an object differ from the level's. `data` is compared key by key. */
export type DataChange = z.infer<typeof dataChange>;
const dataChange = z.strictObject({
  id: z.string().exactOptional(),
  set: list(tuple(z.string(), json)).exactOptional(),
  deleted: list(z.string()).exactOptional(),
});

/** How an object differs from what its level says of it. */
export type ObjectChange = z.infer<typeof objectChange>;
export const objectChange = entity.pick({ fields: true, parts: true }).extend({
  /** The archetype's family. The change is ignored if the object is now of another. */
  kind: z.string(),
  gone: z.literal(true).exactOptional(),
  /** Relative to the level's origin. */
  position: numbers.exactOptional(),
  rotation: numbers.exactOptional(),
  scale: numbers.exactOptional(),
  notes: list(tuple(z.string(), dataChange)).exactOptional(),
});

/** A mod's own record has the ids of the levels that it holds. */
export const WORLD_RECORDS = { level, mod: mod.extend({ levels: list(z.string()).exactOptional() }) };
