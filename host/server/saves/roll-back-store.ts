import { decodeJson, encodeJson } from "../../checkpoints/records.ts";
import { rollBack } from "../../checkpoints/rollback/roll-back.ts";
import type { SavedTally, SavedUndo } from "../../checkpoints/saved-forms.ts";
import { summarizeMods } from "../../checkpoints/summary.ts";
import { worldIn } from "../../checkpoints/switch-map.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import { addChanges, changesBetween, recordsIn, type SaveRecord } from "../../saves/records.ts";
import { SaveError } from "../../saves/save-error.ts";
import type { Store } from "../../saves/store.ts";
import type { Snapshot } from "../../saves/thinning.ts";
import type { StartFailure } from "../../simulation/link.ts";
import { chooseSnapshot, parseMoment } from "./choose-snapshot.ts";
import { ROLLBACK_RULES } from "./features.ts";

export interface RollbackOptions {
  /** A tick, a play time before now such as "10m", or "undo". */
  readonly to: string | number;
  /** The id of the one mod to take back. */
  readonly only?: string | undefined;
}

export interface Rollback {
  /** The world's tick, which a rollback does not change. */
  readonly tick: number;
  readonly only: string | null;
  /** The snapshot that it went back to. */
  readonly snapshot: Snapshot;
  /** The tick that was asked for; null for a play time. */
  readonly asked: number | null;
  /** The tick of the snapshot that holds what it replaced. */
  readonly undo: number;
  /** Whether it undid an earlier rollback. */
  readonly isUndo: boolean;
  /** What the one mod had done to other mods since the snapshot. */
  readonly tally: SavedTally;
  /** Whether the one mod runs, or ran when the save was closed. */
  readonly isRunning: boolean;
}

/** How many rollbacks are remembered for `undo`. A save keeps fewer snapshots than that. */
const MOST_REMEMBERED = 50;

/**
 * Rolls the store's last checkpoint back, in one write. `restart` takes a running world to the new records. Nothing is
 * written until every mod has started on them.
 */
export async function rollBackStore(
  store: Store,
  options: RollbackOptions,
  restart?: (records: readonly SaveRecord[]) => Promise<StartFailure[]>,
): Promise<Rollback> {
  const snapshots = await store.snapshots();
  const present = await store.read();
  const { tick = 0, running = [], tally: tallyNow } = worldIn(present) ?? {};
  const stored = present.find(([kind]) => kind === "undo");
  const past = stored ? decodeJson<SavedUndo>(stored[2]) : [];
  const { to, only = null } = options.to === "undo" ? lastRollback(past, snapshots, options) : options;
  const snapshot = chooseSnapshot(snapshots, tick, String(to));
  const asked = "tick" in parseMoment(String(to)) ? Number(to) : null;
  const isUndo = past.some((each) => each.tick === snapshot.tick && each.tick === asked && each.only === only);
  const earlier = await store.readSnapshot(snapshot.tick);
  if (only !== null) checkMod(only, [present, earlier]);
  const records = recordsIn(addChanges(new Map(), rollBack(present, earlier, { only, isUndo }, ROLLBACK_RULES)));

  const undo = await store.holdWrites(async (held) => {
    const [failure] = (await restart?.(records)) ?? [];
    if (failure) throw cannotStart(failure);
    const undo = await store.snapshotBeforeRollback().catch(async (error) => {
      held.length = 0;
      await restart?.(present);
      throw error;
    });
    const left = isUndo ? past.filter((each) => each.tick !== asked) : [...past, { tick: undo, only }];
    held.unshift(changesBetween(present, records), [["undo", "", encodeJson(left.slice(-MOST_REMEMBERED))]]);
    return undo;
  });
  const tally = only === null ? [] : tallySince(only, tallyNow, worldIn(earlier)?.tally);
  return { tick, only, snapshot, asked, undo, isUndo, tally, isRunning: only !== null && running.includes(only) };
}

/** What undoes the latest rollback that has not been undone. */
function lastRollback(past: SavedUndo, snapshots: readonly Snapshot[], { only }: RollbackOptions) {
  const last = past.at(-1);
  if (!last) throw new SaveError("Nothing was changed: there is no rollback to undo.");
  if (only !== undefined && only !== last.only)
    throw new SaveError(
      plainText(
        `Nothing was changed: the last rollback was of ${last.only ?? "the world"}. To undo it, leave --only out.`,
      ),
    );
  if (!snapshots.some(({ tick }) => tick === last.tick))
    throw new SaveError("Nothing was changed: the snapshot before that rollback is no longer kept.");
  return { to: last.tick, only: last.only };
}

function cannotStart({ mod, problem }: StartFailure): SaveError {
  const remedy = mod ? `Disable ${mod} first, or choose` : "Choose";
  return new SaveError(
    plainText(
      `Nothing was rolled back, because ${mod || "the world"} cannot start from that snapshot: ${problem}. ${remedy} another snapshot.`,
    ),
  );
}

function checkMod(mod: string, saves: readonly (readonly SaveRecord[])[]): void {
  // The mods that ran are enough for most rollbacks, and cost no reading of the entities.
  if (saves.some((records) => worldIn(records)?.running.includes(mod))) return;
  const ids = [...new Set(saves.flatMap(summarizeMods).map(({ id }) => id))];
  if (ids.includes(mod)) return;
  const hint = didYouMean(mod, ids, `it has ${ids.join(", ")}`);
  throw new SaveError(plainText(`Nothing was changed: the save has no mod ${quote(mod)}; ${hint}`));
}

/** What `mod` has done between two tallies of one save. No rollback takes the tally back, so counts only rise. */
function tallySince(mod: string, now: SavedTally = [], then: SavedTally = []): SavedTally {
  const keyOf = (entry: SavedTally[number]): string =>
    JSON.stringify([entry.mod, entry.action, entry.target, entry.name]);
  const before = new Map(then.map((entry) => [keyOf(entry), entry.count]));
  return now
    .map((entry) => ({ ...entry, count: entry.count - (before.get(keyOf(entry)) ?? 0) }))
    .filter((entry) => entry.mod === mod && entry.count > 0);
}
