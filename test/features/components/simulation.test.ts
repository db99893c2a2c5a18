import { expect, test, vi } from "vitest";
import { HolderIndex } from "../../../host/features/components/holder-index.ts";
import { BUSY, FORGE, simulationsOf, startModelled } from "../../sandbox/support.ts";
import { script } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";
import { GAME, HEALTH, NEEDS_GAME, ZOMBIE } from "./support.ts";

const game = (code: string) => mod("a:game", GAME, script(code));
const addOn = (code: string) => mod("b:add", NEEDS_GAME, script(code));
const ask = ({ simulation }, holder, component) => simulation.systems.components.answerTest({ holder, component });
const sizesIn = ({ host }) => ["a:game", "b:add"].map((id) => host.named(id).memory.dataSize);

test("the host refuses writes that have gone around the SDK, and a call that is undone writes nothing", async () => {
  const forging = (...commands) => `${FORGE} export function on_start() { forge(${JSON.stringify(commands)}); }`;
  const write = (index, fields) => ["component", 1, index, fields];
  const start = await simulationsOf([
    game(`export function init() { Entity.spawn("zombie"); }
      export function on_tick({ tick }) {
        const [zombie] = Entity.find("zombie");
        if (tick === 2) return console.log(zombie.get("health").max);
        zombie.set("health", { max: 1 });
        state.big = "x".repeat(300_000);
      }`),
    addOn(
      forging(
        ...[write(2, { code: 1 }), write(0, { max: "1" }), write(0, { other: 1 }), write(0, [1]), write(9, {})],
        ...[["field", 1, "components", {}], write(0, { current: 5 })],
      ),
    ),
    mod("c:far", "", script(forging(write(0, { current: 6 }), write(0, null)))),
  ]);
  const it = start();
  it.step(2);
  expect(it.logsOf("a:game").at(-1)).toBe("50");
  expect([ask(it, 1, "health"), ask(it, 1, "secret")]).toEqual([{ current: 5, max: 50 }, undefined]);
  expect(it.logsOf("b:add")).toEqual(Array(6).fill(expect.stringContaining("the host refused")));
  expect(it.logsOf("c:far")).toEqual([expect.stringContaining("neither needs nor wants")]);
  expect(it.host.queries.get("entity")(it.host.named("c:far"), 1).fields).toEqual({});
});

test("find and the writers' sizes stay right through random spawns, writes and restores", async () => {
  const churn = `
    const pick = (list) => list[Math.floor(Math.random() * list.length)];
    export function on_tick({ tick }) {
      const removes = tick % 40 < 20 ? 0.9 : 0.2;
      for (let turn = 0; turn < 6; turn++) {
        const all = Entity.find();
        const [entity, roll] = [pick(all), Math.random()];
        if (!entity || (roll < 0.1 && all.length < 16)) Entity.spawn(pick(["${ZOMBIE}", "${ZOMBIE}", "a:game/archetype/rock"]));
        else if (roll < 0.2) try { entity.despawn(); } catch {}
        else if (Math.random() < removes) entity.remove("${HEALTH}");
        else entity.set("${HEALTH}", { [pick(["current", "max"])]: tick });
      }
      const [found, all] = [Entity.find({ with: "${HEALTH}" }), Entity.find().filter((each) => each.get("${HEALTH}"))];
      if (String(found) !== String(all)) console.log(tick, String(found), String(all));
    }`;
  const start = await simulationsOf([game(churn), addOn(churn)]);
  let it = start({ clock: () => 0 });
  const saved = new Map();
  for (let round = 0; round < 4; round++) {
    it.step(60);
    expect(it.logs).toEqual([]);
    const sizes = sizesIn(it);
    for (const [key, record] of it.saved) saved.set(key, record);
    it = start({ clock: () => 0, records: [...saved.values()].filter((record) => record[2]) });
    expect(sizesIn(it)).toEqual(sizes);
  }
  for (const slot of [...it.host.world.table.slots()]) it.host.world.despawn(slot, -1);
  expect(sizesIn(it)).toEqual([0, 0]);
});

test("find looks at few more entities than it finds, even when most have had the component removed", async () => {
  const it = (
    await simulationsOf([
      game(`export function init() {
          for (let n = 0; n < 2000; n++) Entity.spawn("rock");
          for (let n = 0; n < 2000; n++) Entity.spawn("zombie");
          for (const zombie of Entity.find("zombie").slice(10)) zombie.remove("health");
        }
        export function on_tick() { console.log(Entity.find({ with: "health" }).length); }`),
    ])
  )();
  using looks = vi.spyOn(HolderIndex.prototype, "has");
  it.step();
  expect([it.logsOf("a:game"), looks.mock.calls.length]).toEqual([["10"], 10]);
});

test("the writer pays for saving its values, and an owner that they keep busy gets no strike", async () => {
  const start = await simulationsOf(
    [
      game(`${BUSY}
        export function init() { for (let n = 0; n < 300; n++) Entity.spawn("zombie"); }
        export function on_tick() { for (const zombie of Entity.find("zombie")) if (zombie.get("health").current < 50) busy(0.1); }`),
      addOn(
        `export function on_tick({ tick }) { for (const zombie of Entity.find("${ZOMBIE}")) zombie.set("${HEALTH}", { current: -tick }); }`,
      ),
    ],
    { limits: { burst_ms: 50 }, session: { tick_ms: 1000 } },
  );
  const it = startModelled(start);
  it.step(30);
  expect(it.logsOf("a:game")).toEqual([expect.stringMatching(/because b:add .* skip ticks/)]);
  it.simulation.checkpoint();
  const load = it.host.world.workload.loads().find(({ mod }) => mod === it.host.named("b:add").index);
  expect([sizesIn(it), load.otherMs]).toEqual([[0, 300 * 64], expect.closeTo(0.192)]);
});

test("a player who has been forgotten takes their components along", async () => {
  const it = (
    await simulationsOf([game('export function on_join({ player }) { player.set("health"); }'), addOn("")])
  )();
  it.step(60, { kind: "join", peer: 1, id: "ada", name: "ada" });
  it.step(1, { kind: "leave", peer: 1 });
  const kept = () => [it.records().filter(([kind]) => kind === "player-components").length, sizesIn(it)[0]];
  expect(kept()).toEqual([1, 32]);
  const { players } = it.host.world;
  const Player = players.byId("ada").constructor;
  for (let n = 1; n < 10_000; n++) players.remember(new Player(n, `p${n}`, "", [0, 0, 0]));
  players.leave(players.join("last", "last"));
  it.simulation.checkpoint();
  expect(kept()).toEqual([0, 0]);
});

test("an owner reads again only the component that another mod has written", async () => {
  const start = await simulationsOf([
    game(`export function init() { Entity.spawn("zombie").set("secret", {}); }
      export function on_tick() { const [zombie] = Entity.find("zombie"); zombie.get("secret"); console.log(zombie.get("health").max); }`),
    addOn(`export function on_tick({ tick }) { Entity.byUid(1).set("${HEALTH}", { max: tick }); }`),
  ]);
  const it = start();
  it.step(2);
  const read = vi.fn(it.host.queries.get("componentChange"));
  it.host.queries.set("componentChange", read);
  it.step(1);
  expect([it.logsOf("a:game").at(-1), read.mock.calls.filter(([{ id }]) => id === "a:game").length]).toEqual(["2", 1]);
});
