import type { GrantName } from "../../../sdk/rules.ts";
import { quote, quoteAll } from "../../formats/wording.ts";

/** A grant that a mod asks for and does not have. */
export interface Ask {
  readonly grant: GrantName;
  /** "" for services that are declared, and not explained under `[asks]`. */
  readonly reason: string;
  /** For `change_entities_of`: the mods that are not granted yet, or "*". */
  readonly mods?: readonly string[];
  /** For `services`: those that are not granted yet. */
  readonly services?: readonly string[];
}

/** Completes "… asks for". */
export function describeAsk({ grant, reason, mods = [], services = [] }: Ask): string {
  const powers = {
    move_players: "move any player at any time",
    change_entities_of: `change the entities of ${mods.includes("*") ? "every mod" : mods.join(", ")}`,
    moderate: "see and stop players' chat, commands, presses and joins, and kick players",
    environment: "set the time of day, the sky, the fog and the ambient light for any player",
    services: `call ${quoteAll(services, "and")} in the program that embeds the host`,
  };
  return `${grant}, which lets it ${powers[grant]}. ${reason ? `Its reason: ${quote(reason)}` : "It gives no reason"}`;
}
