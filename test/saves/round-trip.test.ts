import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { SAVE_VERSION } from "../../host/saves/check-header.ts";
import { startHost } from "../../host/server/start-host.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";
import { keptMods, play } from "./kept-world.ts";

const newPath = () => join(folderWith(), "world.db");
const fixtureOf = (version: number) => new URL(`../fixtures/save-format-${version}.db`, import.meta.url);

async function expectKeptWorld(save: string) {
  const session = await sessionOf(keptMods, { save, seed: 99 });
  expect(session.tick).toBe(90);
  expect(takeLogs(session).map((line) => JSON.parse(line))).toEqual([
    {
      ...{ reason: "restore", previousVersion: "1.0.0", state: { round: { number: 3 } }, published: { open: true } },
      ...{ now: Date.UTC(2000, 0, 1) + 1500, random: expect.any(Number), nextUid: 8 },
      stored: [
        ['a "b" \ud800', 1],
        ["best", { ada: 12.5 }],
      ],
      door: [2, [10.125, 0, 0], 1, [2, 2, 2], "Tür 🚪", "#112233", { locks: [1, { key: "brass" }] }],
      leaf: [0.5, "#ff0000"],
      sign: [false, "door"],
      cloud: [9, true, 1.5],
      crate: [[0, 0, 3], 0],
    },
  ]);
  await session.step(95);
  expect(session.logs.splice(0).map(({ tick, message }) => `${tick} ${message}`)).toEqual([
    ...["91 ended player", "91 leave ada", "91 a:kept queued 90"],
    ...['120 timer once {"prize":7}', "150 timer beat null"],
  ]);
  expect((await session.entities()).map(({ id }) => id)).toEqual(["door", "zone", "sign", "crate", ""]);
  const ada = await session.join("ada");
  expect(ada.position).toEqual([0.5, expect.closeTo(0, 1), 20]);
}

test("all that lasts comes back from a save, which a clean close leaves as one file", async () => {
  const save = newPath();
  await play(await sessionOf(keptMods, { save }));
  expect(readdirSync(dirname(save))).toEqual(["world.db"]);
  // A new format's fixture is made once, by this line, and committed.
  if (process.env.MODYARD_NEW_FIXTURE && !existsSync(fixtureOf(SAVE_VERSION)))
    copyFileSync(save, fixtureOf(SAVE_VERSION));
  await expectKeptWorld(save);
});

test.each(Array.from({ length: SAVE_VERSION }, (_, index) => index + 1))(
  "a save of format %i opens",
  async (version) => {
    const save = newPath();
    copyFileSync(fixtureOf(version), save);
    await expectKeptWorld(save);
  },
);

test("what belongs to an absent mod or archetype is kept, and comes back with it", async () => {
  const save = newPath();
  const maker = (...archetypes: string[]) =>
    mod(
      "a:maker",
      archetypes.map((id) => box(id, [1, 1, 1])).join(""),
      script(`
        export function init() { for (const id of ["box", "rare"]) Entity.spawn(id, { position: [5, 0, 0], data: { id } }).setId(id); }
        export function on_start() { console.log("rare:", Entity.byId("rare")?.data.id); Entity.byId("box").position = [6, 0, 0]; }
        export function on_spawn({ by }) { console.log("spawned by", by); }
        export function on_despawn({ entity }) { console.log("despawned", entity.archetype); }`),
    );
  const guest = mod(
    "b:guest",
    `[declares]\nroles = ["gamemode"]\n[needs]\n"a:maker" = "*"\n${box("suit", [1, 1, 1])}`,
    script(`
      export function init() {
        Entity.spawn("a:maker/archetype/box", { position: [9, 0, 0] }).setId("mine");
        Entity.find("a:maker/archetype/box")[0].setId("theirs").data.note = "kept";
        state.visits = 1;
        storage.set("key", "value");
        timers.after("late", 0.5);
      }
      export function on_start() { console.log(state.visits++, storage.get("key"), Entity.byId("theirs").data.note); }
      export function on_join({ player }) { player.body = Entity.spawn("suit").setId("suit"); }
      export function on_leave({ player }) { console.log("leave", player.name); }
      export function on_timer({ name }) { console.log(name); }`),
  );
  const ids = async (session) => (await session.entities()).map(({ id }) => id);

  const first = await sessionOf([maker("box", "rare"), guest], { save });
  await first.join("ada");
  expect(takeLogs(first)).toEqual(["rare: rare", "1 value kept", "spawned by b:guest"]);
  await first.close();

  const second = await sessionOf(maker("box"), { save });
  await second.step(130);
  expect(takeLogs(second)).toEqual(["rare: undefined", "despawned a:maker/archetype/box"]);
  expect(await ids(second)).toEqual(["box"]);
  await second.close();

  const third = await sessionOf([maker("box", "rare"), guest], { save });
  await third.step();
  expect(takeLogs(third)).toEqual(["rare: rare", "2 value kept", "spawned by b:guest", "leave ada", "late"]);
  expect(await ids(third)).toEqual(["box", "rare", "mine"]);
});

test("a migration is told the previous version, follows a backup, and applies nothing if it throws", async () => {
  const save = newPath();
  const bank = (version: string, migration: string) => ({
    "a/bank/mod.toml": `[mod]\nversion = "${version}"\n${box("vault", [1, 1, 1])}`,
    "a/bank/server.ts": script(`
      export function init() { state.coins = 5; storage.set("ada", 1); Entity.spawn("vault").setId("vault"); }
      export function on_start({ previousVersion }) {
        console.log(previousVersion, state.coins, storage.get("ada"), Entity.find().length, Math.random());
        ${migration}
      }`),
  });
  const change = 'state.coins *= 100; storage.set("ada", 100); Entity.byId("vault").despawn();';
  const first = await sessionOf(bank("1.0.0", ""), { save });
  await first.close();
  const [firstDraw] = takeLogs(first).map((line) => line.split(" ").at(-1));
  const original = readFileSync(save);

  // A start that fails, here on a port that is taken, neither migrates nor backs up.
  const other = await sessionOf([]);
  const port = Number(new URL(other.url).port);
  const workshop = workshopWith(bank("2.0.0", change));
  await expect(startHost({ workshop, save, port })).rejects.toThrow(/Cannot listen/);
  expect(readFileSync(save).equals(original)).toBe(true);
  expect(readdirSync(dirname(save))).toEqual(["world.db"]);

  const broken = await sessionOf(bank("2.0.0", `${change} throw new Error("half done");`), { save });
  await broken.step(61);
  await broken.close();
  expect(takeLogs(broken)).toEqual([
    expect.stringMatching(/^error: a:bank is disabled: Error: half done/),
    expect.stringMatching(/first copied to .*world\.db\.1\.bak$/),
  ]);

  const mended = await sessionOf(bank("2.0.1", change), { save });
  const [line] = takeLogs(mended, "a:bank");
  expect(line).toMatch(/^1\.0\.0 5 1 1 0\./);
  expect(line).not.toContain(firstDraw);
  expect(await mended.entities()).toEqual([]);

  // The backup is the world before any of that, with the random numbers going on from the same place.
  expect(takeLogs(await sessionOf(bank("1.0.0", ""), { save: `${save}.1.bak` }))).toEqual([line]);
});
