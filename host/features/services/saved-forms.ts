// What a mod's own record has under the key "services", once the mod has called one.
import * as z from "zod";
import { json, list, tuple } from "../../checkpoints/saved-forms.ts";

const [number, text] = [z.number(), z.string()];

export type SavedCalls = z.infer<typeof savedCalls>;
export const savedCalls = z.strictObject({
  /** The second of play in which the mod last called a service, and a hash of each call that it made in that second. */
  second: number,
  hashes: list(text),
  /** Oldest first: the call's id, the tick on which it times out, and the request as a "signal" event. */
  waiting: list(tuple(text, number, tuple(z.literal("signal"), text, text, json, number, number))),
});
