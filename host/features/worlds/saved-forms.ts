// Both records are by the level's id.
//
//   level         SavedLevel, then a line for each ObjectChange (system/level-changes.ts)
//   level-source  the baked level (content/ground/baked-level.ts) that its entities were made from
import * as z from "zod";
import { entity, json, list, mod, tuple } from "../../checkpoints/saved-forms.ts";

const numbers = list(z.number());

export type SavedResident = z.infer<typeof resident>;
const resident = z.strictObject({
  /** Of its "level-source". */
  hash: z.string(),
  /** Mods have been told that it is loaded. */
  announced: z.boolean(),
  /** Of its first objects, as far as they are placed; 0 for one that has no entity. */
  uids: numbers,
});

export type SavedLevel = z.infer<typeof level>;
/** `hosts` is the other levels that some of its objects have been left in. */
const level = z.strictObject({ hosts: list(z.string()), resident: resident.exactOptional() });

/** Of `data`, each key counts by itself. */
export type NoteChange = z.infer<typeof noteChange>;
const noteChange = z.strictObject({
  id: z.string().exactOptional(),
  set: list(tuple(z.string(), json)).exactOptional(),
  deleted: list(z.string()).exactOptional(),
});

/** How an object differs from what its level says of it. */
export type ObjectChange = z.infer<typeof objectChange>;
export const objectChange = entity.pick({ fields: true, parts: true }).extend({
  /** Its archetype's family. The change is void for an object of another. */
  kind: z.string(),
  gone: z.literal(true).exactOptional(),
  /** From its level's origin. */
  position: numbers.exactOptional(),
  rotation: numbers.exactOptional(),
  scale: numbers.exactOptional(),
  notes: list(tuple(z.string(), noteChange)).exactOptional(),
});

/** A mod's own record has the ids of the levels that it holds. */
export const WORLD_RECORDS = { level, mod: mod.extend({ levels: list(z.string()).exactOptional() }) };
