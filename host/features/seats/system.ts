import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { checkVector } from "../../../sdk/checks.ts";
import { isDeliberate, MAX_SEAT_OFFSET } from "../../../sdk/rules.ts";
import { vec, yawOf } from "../../../sdk/vectors.ts";
import { entityCommand } from "../../sandbox/commands/entity-commands.ts";
import { movable, presentPlayer } from "../../sandbox/commands/player-commands.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { Seat, WorldPlayer } from "../../world/player.ts";
import type { System, SystemContext } from "../system.ts";

/** After a player gets off by themselves, they have this long to walk away from a mod that would seat them again. */
const FREE_TICKS = 5 * TICKS_PER_SECOND;

/** Who may seat a player, and what ends a ride. `Players` moves the rider. */
export function seatSystem({ host, reset }: SystemContext): System {
  const { world, context } = host;
  const { players, table } = world;

  function maySeat(mod: HostedMod, player: WorldPlayer | undefined): boolean {
    const since = world.tick - (player?.gotOffAt ?? -Infinity);
    return since >= FREE_TICKS || mod.id === context.content.gamemode;
  }

  /** A seat that a player carries could be moved by its own rider, for ever. */
  function isCarried(slot: number | undefined): boolean {
    const holder = slot === undefined ? undefined : table.read(slot).attachment?.to;
    return holder !== undefined && (typeof holder === "string" || isCarried(table.liveSlotOf(holder)));
  }

  function stand(player: WorldPlayer): void {
    players.stand(player);
    context.notifier.notify(player, { type: "teleported", yaw: null });
  }

  function standWhere(isOver: (seat: Seat) => boolean): void {
    for (const player of players.present) if (player.seat && isOver(player.seat)) stand(player);
  }

  return {
    queries: { maySeat: (mod, number) => maySeat(mod, players.byNumber(Number(number))) },
    commands: {
      sit: entityCommand((commit, slot, number, place) => {
        const { mod, queued, teleported } = commit;
        const player = movable(commit, number);
        const offset = checkVector(place, "offset", MAX_SEAT_OFFSET);
        if (!player) return;
        if (isCarried(slot)) throw new Error("a player cannot sit on what a player carries");
        if (!maySeat(mod, player) && !queued.some(({ event }) => isDeliberate(event, player.number)))
          throw new Error("that player has just got off a seat");
        const { seat } = player;
        if (seat?.slot === slot && seat.mod === mod.index && vec.distance(seat.offset, offset) === 0) return;
        if (seat?.slot !== slot) {
          player.yaw = yawOf(table.rotation(slot));
          teleported.set(player, player.yaw);
        }
        players.sit(player, slot, offset, mod.index);
      }),
      stand(commit, number) {
        const player = presentPlayer(commit, number);
        if (!player?.seat || (player.seat.mod !== commit.mod.index && !movable(commit, number))) return;
        players.stand(player);
        commit.teleported.set(player, commit.teleported.get(player) ?? null);
      },
    },
    start: () => standWhere(({ mod }) => reset.includes(host.at(mod).id)),
    peerMessage(player, { type }) {
      if (type !== "use" || !player.seat) return;
      player.gotOffAt = world.tick;
      stand(player);
    },
    tick() {
      if (players.seats.size > 0) standWhere(({ slot }) => isCarried(slot));
    },
    despawned(slot) {
      if (players.seats.delete(slot)) standWhere((seat) => seat.slot === slot);
    },
    modDisabled: ({ index }) => standWhere(({ mod }) => mod === index),
  };
}
