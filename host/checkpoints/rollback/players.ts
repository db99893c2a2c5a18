import type { SavedPlayer } from "../saved-forms.ts";
import { type ModRollback, takeBackEntries } from "./rules.ts";
import type { SavedState } from "./saved-state.ts";

/**
 * Gives the snapshot today's players. Both those present then and those present now count as present, so that the next
 * start tells each mod who has left and who has joined. What a player's own client decides stays as it is now.
 */
export function carryPlayers(now: SavedState, then: SavedState): void {
  for (const id of now.bytes("player").keys()) {
    const { number, name, position, velocity, grounded, yaw, pitch, gait } = now.get("player", id) as SavedPlayer;
    const newcomer = { number, position, velocity, grounded, settings: [], views: [] };
    const earlier = then.get<SavedPlayer>("player", id) ?? newcomer;
    then.set<SavedPlayer>("player", id, { ...earlier, name, yaw, pitch, ...(gait && { gait }) });
  }
  then.world.present = [...new Set([...then.world.present, ...now.world.present])];
}

/** Takes back what one mod has set on the present players, shows them, and has seated them on. */
export function takeBackPlayers({ mod, now, then }: ModRollback): void {
  const isMods = ([id]: readonly [string, unknown]): boolean => id === mod;
  for (const id of now.world.present) {
    const saved = now.get<SavedPlayer>("player", id);
    if (!saved) continue;
    const { seat: seatNow, ...player } = saved;
    const earlier = then.get<SavedPlayer>("player", id);
    const { settings = [], views = [], order = [], seat: seatThen } = earlier ?? {};
    const seat = seatNow && seatNow.mod !== mod ? seatNow : seatThen?.mod === mod && seatThen;
    const [orderNow, orderThen] = [new Map(player.order), new Map(order)];
    const contested = [...new Set([...orderNow.keys(), ...orderThen.keys()])].map((name) => {
      const setters = orderNow.get(name) ?? player.settings.map(([each]) => each);
      const settersThen = orderThen.get(name) ?? settings.map(([each]) => each);
      return [name, takeBackEntries(setters, settersThen, (each) => each === mod, String)] as const;
    });
    now.set<SavedPlayer>("player", id, {
      ...player,
      ...(seat && { seat }),
      settings: takeBackEntries(player.settings, settings, isMods, ([each]) => each),
      views: takeBackEntries(player.views, views, isMods, ([each]) => each),
      ...(contested.length > 0 && { order: contested }),
    });
  }
}
