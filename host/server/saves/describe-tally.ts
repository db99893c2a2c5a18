import { describe } from "../../../sdk/checks.ts";
import type { SavedTally } from "../../checkpoints/saved-forms.ts";
import { worldIn } from "../../checkpoints/switch-map.ts";
import { counted } from "../../formats/wording.ts";
import { playTime } from "./choose-snapshot.ts";
import type { SaveContents } from "./save-operations.ts";

type Entry = SavedTally[number];

/** The save's tally, latest first. `snapshot` is the tick of the latest snapshot before the entry's last time. */
export function listTally({ records, snapshots }: SaveContents): (Entry & { readonly snapshot: number | null })[] {
  // A version's snapshot is taken before the new version starts, which it does in the same tick.
  const before = (last: number) =>
    snapshots.findLast(({ tick, reason }) =>
      reason === "version" ? tick <= last : reason === "minute" && tick < last,
    );
  const entries = worldIn(records)?.tally?.toSorted((a, b) => b.tick - a.tick) ?? [];
  return entries.map((entry) => ({ ...entry, snapshot: before(entry.tick)?.tick ?? null }));
}

export function describeTally(contents: SaveContents): string[] {
  const now = worldIn(contents.records)?.tick ?? 0;
  const lines = listTally(contents).map((entry) => {
    const snapshot = entry.snapshot === null ? "no snapshot is older" : `the snapshot before that is ${entry.snapshot}`;
    return `  ${entry.mod} ${describeEntry(entry)}, last ${playTime(now - entry.tick)} ago; ${snapshot}`;
  });
  return lines.length > 0 ? ["What mods have done to other mods:", ...lines] : ["No mod has done anything to another."];
}

/** As in "wrote ada:bank's purse 3 times". A message's name is a mod's own text, so it is quoted and escaped. */
export function describeEntry({ action, target, name, count }: Entry): string {
  const times = counted(count, "time");
  if (action === "despawn") return `despawned ${count} of ${target}'s entities`;
  if (action === "write" || action === "remove")
    return `${action === "write" ? "wrote" : "removed"} ${target}'s ${name?.split("/").at(-1) ?? "other components"} ${times}`;
  return `sent ${target ?? "all mods"} ${name === null ? `other ${action}s` : `the ${action} ${describe(name)}`} ${times}`;
}
