import type { SavedPlayer, SavedTimers } from "../saved-forms.ts";
import type { SavedFields } from "./rules.ts";
import type { SavedState } from "./saved-state.ts";

/** Adds `ticks` to each tick in the engine's records, so that timers, lifetimes and animations keep what was left of them. */
export function shiftTicks(state: SavedState, ticks: number): void {
  state.edit<SavedTimers>("timers", (timers) =>
    timers.map(([name, timer]) => [name, { ...timer, due: timer.due + ticks }]),
  );
  state.edit<SavedPlayer>("player", (player) => ({
    ...player,
    ...(player.gotOffAt !== undefined && { gotOffAt: player.gotOffAt + ticks }),
    settings: player.settings.map(([mod, settings]) => [mod, shiftAnimation(settings, ticks)]),
  }));
  for (const { entity } of state.entities.values())
    if (entity.fields) entity.fields = shiftFields(entity.fields, ticks);
}

export function shiftFields(fields: SavedFields, ticks: number): SavedFields {
  return { ...shiftAnimation(fields, ticks), ...(fields.expires != null && { expires: fields.expires + ticks }) };
}

function shiftAnimation<Holder extends Pick<SavedFields, "animation">>(holder: Holder, ticks: number): Holder {
  const { animation } = holder;
  return animation ? { ...holder, animation: { ...animation, tick: animation.tick + ticks } } : holder;
}
