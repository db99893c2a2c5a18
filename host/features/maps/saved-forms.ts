import * as z from "zod";
import { list, tuple } from "../../checkpoints/saved-forms.ts";

/** An entry of the map as it was last placed: its key, uid, kind and pose. Its entity may have been moved or despawned since. */
export type SavedProp = z.infer<typeof prop>;
const prop = tuple(z.string(), z.number(), z.string(), z.string());

/** There is one, with the key "", on a map that has had props. */
export const MAP_RECORDS = { props: list(prop) };
