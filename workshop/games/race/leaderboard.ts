import { Entity, Player, storage, type UiItem } from "modyard/sdk";

interface Entry {
  readonly id: string;
  readonly name: string;
  readonly ms: number;
}

const PLACES = 10;

/** In `storage` and not in `state`, so that they outlast a reset of the world too. Fastest first. */
export function bestTimes(): Entry[] {
  return storage.get<Entry[]>("best") ?? [];
}

/** Returns the place that this time has taken, from 1, or 0 if it took none. Each player holds one at most. */
export function recordTime({ id, name }: Player, ms: number): number {
  const before = bestTimes();
  if (before.some((entry) => entry.id === id && entry.ms <= ms)) return 0;
  const others = before.filter((entry) => entry.id !== id);
  const after = [...others, { id, name, ms }].sort((a, b) => a.ms - b.ms).slice(0, PLACES);
  storage.set("best", after);
  return after.findIndex((entry) => entry.id === id) + 1;
}

export function wipeTimes(): void {
  storage.delete("best");
}

export function leaderboard(places = PLACES): UiItem[] {
  const rows = bestTimes()
    .slice(0, places)
    .map(({ name, ms }, index) => ({
      row: [{ text: `${index + 1}. ${name}` }, { text: clock(ms), color: "#ffcf33" }],
    }));
  return rows.length > 0 ? rows : [{ text: "Nobody has finished yet" }];
}

/** Shows everyone the top three, and crowns the fastest if they are here. */
export function showLeaders(): void {
  const items: UiItem[] = [{ text: "BEST TIMES", size: "small" }, ...leaderboard(3)];
  for (const player of Player.all()) player.showHud("leaders", { anchor: "top-left", items });
  const champion = Player.byId(bestTimes()[0]?.id ?? "");
  if (champion) Entity.ensure("crown", "crown").attach(champion, { offset: [0, 1.8, 0] });
  else Entity.byId("crown")?.despawn();
}

export function clock(ms: number): string {
  return `${(ms / 1000).toFixed(2)} s`;
}
