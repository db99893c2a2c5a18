import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import * as meshing from "../../../host/features/maps/readiness/mesh-tile.ts";
import { SolidGrid } from "../../../host/features/navigation/mesh/solid-grid.ts";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { seeded } from "../../bench/suite/town.ts";
import { box } from "../../support/session.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";
import { yard, yardsOf } from "./support.ts";

/** No call is cut off, however slow the machine. */
const unhurried = (mods = [yard()]) => yardsOf(mods, { limits: { call_ms: 10_000 } });

/** A post in the middle of each tile, in rows that begin at x = 0 and z = 1,024, far from the player. */
const posts = (columns, rows) =>
  `for (let at = 0; at < ${columns * rows}; at++) wall(8 + (at % ${columns}) * 16, 1032 + Math.floor(at / ${columns}) * 16, 1, 1);`;
/** Code that gives the number of corners of the way along a row of posts, or the name of its error. */
const along = (columns, row = 0) =>
  `(() => { try { return findPath([1, 0, ${1032 + row * 16}], [${columns * 16 - 1}, 0, ${1032 + row * 16}]).length; } catch (error) { return error.name; } })()`;

/** Gives a function that returns how many tiles Recast has built since it was last called. */
function countTiles() {
  const meshed = vi.spyOn(meshing, "meshTile");
  onTestFinished(() => meshed.mockRestore());
  return () => meshed.mock.calls.splice(0).length;
}

test("findPath builds the tiles that its way crosses, and none beside them", async () => {
  const { run } = (await unhurried())();
  run(posts(10, 3));
  const built = countTiles();
  expect([run(`return ${along(10, 1)}`) > 2, built()]).toEqual([true, 10]);
});

test("a way through more new tiles than a call may build is not ready at first, and each try gets further", async () => {
  const { run, heard } = (await unhurried())();
  run(posts(60, 1));
  const built = countTiles();
  run("findPath([1, 0, 1032], [959, 0, 1032])");
  expect(heard()).toEqual([expect.stringMatching(/^NotReadyError: .*ask again in a later tick.*server\.ts/)]);
  const first = built();
  expect([first > 22, first <= 27]).toEqual([true, true]);
  expect([run(`return ${along(60)}`), built()]).toEqual(["NotReadyError", first]);
  expect([run(`return ${along(60)}`) > 2, built()]).toEqual([true, 60 - 2 * first]);
});

test("a call's searches share that limit, and those that need no new tile are still answered", async () => {
  const { run } = (await unhurried())();
  run(posts(10, 3));
  const built = countTiles();
  const answers = run(`return [${[0, 1, 2, 0].map((row) => along(10, row))}]`);
  expect([answers.map((answer) => answer > 2 || answer), built() <= 27]).toEqual([
    [true, true, "NotReadyError", true],
    true,
  ]);
});

test("tiles that were built ahead, and empty ones, leave a call all of its limit", async () => {
  const { run, step, place } = (await unhurried())();
  run(posts(7, 7));
  place([52, 0, 1084]);
  step(180);
  const ways = [0, 1, 2, 3, 4, 5, 6].map((row) => `${along(7, row)} > 2`);
  const empty = [0, 1, 2, 3].map((row) => `${along(200, row + 20)} === 2`);
  expect(run(`return [${[...empty, ...ways]}]`)).toEqual(Array(11).fill(true));
});

test("a lower call_ms lowers the limit, so that the call is not cut off", async () => {
  const { run } = (await yardsOf([yard()], { limits: { call_ms: 150 } }))();
  run(posts(18, 1));
  expect([run(`return ${along(18)}`), run(`return ${along(18)}`) > 2]).toEqual(["NotReadyError", true]);
});

test("a goal that is plainly too far builds nothing, and a mod with no room for more tiles is not told to ask again", async () => {
  const { run, heard, report } = (await unhurried())();
  run(posts(50, 1));
  run("findPath([1, 0, 1032], [9000, 0, 1032])");
  expect([heard(), report().tiles]).toEqual([[expect.stringMatching(/limit of 256 tiles/)], 0]);
  for (let row = 20; row < 37; row++) run(along(250, row));
  run("findPath([1, 0, 1032], [799, 0, 1032])");
  expect(heard()).toEqual([expect.stringMatching(/^Error: .*its limit of 4096; search in fewer places/)]);
});

test("a walker has the tiles beside its way too, because it may be pushed there", async () => {
  const { run, report } = (await unhurried())();
  run(`walker("a", 8, 1032).navigateTo([56, 0, 1032])`);
  expect(report().tiles).toBeGreaterThanOrEqual(4 + 2 * 3);
});

test("solids of any size are found over just their squares, and large ones are not looked at elsewhere", () => {
  const random = seeded(1);
  const grid = new SolidGrid();
  let looks = 0;
  const spans = Array.from({ length: 300 }, () => {
    const [left, top] = [0, 1].map(() => Math.floor(random() * 200) - 100);
    return [left, top, left + Math.floor(random() ** 3 * 200), top + Math.floor(random() ** 3 * 200)];
  });
  const items = spans.map((span) => Object.defineProperty({ span }, "squares", { get: () => ++looks && span }));
  for (const item of items) grid.add(item);
  for (const item of items.splice(200)) grid.delete(item);
  for (let turn = 0; turn < 200; turn++) {
    const [x, z] = [0, 1].map(() => Math.floor(random() * 300) - 150);
    const over = items.filter(
      ({ span: [left, top, right, bottom] }) => x >= left && x <= right && z >= top && z <= bottom,
    );
    expect(grid.over(x, z).sort((a, b) => items.indexOf(a) - items.indexOf(b))).toEqual(over);
  }
  looks = 0;
  expect([grid.over(-200, 400), looks]).toEqual([[], 0]);
});

test("a start may build more, and the tiles near players are built ahead for a radius that it has used", async () => {
  const walls = `import { Entity } from "modyard/sdk";
    const wall = (x, z) => Entity.spawn("slab", { position: [x, 1, z], scale: [1, 3, 1] });
    export function init() { ${posts(60, 1)} for (const x of [-24, -8, 8, 24]) wall(x, 8); }`;
  const finder = `import { findPath } from "modyard/sdk";
    export function on_start({ reason }) {
      if (reason === "new") findPath([0, 0, -200], [1, 0, -200], { radius: 1 });
      else console.log(${along(60)} > 2);
    }`;
  const begin = await unhurried([yard(), mod("t:walls", box("slab", [1, 1, 1]), walls), mod("t:finder", "", finder)]);
  const { path, records } = begin();
  const built = countTiles();
  expect([path([-30, 0, 8], [30, 0, 8], 1).length > 2, built()]).toEqual([true, 0]);
  expect(begin({ records: records() }).logsOf("t:finder")).toEqual(["true"]);
});

test("a way is not ready in a replay either, although the replay skips a cut-off call that built its tiles", async () => {
  const workshop = workshopWith(yard());
  const record = join(folderWith(), "session.rec");
  const session = await startSession({ workshop, record, config: { limits: { call_ms: 1000 } } });
  const ada = await session.join("ada");
  await ada.chat(`/yard ${posts(40, 1)}`);
  await ada.chat(`/yard ${along(40)}; for (;;);`);
  for (const _ of [1, 2]) await ada.chat(`/yard return ${along(40)}`);
  const answers = (logs) => logs.map(({ message }) => message).filter((line) => line.startsWith("="));
  const recorded = answers(session.logs);
  await session.close();
  expect(recorded).toEqual(['="NotReadyError"', expect.stringMatching(/^=\d+$/)]);
  const replay = await replaySession(record, { workshop });
  expect([replay.differences, answers(replay.logs)]).toEqual([[], recorded]);
});
