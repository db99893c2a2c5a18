import { expect, test } from "vitest";
import { town } from "../features/maps/objects/support.ts";
import { simulationsOf } from "../sandbox/support.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../support/world.ts";

const CRATE = "a:maker/archetype/crate";
const NEEDS = '[needs]\n"a:maker" = "*"\n';
const MAKER = mod(
  "a:maker",
  box("crate", [1, 1, 1]),
  script('export function on_spawn({ entity, by }) { console.log("at", entity.position[0], "by", by); }'),
);
const SPAWNS = script(`export function init() { Entity.spawn("${CRATE}", { position: [5, 0, 5] }); }`);
const LAND = mod("a:town", `${NEEDS}${worldToml()}\nkinds = { Crate = "${CRATE}" }`, SPAWNS, {
  "land.ldtk": worldFile([room("A", [0, 0], [thing("one", "Crate", [2, 2])])]),
  "stone.png": "",
});

test.each([
  ["a prop", "green", town(SPAWNS, { one: { kind: CRATE, position: [2, 2] } }, NEEDS)],
  ["a level's object", "land", LAND],
])("%s that comes back with its mod is announced as at first, with a null by", async (_, map, owner) => {
  const start = await simulationsOf([MAKER, owner], { session: { map } });
  const { ground } = start.content.map;
  const records = new Map();
  function play(more = {}) {
    const peers = [{ peer: 1, id: "ada", name: "ada" }];
    const game = start({ records: [...records.values()].filter((record) => record[2] !== null), peers, ...more });
    const level = ({ id, hash }) => ({ kind: "file", peer: 0, id, bytes: game.loaded.files.get(hash) });
    game.step(10, ...(ground.kind === "levels" ? ground.levels.map(level) : []));
    game.simulation.checkpoint();
    for (const [key, record] of game.saved) records.set(key, record);
    return game.logsOf("a:maker").sort();
  }

  const first = play();
  expect(first).toEqual([expect.stringMatching(/^at 2.* by null$/), "at 5 by a:town"]);
  expect(play({ disabled: ["a:town"] })).toEqual([]);
  expect(play()).toEqual(first);
});
