import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { addChanges } from "../../host/saves/records.ts";
import { explain } from "../../host/saves/save-error.ts";
import { SaveFile } from "../../host/saves/save-file.ts";
import { SaveProcess } from "../../host/saves/save-process.ts";
import { Store } from "../../host/saves/store.ts";
import { childOf, childrenOf } from "../support/processes.ts";
import { folderWith } from "../support/workshop.ts";

const onLinux = test.runIf(process.platform === "linux");
const record = (key: string, text: string) => ["kind", key, Buffer.from(text)] as const;
const texts = (records) => Object.fromEntries(records.map(([, key, value]) => [key, Buffer.from(value).toString()]));
const newPath = () => join(folderWith(), "world.db");

function storeOn(file: string | undefined) {
  const logs: string[] = [];
  const store = new Store(process.execPath, file, (level, message) => logs.push(`${level}: ${message}`));
  onTestFinished(() => store.close().catch(() => {}));
  return { store, logs };
}

function savedWith(...records) {
  const file = newPath();
  const save = new SaveFile(file, false);
  save.write(records, "a test");
  save.close();
  return file;
}

/** What the file holds, or why it is refused. */
function contents(file: string) {
  try {
    const save = new SaveFile(file, false);
    const records = save.read();
    save.close();
    return texts(records);
  } catch (error) {
    return explain(file, error).message;
  }
}

function withSql(file: string, sql: string) {
  const database = new DatabaseSync(file);
  database.exec(sql);
  database.close();
  return file;
}

const holding = (bytes) => join(folderWith({ "world.db": bytes }), "world.db");
const sound = () => savedWith(record("a", "one"), record("b", "two"));

test.each([
  ["an empty file", () => holding(""), /is empty.*delete it to begin/],
  ["a text file", () => holding("[session]\n"), /is not a Modyard save/],
  ["an empty database", () => withSql(newPath(), "VACUUM"), /SQLite database, but not a Modyard save/],
  ["another program's database", () => withSql(newPath(), "PRAGMA journal_mode=WAL; CREATE TABLE t(a)"), /but not a/],
  ["a newer save", () => withSql(sound(), "PRAGMA user_version = 3"), /newer Modyard.*Update Modyard/],
  ["half a save", () => holding(readFileSync(sound()).subarray(0, 6000)), /is damaged/],
  ["half a header", () => holding(readFileSync(sound()).subarray(0, 40)), /is damaged/],
  ["a changed record", () => withSql(sound(), "UPDATE records SET value = x'00' WHERE key = 'b'"), /"kind b" fails/],
  ["a missing record", () => withSql(sound(), "DELETE FROM records WHERE key = 'a'"), /records are missing/],
  ["a missing table", () => withSql(sound(), "DROP TABLE summary"), /is damaged/],
])("%s is refused by name, and left as it is", (_, make, reason) => {
  const file = make();
  const before = readFileSync(file);
  expect(contents(file)).toMatch(reason);
  expect(contents(file)).toContain(file);
  expect(readFileSync(file).equals(before)).toBe(true);
  expect(readdirSync(dirname(file))).toEqual(["world.db"]);
});

test("a folder, a file in a folder that is missing, and a link to nothing are refused", () => {
  const link = newPath();
  symlinkSync(newPath(), link);
  expect(contents(link)).toMatch(/link to a file that is not there/);
  expect(contents(folderWith())).toMatch(/is not a file/);
  expect(contents(join(folderWith(), "saves", "world.db"))).toMatch(/there is no folder .*saves\. Make it/);
});

test("what a save process left when it was killed while making the save is cleared away", () => {
  const folder = folderWith({ "world.db.999999999.draft": "half", "other.db.999999999.draft": "not ours" });
  const save = new SaveFile(join(folder, "world.db"), false);
  save.write([record("a", "one")], "a test");
  save.close();
  expect(readdirSync(folder).sort()).toEqual(["other.db.999999999.draft", "world.db"]);
});

test("a flipped bit is either refused or changes no record", async () => {
  const file = savedWith(...Array.from({ length: 60 }, (_, index) => record(`k${index}`, `${index}`.repeat(200))));
  const bytes = readFileSync(file);
  const whole = contents(file);
  let refused = 0;
  await fc.assert(
    fc.property(fc.noBias(fc.nat(bytes.length - 1)), fc.nat(7), (at, bit) => {
      writeFileSync(file, bytes.with(at, bytes[at] ^ (1 << bit)));
      const found = contents(file);
      if (typeof found === "string") refused++;
      else expect(found).toEqual(whole);
    }),
    { seed: 4, numRuns: 300 },
  );
  expect(refused).toBeGreaterThan(100);
});

test("a save that is deleted while in use is made again, and one that is replaced is not overwritten", () => {
  const file = sound();
  const save = new SaveFile(file, false);
  onTestFinished(() => save.close());
  rmSync(file);
  save.write([record("c", "three"), ["kind", "a", null]], "a test");
  expect(contents(holding(readFileSync(file)))).toEqual({ b: "two", c: "three" });
  rmSync(file);
  writeFileSync(file, "precious");
  expect(() => save.write([record("d", "four")], "a test")).toThrow(/was replaced/);
  expect(readFileSync(file, "utf8")).toBe("precious");
});

test("nothing is written before the start has succeeded, a second host is refused, and a close leaves one file", async () => {
  const file = newPath();
  const [first, rival] = [storeOn(file).store, storeOn(file).store];
  first.write([record("a", "one")]);
  rival.write([record("a", "the rival's")]);
  expect(texts(await first.read())).toEqual({ a: "one" });
  await rival.read();
  expect(readdirSync(dirname(file))).toEqual([]);
  await first.begin();
  await expect(rival.begin()).rejects.toThrow(/in use by another host/);
  await expect(storeOn(file).store.read()).rejects.toThrow(/in use by another host/);
  first.write([record("b", "two")]);
  await first.close();
  expect(readdirSync(dirname(file))).toEqual(["world.db"]);
  expect(contents(file)).toEqual({ a: "one", b: "two" });
});

onLinux("on a full disk it says so once, loses nothing, and saves again when it can", async () => {
  const file = sound();
  const { store, logs } = storeOn(file);
  await store.read();
  await store.begin();
  const limit = (bytes) => execFileSync("prlimit", [`--pid=${childOf(process.pid, "saves")}`, `--fsize=${bytes}:`]);
  const large = "x".repeat(200_000);
  limit(50_000);
  store.write([record("a", "changed"), record("large", large)]);
  await store.read();
  store.write([["kind", "b", null]]);
  expect(texts(await store.read())).toEqual({ a: "changed", large });
  expect(logs).toEqual([expect.stringMatching(/^error: .*world\.db.*disk is full.*session goes on/)]);
  expect(contents(holding(readFileSync(file)))).toEqual({ a: "one", b: "two" });

  limit("unlimited");
  store.write([record("c", "three")]);
  await store.read();
  expect(logs.slice(1)).toEqual(["info: Saving works again, and nothing was lost."]);

  limit(300_000);
  store.write([record("larger", large + large)]);
  await expect(store.close()).rejects.toThrow(/disk is full.*was not saved/);
  expect(contents(file)).toEqual({ a: "changed", large, c: "three" });
});

onLinux(
  "checkpoints that wait for a slow save process are merged, and a save process that dies is replaced",
  async () => {
    const file = newPath();
    const { store, logs } = storeOn(file);
    store.write([record("a", "one")]);
    await store.begin();
    const commits = () => readFileSync(file).readUInt32BE(24);
    const before = commits();
    const saver = childOf(process.pid, "saves");
    process.kill(saver, "SIGSTOP");
    for (let count = 1; count <= 100; count++) {
      store.write([record("count", `${count}`)]);
      await new Promise(setImmediate);
    }
    process.kill(saver, "SIGKILL");
    await store.close();
    expect([contents(file), logs]).toEqual([{ a: "one", count: "100" }, []]);
    expect(commits() - before).toBeLessThanOrEqual(2);
  },
);

onLinux("a save process that Ctrl-C ends while it starts is replaced, with no error", async () => {
  const file = newPath();
  const { store, logs } = storeOn(file);
  store.write([record("a", "one")]);
  const begun = store.begin();
  while (childrenOf(process.pid, "saves").length === 0) await new Promise(setImmediate);
  process.kill(childOf(process.pid, "saves"), "SIGINT");
  await begun;
  await store.close();
  expect([contents(file), logs]).toEqual([{ a: "one" }, []]);
});

onLinux("it does not write over what another host saved while its save process was dead", async () => {
  const file = sound();
  const { store } = storeOn(file);
  await store.read();
  await store.begin();
  process.kill(childOf(process.pid, "saves"), "SIGKILL");
  const rival = new SaveFile(file, false);
  rival.write([record("a", "the rival's")], "the rival");
  rival.close();
  store.write([record("a", "ours")]);
  await expect(store.close()).rejects.toThrow(/changed or removed by someone else/);
  expect(contents(file).a).toBe("the rival's");
});

onLinux(
  "after kill -9 at any of many moments, the file holds one whole checkpoint, and whole snapshots",
  { timeout: 120_000 },
  async () => {
    const keys = Array.from({ length: 40 }, (_, index) => `k${index}`);
    // Every other checkpoint begins a minute, and so takes a snapshot and thins the others.
    const checkpoint = (number: number) => [
      ...keys.map((key) => record(key, `${number} `.repeat(2000 + (number % 7) * 900))),
      ["world", "", Buffer.from(JSON.stringify({ tick: number * 1800 }))] as const,
    ];
    const file = savedWith(...checkpoint(0));
    let number = 0;
    let hotJournals = 0;
    for (const delay of await fc.sample(fc.noBias(fc.integer({ min: 0, max: 40 })), { seed: 9, numRuns: 25 })) {
      const saver = new SaveProcess(process.execPath, file, false);
      await saver.request("open");
      let acknowledged = number;
      const writing = (async () => {
        for (;;) {
          await saver.request("write", checkpoint(acknowledged + 1), "a test");
          acknowledged++;
        }
      })().catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, delay));
      // Every other kill waits for a moment at which the file is half written.
      const isHot = () => existsSync(`${file}-journal`) && readFileSync(`${file}-journal`)[0] > 0;
      const pid = childOf(process.pid, "saves");
      while (delay % 2 === 0 && !isHot()) await new Promise(setImmediate);
      process.kill(pid, "SIGKILL");
      await writing;
      if (isHot()) hotJournals++;

      const found = contents(file);
      number = Number.parseInt(found.k0, 10);
      expect([acknowledged, acknowledged + 1]).toContain(number);
      expect(found).toEqual(texts(checkpoint(number)));
      const save = new SaveFile(file, false);
      const ticks = save.snapshots().map(({ tick }) => tick);
      expect(ticks.at(-1)).toBe(Math.floor(number / 2) * 3600);
      for (const tick of [ticks[0], ticks.at(-1)])
        expect(texts(save.readSnapshot(tick))).toEqual(texts(checkpoint(tick / 1800)));
      save.close();
    }
    expect(hotJournals).toBeGreaterThan(0);
  },
);

test("each minute's snapshot is of its own tick, however far the disk is behind", async () => {
  const { store } = storeOn(newPath());
  const checkpoint = (tick) =>
    store.write([["world", "", Buffer.from(JSON.stringify({ tick }))], record("a", `at ${tick}`)], tick);
  checkpoint(0);
  await store.begin();
  for (let tick = 60; tick <= 3 * 3600 + 600; tick += 60) checkpoint(tick);
  expect(texts(await store.read()).a).toBe("at 11400");
  expect((await store.snapshots()).map(({ tick }) => tick)).toEqual([0, 3600, 7200, 10800]);
  expect(texts(await store.readSnapshot(7200)).a).toBe("at 7200");
});

test("a temporary store leaves nothing behind, and clears away what a killed host left long ago", async () => {
  const folder = folderWith();
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [abandoned, recent, running] = ["999999999-aaaaaa", "999999999-bbbbbb", `${process.pid}-cccccc`].map(
    (name) => `modyard-world-${name}`,
  );
  for (const name of [abandoned, recent, running]) mkdirSync(join(folder, name));
  for (const name of [abandoned, running]) utimesSync(join(folder, name), 0, 0);
  const { store, logs } = storeOn(undefined);
  store.write([record("a", "one")]);
  await store.begin();
  expect(texts(await store.read())).toEqual({ a: "one" });
  // It needs no file, and no save process, before the next checkpoint.
  expect(readdirSync(folder).sort()).toEqual([abandoned, recent, running].sort());
  store.write([record("b", "two")]);
  expect(texts(await store.read())).toEqual({ a: "one", b: "two" });
  expect(readdirSync(folder).filter((name) => existsSync(join(folder, name, "world.db")))).toHaveLength(1);
  expect(logs).toEqual([]);
  await store.close();
  expect(readdirSync(folder).sort()).toEqual([recent, running].sort());
});

test("patches give the record that whole writes would, however they are merged on their way to the file", async () => {
  const pieces = fc.uniqueArray(fc.nat(5), { minLength: 1, maxLength: 6 });
  const save = new SaveFile(savedWith(record("a", "............")), false);
  onTestFinished(() => save.close());
  const model = Buffer.from("............");
  let serial = 10;
  const property = fc.property(fc.array(pieces, { minLength: 1, maxLength: 6 }), (checkpoints) => {
    const merged = new Map();
    for (const places of checkpoints) {
      const text = String((serial++ % 90) + 10);
      for (const place of places) model.write(text, place * 2);
      const offsets = Uint32Array.from(places, (place) => place * 2);
      const patch = [...record("a", text.repeat(places.length)), offsets];
      addChanges(merged, [places.length === 6 ? record("a", model.toString()) : patch]);
    }
    expect(merged.get("kind a")[2].length).toBeLessThanOrEqual(model.length);
    save.write([...merged.values()], "a test");
    expect(texts(save.read())).toEqual({ a: model.toString() });
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });

  const stray = [...record("b", "xx"), Uint32Array.of(0)];
  expect(() => save.write([record("a", "new"), stray], "a test")).toThrow(/"kind b" fails its checksum/);
  expect(texts(save.read())).toEqual({ a: model.toString() });
});
