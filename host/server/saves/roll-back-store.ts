import { rollBack } from "../../checkpoints/rollback/roll-back.ts";
import { summarizeMods } from "../../checkpoints/summary.ts";
import { worldIn } from "../../checkpoints/switch-map.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import { changesBetween, type SaveRecord } from "../../saves/records.ts";
import { SaveError } from "../../saves/save-error.ts";
import type { Store } from "../../saves/store.ts";
import type { Snapshot } from "../../saves/thinning.ts";
import type { StartFailure } from "../../simulation/link.ts";
import { chooseSnapshot, describeSnapshot } from "./choose-snapshot.ts";
import { ROLLBACK_RULES } from "./features.ts";

export interface RollbackOptions {
  /** A tick, or a play time before now such as "10m". */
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
  /** The tick of the snapshot that holds what it replaced. */
  readonly undo: number;
}

/**
 * Rolls the store's last checkpoint back, in one write. `restart` takes a running world to the new records. If a mod
 * cannot start on them, the old records are put back.
 */
export async function rollBackStore(
  store: Store,
  { to, only }: RollbackOptions,
  restart?: (records: readonly SaveRecord[]) => Promise<StartFailure[]>,
): Promise<Rollback> {
  const snapshots = await store.snapshots();
  const present = await store.read();
  const tick = worldIn(present)?.tick ?? 0;
  const snapshot = chooseSnapshot(snapshots, tick, String(to));
  const earlier = await store.readSnapshot(snapshot.tick);
  if (only !== undefined) checkMod(only, [present, earlier]);
  const records = rollBack(present, earlier, only, ROLLBACK_RULES);
  const undo = await store.snapshotBeforeRollback();
  store.write(changesBetween(present, records));
  const [failure] = (await restart?.(await store.read())) ?? [];
  if (!failure) return { tick, only: only ?? null, snapshot, undo };
  store.write(changesBetween(records, present));
  const remedy = failure.mod ? `Disable ${failure.mod} first, or choose` : "Choose";
  throw new SaveError(
    plainText(
      `Nothing was rolled back, because ${failure.mod || "the world"} cannot start from that snapshot: ${failure.problem}. ${remedy} another snapshot.`,
    ),
  );
}

export function describeRollback({ tick, only, snapshot, undo }: Rollback): string {
  const again = only === null ? undo : `${undo} --only ${only}`;
  return `Rolled ${only ?? "the world"} back to ${describeSnapshot(snapshot, tick)}. To undo that: rollback ${again}`;
}

function checkMod(mod: string, saves: readonly (readonly SaveRecord[])[]): void {
  // The mods that ran are enough for most rollbacks, and cost no reading of the entities.
  if (saves.some((records) => worldIn(records)?.running.includes(mod))) return;
  const ids = [...new Set(saves.flatMap(summarizeMods).map(({ id }) => id))];
  if (ids.includes(mod)) return;
  const hint = didYouMean(mod, ids, `it has ${ids.join(", ")}`);
  throw new SaveError(plainText(`Nothing was changed: the save has no mod ${quote(mod)}; ${hint}`));
}
