import type { SaveRecord } from "../../saves/records.ts";
import { parseStorageKey } from "../records.ts";
import type { SavedInbox, SavedMod, SavedWorld } from "../saved-forms.ts";
import { otherMapsIn, switchMap, worldIn } from "../switch-map.ts";
import { takeBackEntities } from "./entities.ts";
import { endPastPairs, takeBackMessages } from "./inboxes.ts";
import { carryPlayers, takeBackPlayers } from "./players.ts";
import type { ModRollback, RollbackRules } from "./rules.ts";
import { SavedState } from "./saved-state.ts";
import { shiftTicks } from "./shift-ticks.ts";

/**
 * The records of a save after a rollback to a snapshot: of everything, or of the mod `only`. The tick and the counters
 * stay as they are now, so that no value is used twice. So does the tally, which is the evidence. The save stays on its
 * present map.
 */
export function rollBack(
  present: readonly SaveRecord[],
  snapshot: readonly SaveRecord[],
  { only, isUndo }: { readonly only: string | null; readonly isUndo: boolean },
  features: readonly RollbackRules[],
): readonly SaveRecord[] {
  const { map: current, tick } = worldIn(present) as SavedWorld;
  let records = present;
  // All worlds share `storage`, so a mod goes back in each of them.
  for (const map of only === null ? [current] : [...otherMapsIn(present), current]) {
    const [now, then] = [
      new SavedState(switchMap(records, map).records),
      new SavedState(switchMap(snapshot, map).records),
    ];
    const ticks = tick - then.world.tick;
    shiftTicks(then, ticks);
    for (const rules of features) rules.shiftTicks?.(then, ticks);
    keepRequestNumbers(now, then);
    records = (
      only === null ? rollBackAll(now, then) : rollBackMod({ mod: only, isUndo, now, then }, features)
    ).toRecords();
  }
  return records;
}

/** So that a late reply is never taken for the answer to a new request. */
function keepRequestNumbers(now: SavedState, then: SavedState): void {
  then.edit<SavedMod>("mod", (saved, id) => ({
    ...saved,
    nextRequest: Math.max(saved.nextRequest, now.get<SavedMod>("mod", id)?.nextRequest ?? 0),
  }));
}

function rollBackAll(now: SavedState, then: SavedState): SavedState {
  const { tick, nextUid, nextTouch, nextPlayer, tally } = now.world;
  then.world = { ...then.world, tick, nextUid, nextTouch, nextPlayer, ...(tally && { tally }) };
  carryPlayers(now, then);
  then.edit<SavedInbox>("inbox", (inbox, id) => endPastPairs(inbox, now.get("inbox", id), ["action"]));
  return then;
}

function rollBackMod(given: Omit<ModRollback, "takeBackFields">, features: readonly RollbackRules[]): SavedState {
  const { mod, now, then } = given;
  const rollback: ModRollback = {
    ...given,
    takeBackFields: (present, earlier) =>
      features.reduce((fields, rules) => rules.takeBackFields?.(fields, earlier, given) ?? fields, present),
  };
  for (const kind of ["mod", "timers"]) now.copyFrom(then, kind, (id) => id === mod);
  now.copyFrom(then, "storage", (name) => parseStorageKey(name)[0] === mod);
  takeBackMessages(rollback);
  takeBackPlayers(rollback);
  takeBackEntities(rollback, features);
  for (const rules of features) rules.takeBack?.(rollback);
  return now;
}
