import * as fc from "fast-check";
import { expect, test } from "vitest";
import { answerQuery } from "../../host/sandbox/answer-query.ts";
import { Header, Status } from "../../sdk/abi.ts";
import { MAX_COORDINATE, MAX_SCALE } from "../../sdk/checks.ts";
import { FIELD_CHECKS, PART_CHECKS } from "../../sdk/fields.ts";
import { glbOf } from "../support/glb.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { simulationsOf } from "./support.ts";

const RUNS = Number(process.env.MODYARD_RUNS ?? 25);
const MANIFEST = `${box("crate", [1, 1, 1], 'body = "dynamic"')}${box("zone", [3, 3, 3], "solid = false", "contact = true")}
[[declares.archetype]]\nid = "model"\nscene = "model.glb"\ncomponents = { c = {} }
[[declares.component]]\nid = "c"\nfields = { a = 0, b = [] }\n[[declares.event]]\nid = "e"\n`;
const modAt = (id, z, kinds, more) =>
  mod(
    id,
    MANIFEST,
    script(`export function init() {
      for (const [at, kind] of ${JSON.stringify(kinds)}.entries()) Entity.spawn(kind, { position: [at * 5, 0.5, ${z}], data: { at } }).setId("e" + at);
      state.kept = 1;
      storage.set("kept", 1);
    } ${more}`),
    { "model.glb": glbOf([{ name: "top", box: [1, 1, 1], children: [{ name: "inner", box: [1, 1, 1] }] }]) },
  );
const MODS = [
  modAt(
    "t:innocent",
    500,
    ["zone", "model", "model"],
    "export function on_signal({ data }) { return data; } export function on_contact() {}",
  ),
  modAt("t:rogue", -500, ["crate", "zone", "model"], "export function on_tick() {}"),
];

const one = fc.constantFrom;
const wild = fc.oneof(
  fc.jsonValue({ maxDepth: 3 }),
  one(
    "__proto__",
    "constructor",
    -1,
    1e308,
    2 ** 53,
    0.5,
    { toString: 1, valueOf: 1 },
    JSON.parse('{"__proto__":{"planted":1}}'),
  ),
);
/** Mostly what is wanted, so that a command gets past its first check. */
const near = (wanted) => fc.oneof({ arbitrary: wanted, weight: 9 }, { arbitrary: wild, weight: 1 });
const number = one(0, 1, -1, 0.5, 20, 999, 1e5, -1e5, 1e-300, 1e9);
const vector = fc.oneof(fc.tuple(number, number, number), one([20, 1, 20], [1, 1, 1]));
const turn = one([0, 0, 0, 1], [1, 2, 3, 4], [0, 0, 0, 0]);
const uid = fc.oneof(fc.integer({ min: 1, max: 10 }), one(2 ** 41));
const small = fc.integer({ min: -1, max: 8 });
const name = one("a", "b", "", "__proto__", "t:innocent", "t:rogue", "ada", "top/inner", "crate");
const json = fc.oneof(wild, fc.dictionary(name, wild)).map((value) => JSON.stringify(value));
const valueFor = {
  ...{
    position: vector,
    scale: vector,
    rotation: turn,
    visible: fc.boolean(),
    color: one("#f00", null),
    label: fc.string(),
  },
  animation: fc.record({ name, loop: fc.boolean(), speed: number, tick: small }),
  attachment: fc.option(fc.record({ to: fc.oneof(uid, name), offset: vector, rotation: turn })),
  journey: fc.record({ to: vector, speed: number, face: fc.boolean() }),
  components: fc.dictionary(name, wild),
  light: fc.option(fc.record({ kind: one("point", "spot"), range: number, offset: vector }, { requiredKeys: [] })),
  particles: fc.option(name),
  sound: fc.option(name),
  jointKey: uid,
  hasWalked: fc.boolean(),
  origin: fc.record({ spawner: name, rule: name, position: vector }),
  ...{
    audience: fc.array(name),
    expires: small,
    gravityScale: number,
    continuous: fc.boolean(),
    group: small,
    ignoreGroups: fc.array(small),
  },
  ...{ speed: number, spawnPoint: vector, body: uid, frozen: fc.boolean() },
  camera: fc.oneof(
    fc.record({ mode: one("first", "third"), fov: number }),
    fc.record({ mode: one("fixed"), position: vector, lookAt: vector }),
    fc.record({ mode: one("follow"), target: fc.oneof(uid, name), offset: vector }),
  ),
};
const call = (head, ...args) => fc.tuple(one(head), ...args.map(near));
const setting = (head, before, keys) => keys.map((key) => call(head, ...before, one(key), valueFor[key]));
const fields = fc.option(fc.record({ a: near(number), b: near(vector) }, { requiredKeys: [] }));
const end = fc.tuple(uid, vector, turn);
const joint = fc.record({ kind: one("fixed", "hinge", "ball", "rope", "spring"), anchor: fc.option(near(vector)) });
const command = near(
  fc.oneof(
    ...[2, 4, 4, 5, 5, 6, 6].map((archetype) => call("spawn", fc.integer({ min: 2, max: 8 }), one(archetype))),
    ...["despawn", "place"].map((head) => call(head, uid)),
    ...setting("transform", [uid], ["position", "rotation", "scale"]),
    ...setting("field", [uid], Object.keys(FIELD_CHECKS)),
    ...setting("effect", [uid], ["light", "particles", "sound"]),
    ...[call("burst", name, fc.record({ position: vector })), call("environment", small, fc.record({ hour: number }))],
    ...setting("part", [uid, small], Object.keys(PART_CHECKS)),
    ...setting("player", [one(0)], ["speed", "spawnPoint", "body", "color", "camera", "frozen", "animation"]),
    // Component 0 is the innocent's. The rogue may put its own on anything, so that one avoids the innocent's uids, 1 to 3.
    fc.tuple(one("component"), near(fc.oneof(uid, name)), one(0), near(fields)),
    fc.tuple(one("component"), fc.oneof(fc.integer({ min: 4, max: 10 }), name), one(1), near(fields)),
    ...[call("joint", name, end, fc.option(end), joint), call("removeJoint", name)],
    ...["velocity", "angularVelocity", "impulse"].map((head) => call(head, uid, vector)),
    ...[
      call("kick", one(0), name),
      call("id", uid, name),
      call("data", uid, json),
      call("state", json),
      call("publish", json),
      call("store", name, json),
    ],
    ...[call("timer", name, small, fc.boolean(), wild), call("cancel", name), call("reply", small, wild)],
    ...[call("signal", fc.option(name), name, wild), call("request", name, name, wild, small)],
    ...[call("teleport", one(0), vector, number), call("push", one(0), vector), call("say", small, fc.string())],
    ...[call("sound", small, name, vector, number), call("ui", one(0), name, one("hud", "panel", null), wild)],
    ...[
      call("log", one("info"), fc.string({ unit: "binary" })),
      call("threw", small, name, name, one("mod:server:1:1 mod:server:999999999:9")),
    ],
  ),
);
const query = near(
  fc.oneof(
    ...["archetype", "entity", "motion", "data", "player"].map((head) => call(head, fc.oneof(uid, name))),
    ...["stored", "timer", "hasMod", "published", "players", "storedKeys"].map((head) => call(head, name)),
    ...[
      call("gone", fc.array(uid)),
      call("part", small, small, name),
      call("overlap", vector, fc.oneof(number, vector)),
    ],
    call("find", fc.record({ archetype: fc.option(small), near: fc.option(vector), within: number })),
    ...[call("event", one("e", "t:innocent/event/e")), call("propose", small, wild), call("may", one("moderate"))],
    call("component", one("c", "t:innocent/component/c")),
    ...["givenComponent", "componentChange"].map((head) => call(head, fc.oneof(small, name), one(0, 1))),
    call("findWith", one(0, 1), fc.record({ archetype: fc.option(small), near: fc.option(vector), within: number })),
    call("raycast", vector, fc.oneof(vector, one([0, 0, 0], [0, -1, 0])), number, fc.array(wild, { maxLength: 2 })),
  ),
);
const turnOfRogue = fc.record({
  report: fc.oneof(
    { arbitrary: fc.array(command, { minLength: 20, maxLength: 40 }).map((all) => JSON.stringify(all)), weight: 9 },
    fc.string({ unit: "binary", minLength: 1 }),
  ),
  queries: fc.array(query, { minLength: 10, maxLength: 20 }),
  rows: fc.oneof(
    fc.uint8Array({ minLength: 720, maxLength: 720 }),
    fc
      .array(
        fc.tuple(
          vector,
          one([0, 0, 0, 1], [0, 1, 0, 0], [Number.NaN, 0, 0, 1]),
          one([1, 1, 1], [0, -2, 9], [1, 1e9, 1]),
        ),
        { minLength: 9, maxLength: 9 },
      )
      .map((rows) => new Uint8Array(new Float64Array(rows.flat(2)).buffer)),
  ),
  wrote: fc.uint8Array({ minLength: 9, maxLength: 9 }),
  header: fc.uint8Array({ minLength: Header.size * 8, maxLength: Header.size * 8 }),
});

test("whatever bytes, commands and queries come out of an isolate, others' things are untouched and the world stays sound", async () => {
  const start = await simulationsOf(MODS, { limits: { call_ms: 5000, "t:rogue": { entities: 6, timers: 2 } } });
  const reached = { spawns: 0, answers: 0, refusals: 0 };
  const property = fc.property(fc.array(turnOfRogue, { minLength: 4, maxLength: 4 }), (turns) => {
    const { host, step, simulation, records, logsOf } = start({ clock: () => 0 });
    const { table, players } = host.world;
    const [innocent, rogue] = [host.named("t:innocent"), host.named("t:rogue")];
    step(
      1,
      { kind: "join", peer: 0, id: "ada", name: "ada" },
      { kind: "place", peer: 0, position: [-70_000, 0, 70_000] },
    );
    const ada = players.byId("ada");
    const others = () =>
      JSON.stringify([
        [...innocent.entities].map((slot) => [[...table.transform(slot)], table.read(slot), table.parts[slot]?.size]),
        [
          innocent.memory.state,
          [...innocent.memory.storage],
          [...innocent.memory.entityData],
          innocent.memory.timers.size,
        ],
        [ada.speed, ada.setting("spawnPoint"), ada.entity],
      ]);
    const before = others();
    for (const { report, queries, rows, wrote, header } of turns) {
      const { isolate } = rogue;
      // In place of the script, with all that it could do to the memory that it shares.
      isolate.call = () => {
        for (const each of queries)
          reached.answers += "value" in JSON.parse(JSON.stringify(answerQuery(rogue, JSON.stringify(each))));
        const page = new Uint8Array(isolate.rows.memoryOf(0));
        page.set(rows);
        page.fill(1, 1024 * 80).set(wrote, 1024 * 80);
        new Uint8Array(isolate.header.buffer).set(header);
        isolate.header[Header.status] = Status.done;
        return { kind: "done", report, rejection: null };
      };
      const couldMove =
        [...host.world.contacts.touchedBy(ada)].length > 0 ||
        rogue.inbox.queued.some(({ event }) => event[0] === "contact");
      fc.pre(!couldMove);
      step();
      expect(others()).toBe(before);
      expect([rogue.entities.size <= 6, rogue.memory.timers.size <= 2]).toEqual([true, true]);
      for (const slot of rogue.entities) {
        const limits = [...Array(3).fill(MAX_COORDINATE), ...Array(4).fill(1.01), ...Array(3).fill(MAX_SCALE)];
        expect(table.transform(slot).every((value, at) => Math.abs(value) <= limits[at])).toBe(true);
        expect(table.archetype(slot).mod).toBe("t:rogue");
      }
    }
    reached.spawns += table.nextUid > 8;
    reached.refusals += logsOf("t:rogue").filter((line) => line.includes("refused")).length;
    expect([logsOf("t:innocent"), {}.planted]).toEqual([[], undefined]);
    expect(logsOf("t:rogue").join("")).not.toMatch(
      /Cannot read|is not a function|is not iterable|unreachable|[^\P{Cc}\t]/u,
    );

    // What it left behind can be saved, and a new isolate can take over from it.
    simulation.checkpoint();
    const restored = start({ records: records(), clock: () => 0 });
    restored.step(2);
    expect(restored.host.mods.filter(({ running }) => !running).map(({ id }) => restored.logsOf(id))).toEqual([]);
  });
  await fc.assert(property, { seed: 4, numRuns: RUNS, endOnFailure: true });
  for (const count of Object.values(reached)) expect(count).toBeGreaterThan(RUNS / 4);
});
