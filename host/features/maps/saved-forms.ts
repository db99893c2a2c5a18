import * as z from "zod";
import { list, tuple } from "../../checkpoints/saved-forms.ts";

/** A prop as it was last placed: its key, uid, kind and pose. Its entity may have been moved or despawned since. */
export type SavedProp = z.infer<typeof prop>;
const prop = tuple(z.string(), z.number(), z.string(), z.string());

/** A map that has had props has one such record, with the key "". */
export const MAP_RECORDS = { props: list(prop) };
