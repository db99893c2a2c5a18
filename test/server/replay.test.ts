import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { blockOf, FILE_HEADER, readEntries, writeEntry } from "../../host/server/recording/recording-file.ts";
import { replay } from "../../host/server/recording/replay.ts";
import { replaySession, startSession } from "../../host/testing/index.ts";
import { ByteWriter } from "../../host/wire/bytes.ts";
import { box, script } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const CRATES = box("crate", [1, 1, 1], 'body = "dynamic"', "contact = true", "interact = true");
const crates = (more = "") =>
  mod(
    "test:crates",
    CRATES,
    script(`
    export function init() { timers.every("drop", 0.25); }
    export function on_timer() {
      state.drops = (state.drops ?? 0) + 1;
      Entity.spawn("crate", { position: [Math.random() * 3, 4, 3 + Math.random()], yaw: Math.random() }).setId("crate " + state.drops);
      console.log(Date.now(), new Date().toISOString(), Math.random());
    }
    export function on_contact({ entity, other }) { entity.data.last = other.kind; }
    export function on_interact({ entity }) { entity.applyImpulse([0, 5, 0]); }
    ${more}`),
  );

async function record(workshop: string, play, options = {}) {
  const file = join(folderWith(), "session.rec");
  const session = await startSession({ workshop, record: file, ...options });
  try {
    await play(session);
    return {
      file,
      tick: session.tick,
      entities: await session.entities(),
      logs: session.logs.filter(({ mod }) => mod !== ""),
    };
  } finally {
    await session.close();
  }
}

async function romp(session) {
  const ada = await session.join("ada");
  await session.step(90);
  await ada.walkTo([1.5, 0, 6]);
  await ada.use([1.5, 0.5, 4]);
  await ada.jump();
  await session.step(45);
}

function modyard(...args: string[]) {
  return new Promise<{ status: number; output: string }>((resolve) => {
    execFile(process.execPath, [distFile("cli.js"), ...args], (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}

test("a replay repeats a session exactly, and names the first tick and entity that an edit changes", async () => {
  const workshop = workshopWith(crates());
  const { file, tick, entities, logs } = await record(workshop, romp, { seed: 7 });
  expect(logs[0].message).toMatch(/^946684800250 2000-01-01T00:00:00.250Z 0\.\d+$/);
  expect(await replaySession(file, { workshop })).toEqual({ ticks: tick, edited: [], differences: [], logs, entities });

  writeFiles(workshop, crates('export function on_tick({ tick }) { if (tick === 50) console.log("harmless") }'));
  expect(await replaySession(file, { workshop })).toMatchObject({ edited: ["test:crates"], differences: [] });

  writeFiles(
    workshop,
    crates(
      'export function on_tick({ tick }) { if (tick === 40) storage.set("a", 1); if (tick === 100) Entity.byId("crate 2").label = "x" }',
    ),
  );
  const { status, output } = await modyard("replay", file, "--workshop", workshop);
  expect(status).toBe(1);
  expect(output).toContain("Edited since the recording: test:crates.");
  expect(output).toMatch(
    /tick 40: what test:crates did or keeps .*\n {2}tick 100: entity \d+ "crate 2" differs: a test:crates\/archetype\/crate/,
  );
});

test("--until and --save keep the world of one tick, and overwrite nothing", async () => {
  const workshop = workshopWith(crates());
  let then: unknown;
  const { file, tick } = await record(workshop, async (session) => {
    await session.step(100);
    then = await session.entities();
    await session.step(50);
  });
  const save = join(folderWith(), "moment.db");
  const until = (at: number) => modyard("replay", file, "--workshop", workshop, "--until", `${at}`, "--save", save);
  expect(await until(tick + 1)).toEqual({ status: 1, output: expect.stringContaining(`it ends at tick ${tick}`) });
  expect(existsSync(save)).toBe(false);
  expect(await until(100)).toEqual({ status: 0, output: expect.stringMatching(/tick 100: every.*modyard host/s) });
  expect(await until(77)).toEqual({ status: 1, output: expect.stringContaining("exists already") });
  expect((await replay(file, { workshop, until: 77 })).ticks).toBe(77);

  const later = await record(workshop, async () => {}, { save });
  expect(later).toMatchObject({ tick: 100, entities: then });
  await expect(replay(later.file, { workshop, until: 5 })).rejects.toThrow("has nothing before tick 100");
});

test("a recording of another release plays, and the report says whose it is", async () => {
  const workshop = workshopWith(crates());
  const { file } = await record(workshop, (session) => session.step(30));
  const entries = new ByteWriter();
  for await (const entry of readEntries(file, () => {})) {
    if (entry.kind === "start") Object.assign(entry.start, { seed: 2 }).release.version = "0.0.9";
    writeEntry(entries, entry);
  }
  writeFileSync(file, Buffer.concat([FILE_HEADER, blockOf(entries.subarray())]));
  const { status, output } = await modyard("replay", file, "--workshop", workshop);
  expect(status).toBe(1);
  expect(output).toMatch(/of another release: Modyard 0\.0\.9 .*it differs.*The release may be why/s);
});

test("the seed decides what Math.random gives", async () => {
  const workshop = workshopWith(crates());
  const drawn = async (seed: number) =>
    JSON.parse((await modyard("host", "--workshop", workshop, "--seed", `${seed}`, "--ticks", "20", "--json")).output)
      .logs;
  const first = await drawn(1);
  expect(first).toHaveLength(1);
  expect(await drawn(1)).toEqual(first);
  expect(await drawn(2)).not.toEqual(first);
});

test("overruns, a crash and its restore are repeated, and a mended mod plays through them", async () => {
  const rash = (body: string) =>
    mod("test:rash", "", `export function on_tick({ tick }) { ${body} if (tick === 150) console.log("alive"); }`);
  const workshop = workshopWith(
    crates(),
    rash("if (tick === 20) for (;;); if (tick === 100) new Array(2 ** 32 - 1).indexOf(1);"),
  );
  const recorded = await record(workshop, romp, { config: { limits: { "test:rash": { call_ms: 30 } } } });
  const faults = (logs) => logs.filter(({ level }) => level === "error").map(({ mod }) => mod);
  const drops = (logs) => logs.filter(({ mod }) => mod === "test:crates");
  expect(faults(recorded.logs)).toEqual(["test:rash", "test:rash"]);

  const same = await replaySession(recorded.file, { workshop });
  expect(same).toMatchObject({ ticks: recorded.tick, differences: [], entities: recorded.entities });
  expect(faults(same.logs)).toEqual(["test:rash", "test:rash"]);
  expect(drops(same.logs)).toEqual(drops(recorded.logs));

  writeFiles(workshop, rash(""));
  const mended = await replaySession(recorded.file, { workshop });
  expect(mended.ticks).toBe(recorded.tick);
  expect(faults(mended.logs)).toEqual([]);
  expect(mended.logs).toContainEqual({ mod: "test:rash", level: "info", message: "alive", tick: 150 });
});

test("a session that went on from a save replays without it, as far as its file reaches", async () => {
  const workshop = workshopWith(crates());
  const save = join(folderWith(), "world.db");
  await record(workshop, romp, { save });
  const { file, tick, entities } = await record(workshop, (session) => session.step(150), { save });
  expect(await replaySession(file, { workshop })).toMatchObject({ ticks: tick, differences: [], entities });

  const bytes = readFileSync(file);
  writeFileSync(file, bytes.subarray(0, -200));
  const cut = await replaySession(file, { workshop });
  expect(cut.ticks).toBeLessThan(tick);
  expect(cut.differences).toEqual([]);
  expect(cut.logs.at(-1).message).toContain("cut off");

  bytes[60] ^= 1;
  writeFileSync(file, bytes);
  await expect(replaySession(file, { workshop })).rejects.toThrow("is damaged at byte 20");
  writeFileSync(file, "modyard recording 3\n");
  await expect(replaySession(file, { workshop })).rejects.toThrow("Update Modyard");
  await expect(replaySession(save, { workshop })).rejects.toThrow("is not a recording");
});

test("recording overwrites nothing, and a start that fails leaves no file", async () => {
  const folder = folderWith({ "taken.rec": "precious" });
  await expect(startSession({ record: join(folder, "taken.rec") })).rejects.toThrow("exists already");
  expect(readFileSync(join(folder, "taken.rec"), "utf8")).toBe("precious");
  await expect(startSession({ record: join(folder, "new.rec"), mods: ["no:such"] })).rejects.toThrow("no:such");
  expect(existsSync(join(folder, "new.rec"))).toBe(false);
});

test("a session on Rapier's plain build plays, and is replayed on that build", async () => {
  const workshop = workshopWith(crates());
  const { file, entities } = await record(workshop, (session) => session.step(240), {
    config: { session: { physics: "plain" } },
  });
  const { entities: simd } = await record(workshop, (session) => session.step(240));
  expect(entities[0].position[1], "the first crate has landed").toBeCloseTo(0.5, 1);
  expect(entities, "the builds round differently").not.toEqual(simd);
  expect(await replaySession(file, { workshop })).toMatchObject({ differences: [], entities });
});
