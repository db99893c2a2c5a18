import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { operateOn } from "../../host/server/saves/open-save.ts";
import { startHost } from "../../host/server/start-host.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const newPath = () => join(folderWith(), "world.db");

test("a clean close leaves the save as one file", async () => {
  const save = newPath();
  const session = await sessionOf([], { save });
  await session.step(90);
  await session.close();
  expect(readdirSync(dirname(save))).toEqual(["world.db"]);
});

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

test("a migration is told the previous version, follows a snapshot, and applies nothing if it throws", async () => {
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

  // A start that fails, here on a port that is taken, neither migrates nor takes a snapshot.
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
    expect.stringMatching(/first kept as the snapshot of tick 0$/),
  ]);

  const mended = await sessionOf(bank("2.0.1", change), { save });
  const [line] = takeLogs(mended, "a:bank");
  expect(line).toMatch(/^1\.0\.0 5 1 1 0\./);
  expect(line).not.toContain(firstDraw);
  expect(await mended.entities()).toEqual([]);

  // The snapshot is the world before any of that, with the random numbers going on from the same place.
  await mended.close();
  await operateOn(save, "rollback", { to: 0 });
  expect(takeLogs(await sessionOf(bank("1.0.0", ""), { save }))).toEqual([line]);
  expect(readdirSync(dirname(save)).filter((name) => name.endsWith(".bak"))).toEqual([]);
});

test("a migration that fails costs one snapshot, however often it is tried, until the old version has run again", async () => {
  const save = newPath();
  const taken = async () =>
    (await operateOn(save, "inspect")).snapshots.filter(({ reason }) => reason === "version").length;
  const shop = (version: string, body = "") => ({
    "a/shop/mod.toml": `[mod]\nversion = "${version}"`,
    "a/shop/server.ts": `export function on_start() { ${body} }`,
  });
  const visit = async (files) => (await sessionOf(files, { save })).close();
  const [old, throwing] = [shop("1.0.0"), shop("2.0.0", "throw 1;")];
  await visit(old);
  for (const files of [throwing, throwing, shop("2.0.0", "new Array(2 ** 32 - 1).indexOf(1);"), throwing])
    await visit(files);
  expect(await taken()).toBe(1);

  const workshop = workshopWith(old);
  const session = await sessionOf([], { save, workshop });
  writeFiles(workshop, throwing);
  for (const _ of [1, 2]) await expect(session.reload()).rejects.toThrow("threw 1");
  await session.step(60);
  expect(await taken(), "a reload that is turned down changes nothing").toBe(1);
  writeFiles(workshop, shop("2.0.0"));
  await session.reload();
  await session.close();
  expect(await taken()).toBe(2);
});
