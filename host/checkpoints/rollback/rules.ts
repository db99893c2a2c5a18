import type { SavedEntity } from "../saved-forms.ts";
import type { SavedState } from "./saved-state.ts";

export type SavedFields = NonNullable<SavedEntity["fields"]>;

export interface RollbackScope {
  readonly mod: string;
  /**
   * The snapshot was taken before a rollback, which gave the mod's values back to their earlier writers. So the values
   * that the mod has in the snapshot return, whoever has them now.
   */
  readonly isUndo: boolean;
}

/** The rollback of one mod, in progress. */
export interface ModRollback extends RollbackScope {
  /** The present world, which is edited into the result. */
  readonly now: SavedState;
  /** The snapshot, with its stored ticks already moved to the present. */
  readonly then: SavedState;
  /** See `RollbackRules.takeBackFields`. It applies every feature's. */
  takeBackFields(now: SavedFields, then: SavedFields | undefined): SavedFields;
}

/** A feature's part of a rollback. Without one, its records go back with the whole world, and never with one mod. */
export interface RollbackRules {
  /** Adds `ticks` to each tick that its records hold, because the world's tick does not go back. */
  shiftTicks?(state: SavedState, ticks: number): void;
  /** The uids of the entities that this feature, and no script, spawned. */
  placedUids?(state: SavedState): number[];
  /** The names of the entity fields that all mods share. In a rollback of the entity's owner, they stay as they are now. */
  readonly sharedFields?: readonly (keyof SavedFields)[];
  /** An entity's fields with the mod's share in them taken back. `then` is undefined if the entity is newer than the snapshot. */
  takeBackFields?(now: SavedFields, then: SavedFields | undefined, scope: RollbackScope): SavedFields;
  /** Takes back those of its records that are the mod's. It is called last, when entities and inboxes are done. */
  takeBack?(rollback: ModRollback): void;
}

/**
 * Takes back a mod's entries in a list in which the latest wins. They return to their places among the entries that
 * were there at the snapshot, and so go before all that other mods have set since.
 */
export function takeBackEntries<Entry>(
  now: readonly Entry[],
  then: readonly Entry[],
  isMods: (entry: Entry) => boolean,
  identify: (entry: Entry) => string,
): Entry[] {
  const others = new Map(now.filter((entry) => !isMods(entry)).map((entry) => [identify(entry), entry]));
  const older = then.flatMap((entry) => {
    if (isMods(entry)) return [entry];
    const kept = others.get(identify(entry));
    others.delete(identify(entry));
    return kept === undefined ? [] : [kept];
  });
  return [...older, ...others.values()];
}
