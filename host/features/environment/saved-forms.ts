//   environment  ""           what mods have set of the world's environment, the latest last
//   environment  <player id>  the same, for a present player
import * as z from "zod";
import { list, tuple } from "../../checkpoints/saved-forms.ts";

const [number, text] = [z.number(), z.string()];
const fog = z.strictObject({ color: text.exactOptional(), near: number.exactOptional(), far: number.exactOptional() });

export type SavedEnvironment = z.infer<typeof environment>;
const environment = list(
  z.union([
    tuple(text, z.literal("clock"), z.strictObject({ hour: number, tick: number, daySeconds: number })),
    tuple(text, z.literal("sky"), text),
    tuple(text, z.literal("fog"), fog),
    tuple(text, z.literal("ambient"), z.union([number, text])),
  ]),
);

export const ENVIRONMENT_RECORDS = { environment };
