import { HOST } from "../../world/entity-table.ts";
import type { System, SystemContext } from "../system.ts";

/** Sends `on_squeeze`. */
export function squeezeSystem({ host }: SystemContext): System {
  const { table, players } = host.world;
  players.onSqueeze = (player, slot) => {
    const gamemode = host.named(host.context.content.gamemode);
    const payer = table.payer(slot);
    for (const mod of new Set([...host.events.modsConcernedBy(slot), gamemode]))
      mod?.receive(["squeeze", player.number, table.uid(slot)], mod.index === payer ? HOST : payer);
  };
  return {};
}
