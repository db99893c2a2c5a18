import * as z from "zod";
import { list, tuple } from "../../checkpoints/saved-forms.ts";

/** It stores past ticks and not due ones, so that it stays valid when the cadence or the delay is edited. */
export type SavedSpawner = z.infer<typeof spawner>;
const spawner = z.strictObject({
  mod: z.string(),
  /** The tick of its last check; null before the first. */
  checked: z.number().nullable(),
  /** Each is a tick, and how many creatures died in it. */
  deaths: list(tuple(z.number(), z.number())),
});

/** By the spawner's key. */
export const SPAWNER_RECORDS = { spawner };
