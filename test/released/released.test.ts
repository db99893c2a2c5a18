import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ENGINE_RECORDS } from "../../host/checkpoints/saved-forms.ts";
import { COMPONENT_RECORDS } from "../../host/features/components/saved-forms.ts";
import { ENVIRONMENT_RECORDS } from "../../host/features/environment/saved-forms.ts";
import { JOINT_RECORDS } from "../../host/features/joints/saved-forms.ts";
import { MAP_RECORDS } from "../../host/features/maps/saved-forms.ts";
import { SPAWNER_RECORDS } from "../../host/features/spawners/saved-forms.ts";
import { objectChange, WORLD_RECORDS } from "../../host/features/worlds/saved-forms.ts";
import { load } from "../../host/load/load.ts";
import { installMods } from "../../host/load/sharing/install-mods.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { SAVE_VERSION } from "../../host/saves/check-header.ts";
import { changesBetween } from "../../host/saves/records.ts";
import { SaveFile } from "../../host/saves/save-file.ts";
import { BanList } from "../../host/server/peers/bans.ts";
import { recordedStart } from "../../host/server/recording/recorded-forms.ts";
import { readEntries } from "../../host/server/recording/recording-file.ts";
import { operateOn } from "../../host/server/saves/open-save.ts";
import { replaySession, startSession } from "../../host/testing/index.ts";
import { takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

// Never make a folder of these again: each stands for files that people already have.
const FIXTURES = join(import.meta.dirname, "../fixtures");
const CURRENT = "this checkout";
/** The kinds of JSON record that each release wrote. */
const KINDS = { "format-1": "world player mod timers inbox storage entities motion props spawner level".split(" ") };

describe.each([...readdirSync(FIXTURES), CURRENT])("the files of %s", (name) => {
  let folder = join(FIXTURES, name);
  let workshop = "";
  let installed: unknown;

  beforeAll(async () => {
    const scratch = mkdtempSync(join(tmpdir(), "modyard-test-"));
    workshop = join(scratch, "workshop");
    if (name === CURRENT) {
      folder = join(scratch, "files");
      execFileSync(process.execPath, [join(import.meta.dirname, "make-files.ts"), packageRoot, folder]);
    }
    const archives = ["game", "ear", "guest"].map((id) => join(folder, `${id}.zip`));
    installed = await installMods(archives, { workshop });
    return () => rmSync(scratch, { recursive: true });
  }, 180_000);

  async function open(map: string, ...more: string[]) {
    const save = join(folderWith(), "world.db");
    copyFileSync(join(folder, "world.db"), save);
    const session = await startSession({ workshop, save, map, seed: 99, mods: ["pin:game", "pin:ear", ...more] });
    onTestFinished(() => session.close());
    return session;
  }
  const idsIn = async (session) => (await session.entities()).map(({ id }) => id);

  test("the save and the recording are as their schemas say", async () => {
    const schemas = {
      ...ENGINE_RECORDS,
      ...MAP_RECORDS,
      ...SPAWNER_RECORDS,
      ...WORLD_RECORDS,
      ...COMPONENT_RECORDS,
      ...JOINT_RECORDS,
      ...ENVIRONMENT_RECORDS,
    };
    const save = join(folderWith(), "world.db");
    copyFileSync(join(folder, "world.db"), save);
    const file = new SaveFile(save, false);
    const records = file.read();
    file.close();
    for await (const entry of readEntries(join(folder, "play.rec"), () => {})) {
      if (entry.kind !== "start") continue;
      recordedStart.parse(entry.start);
      records.push(...entry.records);
    }
    const kinds = new Set();
    for (const [stored, key, value] of records) {
      const kind = stored === "shelved" ? key.split(" ")[1] : stored;
      kinds.add(kind);
      if (["transforms", "level-source"].includes(kind)) continue;
      const [first, ...changes] = Buffer.from(value).toString().split("\n");
      schemas[kind].parse(JSON.parse(first));
      for (const line of changes) objectChange.parse(JSON.parse(line.split("\t")[1]));
    }
    const expected = name === CURRENT ? Object.keys(schemas) : KINDS[name];
    expect([...kinds].sort()).toEqual([...expected, "transforms", "level-source"].sort());
  });

  test("the packed mods install without a warning", () => {
    expect(installed).toMatchObject({ mods: { length: 3 }, diagnostics: [] });
  });

  test("the save has its entities, journeys, timers, data and mail", async () => {
    const session = await open("yard");
    expect(session.tick).toBe(210);
    expect(session.logs[0].message).toContain("began with the seed 1,");
    expect(takeLogs(session, "pin:game").map((line) => JSON.parse(line))).toEqual([
      {
        ...{ previousVersion: "1.0.0", state: { map: "pin:game/map/yard" }, published: { open: true } },
        ...{ now: Date.UTC(2000, 0, 1) + 3500, random: 0.39137501432560384 },
        stored: [
          ['a "b" \ud800', 1],
          ["best", { ada: 12.5 }],
        ],
        door: [[10.125, 0, 0], 1, [2, 2, 2], "Tür 🚪", "#112233", { locks: [1, { key: "brass" }] }],
        leaf: [0.5, "#ff0000"],
        sign: [false, "door"],
        cloud: [12, true, 2],
        walker: [-18, true],
        crate: [[0, 0, 3], 0, 2, [3]],
        props: [[-6, 2, 0], true, null],
      },
    ]);
    await session.step(150);
    expect(session.logs.map(({ tick, message }) => `${tick} ${message}`)).toEqual([
      ...["211 pin:game queued end", "211 ended player", "211 leave ada"],
      ...["240 timer beat null", '300 timer once {"prize":7}', "315 timer beat null", "331 arrived walker"],
    ]);
    expect(await idsIn(session)).toEqual(["plinth", "hedge", "door", "zone", "sign", "walker", "crate", "hat"]);
    const ada = await session.join("ada");
    expect(ada.position).toEqual([0.5, expect.closeTo(0, 1), 20]);
    await session.step(60);
    expect(await session.spawners()).toMatchObject([{ alive: 1, waiting: 1, nextRespawn: 3360 }]);
  });

  test("reading the save leaves it as it is, and its first change adds snapshots and keeps every record", () => {
    const save = join(folderWith(), "world.db");
    copyFileSync(join(folder, "world.db"), save);
    const file = new SaveFile(save, false);
    onTestFinished(() => file.close());
    const records = file.read();
    if (name === "format-1") expect(file.snapshots()).toEqual([]);
    expect(readFileSync(save).equals(readFileSync(join(folder, "world.db")))).toBe(true);
    const tick = file.takeSnapshot("version");
    expect(readFileSync(save).readUInt32BE(60)).toBe(SAVE_VERSION);
    expect(file.read()).toEqual(records);
    file.write(
      records.map(([kind, key]) => [kind, key, null]),
      "a test",
    );
    expect(changesBetween(records, file.readSnapshot(tick))).toEqual([]);
  });

  test("the save can be hosted, rolled back for each mod and as a whole, and has both its worlds", async () => {
    const save = join(folderWith(), "world.db");
    copyFileSync(join(folder, "world.db"), save);
    const host = (map: string) => startSession({ workshop, save, map, mods: ["pin:game", "pin:ear"] });
    async function play(map: string, ticks: number) {
      const session = await host(map);
      onTestFinished(() => session.close());
      const ids = await idsIn(session);
      await session.step(ticks);
      await session.close();
      return ids;
    }
    const file = new SaveFile(save, false);
    const to = file.takeSnapshot("version");
    file.close();
    // The game's cloud has a lifetime, which ends in those ticks.
    const first = await play("yard", 150);
    for (const only of ["pin:ear", "pin:guest"]) await operateOn(save, "rollback", { to, only });
    expect(await play("yard", 0)).not.toContain("cloud");
    for (const only of ["pin:game", undefined]) {
      await operateOn(save, "rollback", { to, only });
      expect(await play("yard", 150), only).toEqual(first);
    }
    expect(await play("land", 0)).toEqual(expect.arrayContaining(["held/d", "east/c"]));
  });

  test("the save has the data of a mod that was absent", async () => {
    const session = await open("yard", "pin:guest");
    await session.step();
    expect(takeLogs(session, "pin:guest")).toEqual(["2 value kept", "leave ada", "late"]);
    expect(await idsIn(session)).toContain("tent");
  });

  test("the save has the world of its other map, with its loaded levels and the changes to the others", async () => {
    const session = await open("land");
    expect(await idsIn(session)).toEqual(expect.arrayContaining(["held/d", "east/c"]));
    const ada = await session.join("ada");
    expect(ada.position).toEqual([104, expect.closeTo(0, 1), 2]);
    await ada.teleport([2, 0, 2]);
    await session.step(2);
    await ada.use([2, 0.5, 4]);
    expect(takeLogs(session).at(-1)).toBe('pressed west/a {"gold":0}');
    expect(ada.entity("west/a").label).toBe("Empty");
    expect(await idsIn(session)).toEqual(["hat", "held/d", "west/a"]);
  });

  test("the recording replays exactly, through each kind of input, a reload and a crash", async () => {
    const { logs, differences, edited, ticks } = await replaySession(join(folder, "play.rec"), { workshop });
    expect({ differences, edited, ticks }).toEqual({ differences: [], edited: [], ticks: 119 });
    expect(logs.map(({ message }) => message)).toEqual([
      ...["leave ada", "join ada", "clicked ok", "East unloaded", "West loaded", 'pressed west/a {"gold":0}'],
      ...["wave true", "wave false", expect.stringMatching(/^pin:ear hung .* as recorded$/)],
      ...["said crash", "said more", "leave ada"],
    ]);
  });

  test("the map has its ground, places and props", async () => {
    const { content, diagnostics } = await load({ workshop, mods: ["pin:game"], map: "yard" });
    expect(diagnostics).toEqual([]);
    expect(readFileSync(join(workshop, "pin/game/maps/yard.json"))).toEqual(readFileSync(join(folder, "yard.json")));
    expect(content.map).toMatchObject({ spawns: [{ position: [0, 0, 0], yaw: 1 }], props: { length: 3 } });
    const probe = `import { map } from "modyard/sdk";
      export function init() {
        const at = (x, z) => [map.blockAt(x, z), map.heightAt(x, z), map.waterAt(x, z)];
        console.log(JSON.stringify([at(-16, -16), at(24, -24), at(24, 24), map.marker("well").position]));
      }`;
    const probing = workshopWith(mod("a:probe", "", probe));
    await installMods([join(folder, "game.zip")], { workshop: probing });
    const session = await startSession({ workshop: probing, mods: ["pin:game", "a:probe"], map: "yard" });
    onTestFinished(() => session.close());
    expect(JSON.parse(takeLogs(session, "a:probe")[0])).toEqual([
      ["greybox:sand", -0.5, expect.closeTo(-0.1)],
      [null, null, null],
      ["greybox:grass", 34.5, null],
      [4, 0, -4],
    ]);
  });

  test("the ban file has its bans", () => {
    expect(new BanList(join(folder, "bans.toml")).all).toEqual([
      { address: "192.0.2.0/24", reason: "Grüße" },
      { id: "3ef7737d08e977bac1b3" },
    ]);
  });
});
