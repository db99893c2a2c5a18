import { HOST } from "../../world/entity-table.ts";
import type { System, SystemContext } from "../system.ts";

/** Sends `on_squeeze`, and keeps a walker's last step, whose journey is already over, from counting as a push. */
export function squeezeSystem({ host }: SystemContext): System {
  const { table, players } = host.world;
  const walking = new Set<number>();

  players.onSqueeze = (player, slot) => {
    const gamemode = host.named(host.context.content.gamemode);
    const payer = table.payer(slot);
    for (const mod of new Set([...host.events.modsConcernedBy(slot), gamemode]))
      mod?.receive(["squeeze", player.number, table.uid(slot)], mod.index === payer ? HOST : payer);
  };

  return {
    fieldChanged(slot, name) {
      if (name !== "journey") return;
      if (table.read(slot).journey?.walk) walking.add(slot);
      else if (walking.delete(slot)) players.endedWalks.add(slot);
    },
    despawned: (slot) => void walking.delete(slot),
  };
}
