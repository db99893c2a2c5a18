import { copyFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { changesBetween } from "../../host/saves/records.ts";
import { SaveFile } from "../../host/saves/save-file.ts";
import { findSurplus, TICKS_PER_MINUTE as MINUTE } from "../../host/saves/thinning.ts";
import { chooseSnapshot } from "../../host/server/saves/choose-snapshot.ts";
import { folderWith } from "../support/workshop.ts";

const world = (tick: number) => ["world", "", Buffer.from(JSON.stringify({ tick }))] as const;
const record = (key: string, text: string | null) => ["kind", key, text === null ? null : Buffer.from(text)] as const;

function open(file = join(folderWith(), "world.db")) {
  const save = new SaveFile(file, false);
  onTestFinished(() => save.close());
  return { file, save };
}

/** Runs SQL on a copy, because the save is locked. */
function copyWith(file: string, sql: string) {
  const copy = join(folderWith(), "copy.db");
  copyFileSync(file, copy);
  const database = new DatabaseSync(copy);
  const rows = database.prepare(sql).all();
  database.close();
  return { copy, rows };
}

test("snapshots thin from minutes to days, and never number more than 42", () => {
  let kept = [];
  let most = 0;
  const take = (tick: number, reason: string) => {
    kept.push({ tick, reason });
    const surplus = findSurplus(kept);
    kept = kept.filter((snapshot) => !surplus.includes(snapshot));
    most = Math.max(most, kept.length);
  };
  const last = 9 * 1440 + 1439;
  for (let minute = 0; minute <= last; minute++) {
    take(minute * MINUTE, "minute");
    if (minute % 97 === 0) take(minute * MINUTE + 1, minute % 2 ? "version" : "rollback");
  }
  const ages = kept.filter(({ reason }) => reason === "minute").map(({ tick }) => last - tick / MINUTE);
  expect(ages.reverse()).toEqual([
    ...[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 19, 29, 39, 49, 59, 69],
    ...[2, 3, 4, 5, 6, 7, 12, 18, 24, 30].map((hours) => hours * 60 - 1),
    ...[2, 3, 4, 5, 6, 7, 8].map((days) => days * 1440 - 1),
  ]);
  expect(most).toBe(42);
});

test("every snapshot reads as the world was, whatever has been written, deleted and thinned since", async () => {
  const change = fc.tuple(fc.constantFrom(..."abcdef"), fc.option(fc.constantFrom("", "x", "y"), { freq: 2 }));
  const step = fc.record({
    ticks: fc.constantFrom(0, 60, MINUTE, MINUTE, 7 * MINUTE, 400 * MINUTE),
    changes: fc.uniqueArray(change, { selector: ([key]) => key }),
    reason: fc.constantFrom(null, null, null, "version", "rollback"),
  });
  const property = fc.property(fc.array(step, { minLength: 40, maxLength: 80 }), (steps) => {
    const { save } = open();
    const worlds = new Map();
    let tick = 0;
    for (const { ticks, changes, reason } of steps) {
      tick += ticks;
      save.write([world(tick), ...changes.map(([key, text]) => record(key, text))], "a test");
      if (reason) save.takeSnapshot(reason);
      for (const { tick } of save.snapshots()) if (!worlds.has(tick)) worlds.set(tick, save.read());
    }
    for (const { tick } of save.snapshots())
      expect(changesBetween(worlds.get(tick), save.readSnapshot(tick))).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 15 });
});

test("a snapshot stores only what changed, and nothing for records that came and went", () => {
  const { file, save } = open();
  save.write([world(0), record("still", "s".repeat(10_000)), record("same", "1")], "a test");
  for (let minute = 1; minute <= 40; minute++) {
    const passing = [record(`passing ${minute}`, "p"), record(`passing ${minute - 1}`, null)];
    save.write([world(minute * MINUTE), record("same", "1"), ...passing], "a test");
  }
  const { rows } = copyWith(
    file,
    "SELECT count(*) AS count FROM earlier WHERE key NOT LIKE 'passing%' AND kind = 'kind'",
  );
  expect(rows).toEqual([{ count: 0 }]);
  // The world's record, the one that went, and the one that came.
  expect(copyWith(file, "SELECT * FROM earlier").rows.length).toBeLessThanOrEqual(3 * save.snapshots().length);
});

test("a day in which every byte changes, and none can be compressed, stays within 40 times the save's size", () => {
  const { file, save } = open();
  const write = (minute: number) => {
    const pages = [0, 1, 2].map((page) => ["kind", `${page}`, crypto.getRandomValues(new Uint8Array(20_480))] as const);
    save.write([world(minute * MINUTE), ...pages], "a test");
  };
  write(0);
  const first = statSync(file).size;
  for (let minute = 1; minute <= 1440; minute += minute < 1400 ? 7 : 1) write(minute);
  expect(statSync(file).size / first).toBeLessThan(40);
});

test("a copy, and a save that is made again after it was deleted, have the snapshots too", () => {
  const { file, save } = open();
  save.write([world(0), record("a", "old")], "a test");
  const first = save.read();
  save.write([world(60), record("a", "new")], "a test");
  const copy = join(folderWith(), "copy.db");
  save.copyTo(copy);
  rmSync(file);
  save.write([world(120)], "a test");
  save.close();
  for (const each of [copy, file]) expect(changesBetween(first, open(each).save.readSnapshot(0))).toEqual([]);
});

test.each(["UPDATE earlier SET value = x'00'", "DELETE FROM earlier WHERE key = 'a'"])(
  "after %s, the snapshot is refused and the world still opens",
  (sql) => {
    const { file, save } = open();
    save.write([world(0), record("a", "old")], "a test");
    save.write([world(60), record("a", "new")], "a test");
    const damaged = open(copyWith(file, sql).copy).save;
    expect(damaged.read()).toEqual(save.read());
    expect(() => damaged.readSnapshot(0)).toThrow(/snapshot of tick 0 .* is damaged, and the world is not/);
  },
);

test("a time means the latest snapshot that is at least that old, and any other is refused with those that exist", () => {
  const snapshots = [60, 70, 71].map((minute) => ({ tick: minute * MINUTE, reason: "minute" }));
  const choose = (to: string) => chooseSnapshot(snapshots, 71.5 * MINUTE, to).tick / MINUTE;
  expect(["0s", "30s", "31s", "1m30s", "2m", `${70 * MINUTE}`, `${70 * MINUTE - 1}`].map(choose)).toEqual([
    71, 71, 70, 70, 60, 70, 60,
  ]);
  const listed = "The snapshots are tick 216000 (11m30s ago), tick 252000 (1m30s ago), tick 255600 (30s ago).";
  for (const to of ["1h", "5", "999999"]) expect(() => choose(to)).toThrow(listed);
  for (const to of ["", "-5", "1.5h", "10 m", "soon"]) expect(() => choose(to)).toThrow("is not a time");
});

test("a small number that is no snapshot's tick is refused, and only a tick picks a snapshot before a rollback", () => {
  const snapshots = [
    { tick: 0, reason: "minute" },
    { tick: 90, reason: "rollback" },
  ];
  const choose = (to: string) => chooseSnapshot(snapshots, 600, to).tick;
  expect(["0", "90", "299", "5s"].map(choose)).toEqual([0, 90, 90, 0]);
  expect(() => choose("10")).toThrow("write 10m or 10s");
});

test("snapshots before rollbacks use the room that the others leave", () => {
  const all = Array.from({ length: 50 }, (_, tick) => ({ tick, reason: tick === 0 ? "minute" : "rollback" }));
  expect(findSurplus(all).map(({ tick }) => tick)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});
