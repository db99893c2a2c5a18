import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import * as meshing from "../../../host/features/maps/readiness/mesh-tile.ts";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { box } from "../../support/session.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";
import { yard, yardsOf } from "./support.ts";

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
  const { run } = (await yardsOf())();
  run(posts(10, 3));
  const built = countTiles();
  expect([run(`return ${along(10, 1)}`) > 2, built()]).toEqual([true, 10]);
});

test("a way through more new tiles than a call may build is not ready at first, and each try gets further", async () => {
  const { run, heard } = (await yardsOf())();
  run(posts(90, 1));
  const built = countTiles();
  run("findPath([1, 0, 1032], [1439, 0, 1032])");
  expect(heard()).toEqual([expect.stringMatching(/^NotReadyError: .*ask again in a later tick.*server\.ts/)]);
  const first = built();
  expect([first > 30, first <= 40]).toEqual([true, true]);
  expect([run(`return ${along(90)}`), built()]).toEqual(["NotReadyError", first]);
  expect([run(`return ${along(90)}`) > 2, built()]).toEqual([true, 90 - 2 * first]);
});

test("a call's searches share that limit, and those that need no new tile are still answered", async () => {
  const { run } = (await yardsOf())();
  run(posts(15, 3));
  const built = countTiles();
  const answers = run(`return [${[0, 1, 2, 0].map((row) => along(15, row))}]`);
  expect([answers.map((answer) => answer > 2 || answer), built() <= 40]).toEqual([
    [true, true, "NotReadyError", true],
    true,
  ]);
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
  const begin = await yardsOf([yard(), mod("t:walls", box("slab", [1, 1, 1]), walls), mod("t:finder", "", finder)]);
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
  await ada.chat(`/yard ${posts(50, 1)}`);
  await ada.chat(`/yard ${along(50)}; for (;;);`);
  for (const _ of [1, 2]) await ada.chat(`/yard return ${along(50)}`);
  const answers = (logs) => logs.map(({ message }) => message).filter((line) => line.startsWith("="));
  const recorded = answers(session.logs);
  await session.close();
  expect(recorded).toEqual(['="NotReadyError"', expect.stringMatching(/^=\d+$/)]);
  const replay = await replaySession(record, { workshop });
  expect([replay.differences, answers(replay.logs)]).toEqual([[], recorded]);
});
