import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Mirror } from "../../../host/peer/mirror.ts";
import { withLevelBytes } from "../../../host/server/runner/level-bytes.ts";
import { ByteReader, ByteWriter } from "../../../host/wire/bytes.ts";
import { writePeerMessage } from "../../../host/wire/peer-messages.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { box } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";
import { floor, infiniteMap, room, TILED_WORLD, thing, tiledWorld, worldFile, worldToml } from "../../support/world.ts";

const ARCHETYPES =
  '[[declares.block]]\nid = "step"\ncolor = "#888"\n' +
  '[[declares.command]]\nid = "do"\n' +
  '[[declares.archetype]]\nid = "door"\nscene = "door.glb"\n' +
  box("chest", [1, 1, 1]) +
  box("zone", [1, 2, 1], "contact = true", "solid = false") +
  box("crate", [1, 1, 1], 'body = "dynamic"');
const DOOR = readFileSync("workshop/tutorial/doors/door.glb");
const KINDS = 'kinds = { Door = "door", Chest = "chest", Crate = "crate", Zone = { kind = "zone", stretch = true } }';
const SCRIPT = `import { Entity, levels, map, raycast } from "modyard/sdk";
  export function on_level({ name, edge }) { console.log(name, edge); }
  export function on_contact({ target, other, edge }) { if (other.kind === "player") console.log(target, edge); }
  export function on_chat({ text }) { const [name, ...args] = JSON.parse(text); console.log("=" + JSON.stringify(DO[name](...args) ?? null)); }
  const DO = {
    set(id, values, data = {}) { const entity = Entity.byId(id); Object.assign(entity, values); Object.assign(entity.data, data); },
    forget(id, key) { delete Entity.byId(id).data[key]; },
    leaf(id, yaw) { const leaf = Entity.byId(id).part("leaf"); if (yaw) leaf.yaw = yaw; return leaf.yaw; },
    despawn: (id) => Entity.byId(id).despawn(),
    read(id) { const e = Entity.byId(id); return e && { position: e.position, data: { ...e.data }, color: e.color, label: e.label, visible: e.visible }; },
    find: (kind) => Entity.find(kind).map(({ id }) => id),
    drop(position) { Entity.spawn("crate", { position }).setId("own"); },
    ensure: (id) => void Entity.ensure(id, "chest", { position: [8, 0.5, 1] }),
    hold(count) { for (const id of levels.ids().slice(0, count)) levels.load(id); },
    levels: (name, ...args) => levels[name](...args),
    ground: (x, z) => [map.heightAt(x, z), map.blockAt(x, z), raycast([x, 9, z], [0, -1, 0])?.point[1] ?? null],
  };`;

/**
 * A simulation of a world in this process, with the supervisor's part played as it is: a level comes one step after it is
 * asked for. `levels` are LDtk's, or the files of a Tiled world.
 */
async function play(levels, { keys = "load_radius = 8\nunload_radius = 12", records = [], more = [], ...start } = {}) {
  const [toml, drawn] = Array.isArray(levels)
    ? [worldToml(keys), { "land.ldtk": worldFile(levels) }]
    : [TILED_WORLD, levels];
  const files = { ...drawn, "stone.png": "", "door.glb": DOOR };
  const mods = [mod("a:land", `${ARCHETYPES}${toml}\n${KINDS}`, SCRIPT, files), ...more];
  const running = (await simulationsOf(mods, { session: { map: "land" } }))({ records, ...start });
  const { simulation, host, loaded, events } = running;
  const told = new Set();
  const mirror = new Mirror(() => true, {
    notice(notice) {
      if (notice.type !== "levels") return;
      if (notice.afresh) told.clear();
      for (const { id } of notice.loaded) told.add(id);
      for (const id of notice.unloaded) told.delete(id);
    },
  });
  let [heard, sequence] = [0, 0];
  const game = {
    ...running,
    told,
    /** While true, no level arrives. */
    stalled: false,
    step(ticks = 1, ...inputs) {
      for (let tick = 0; tick < ticks; tick++) {
        const wanted = game.stalled
          ? []
          : events.splice(0).flatMap((event) => (event.type === "files" ? event.ids : []));
        const arrivals = withLevelBytes(
          wanted.map((id) => ({ kind: "file", peer: 0, id, bytes: new Uint8Array() })),
          loaded,
        );
        const output = new ByteReader(running.step(1, ...(tick === 0 ? inputs : []), ...arrivals));
        for (output.varint(); !output.done; mirror.apply(output.sized())) output.varint();
      }
    },
    send(message, ticks = 1) {
      const out = new ByteWriter();
      writePeerMessage(out, message);
      game.step(ticks, { kind: "messages", peer: 1, bytes: out.subarray() });
    },
    walk: (x, ticks) =>
      game.send({ type: "move", sequence: ++sequence, x, z: 0, jump: false, hold: true, yaw: 0, pitch: 0 }, ticks),
    teleport: (position, ticks = 8) => game.step(ticks, { kind: "place", peer: 1, position }),
    /** What the mod has logged since this was last called. */
    logs() {
      const fresh = running.logsOf("a:land").slice(heard);
      heard += fresh.length;
      return fresh;
    },
    ask(...call) {
      game.logs();
      game.send({ type: "chat", text: `/do ${JSON.stringify(call)}` }, 3);
      const answer = game.logs().find((line) => /^(=|\w*Error)/.test(line));
      return answer.startsWith("=") ? JSON.parse(answer.slice(1)) : answer;
    },
    loaded: () => [...host.world.physics.map.ground.loaded.keys()].sort(),
    get feet() {
      return [...host.world.players.present][0].position;
    },
    save() {
      simulation.checkpoint();
      const written = new Map(records.map((record) => [`${record[0]} ${record[1]}`, record]));
      for (const [key, record] of running.saved) written.set(key, record);
      return [...written.values()].filter((record) => record[2] !== null);
    },
  };
  game.step(6, { kind: "join", peer: 1, id: "ada", name: "ada" });
  return game;
}

const row = (objects = {}) => ["A", "B", "C", "D", "E"].map((name, at) => room(name, [at * 16, 0], objects[name]));

describe("which levels are loaded", () => {
  test("those within the radius load, stay until the wider one is left, and the peer and the mod are told", async () => {
    const game = await play(row());
    game.teleport([8, 0, 8]);
    game.teleport([4, 0, 8]);
    expect([game.loaded(), game.logs()]).toEqual([
      ["a", "b"],
      ["A loaded", "B loaded"],
    ]);
    game.teleport([3, 0, 8]);
    expect([game.loaded(), game.logs()]).toEqual([["a"], ["B unloaded"]]);
    game.teleport([7, 0, 8]);
    expect(game.loaded()).toEqual(["a"]);
    game.walk(1, 60 * 10);
    expect(game.feet).toEqual([expect.closeTo(57, 0), 0, expect.closeTo(8)]);
    expect([game.loaded(), [...game.told].sort()]).toEqual([
      ["c", "d", "e"],
      ["c", "d", "e"],
    ]);
    game.step(2, { kind: "leave", peer: 1 });
    expect(game.loaded()).toEqual([]);
    expect(game.save().filter(([kind]) => kind.startsWith("level"))).toEqual([]);
  });

  test("a script holds a level until it lets go, across a restart, and no more than its limit", async () => {
    const many = Array.from({ length: 70 }, (_, at) => room(`L${at}`, [at * 4, 0], [], floor(4)));
    const first = await play(many, { keys: "load_radius = 0" });
    first.ask("levels", "load", "L9");
    first.step(3);
    const game = await play(many, { keys: "load_radius = 0", records: first.save() });
    expect([game.loaded(), game.logs()]).toEqual([["l0", "l9"], []]);
    expect(game.ask("levels", "at", 37, 1)).toMatchObject({
      id: "l9",
      name: "L9",
      loaded: true,
      bounds: { min: [36, -2, 0] },
    });
    game.ask("levels", "unload", "l9");
    game.ask("levels", "unload", "l0");
    expect(game.ask("levels", "loaded")).toEqual(["l0"]);
    expect(game.ask("levels", "load", "L9x")).toMatch(/no level "L9x"; did you mean "L9"/);
    expect(game.ask("hold", 64)).toBe(null);
    expect(game.ask("levels", "load", "l64")).toMatch(/limit of 64 levels/);
  });

  test("a mod that is new hears of what is loaded, and may not load anything itself", async () => {
    const records = (await play(row())).save();
    const script = `import { levels } from "modyard/sdk";
      export function on_level({ name, edge }) { console.log(name, edge); if (name === "A") levels.load("E"); }`;
    const game = await play(row(), { records, more: [mod("b:other", "", script)] });
    expect(game.logsOf("b:other").sort()).toEqual(["A loaded", expect.stringMatching(/only a:land, whose world/)]);
  });
});

describe("nothing falls through a level that is not loaded", () => {
  test("a player waits in one, and cannot walk into one", async () => {
    const game = await play(row(), { keys: "load_radius = 0" });
    game.walk(1, 180);
    expect([game.feet, game.loaded()]).toEqual([[expect.closeTo(15.95, 1), 0, 7.5], ["a"]]);
    game.stalled = true;
    game.teleport([70, 2, 8], 60);
    expect(game.feet).toEqual([70, 2, 8]);
    game.walk(0, 1);
    const restored = await play(row(), { keys: "load_radius = 0", records: game.save() });
    restored.step(60);
    expect([restored.feet[1], restored.loaded()]).toEqual([0, ["e"]]);
  });

  test("a body waits over one, stays when its ground goes, and slides from one level to the next", async () => {
    const game = await play(row());
    game.ask("drop", [70, 3, 4]);
    game.step(60);
    expect(game.ask("read", "own").position).toEqual([70, 3, 4]);
    game.teleport([70, 0, 8], 240);
    game.teleport([4, 0, 8], 120);
    expect(game.ask("read", "own").position[1]).toBeCloseTo(0.5, 2);
    game.teleport([64, 0, 8]);
    game.ask("set", "own", { velocity: [-12, 0, 0] });
    game.step(180);
    const [x, y, z] = game.ask("read", "own").position;
    expect([x < 59, y, z]).toEqual([true, expect.closeTo(0.5, 2), expect.closeTo(4, 1)]);
  });

  test("walls, steps and holes are as drawn, and the map's queries answer only where a level is loaded", async () => {
    const game = await play([room("A", [0, 0], [], [".^# "]), room("Far", [100, 0])]);
    const answers = [0.5, 1.5, 2.5, 3.5, 105].map((x) => game.ask("ground", x + 0.4, 0.05));
    expect(answers).toEqual([
      [0, "land:floor", 0],
      [0.5, "land:step", 0.5],
      [3, "land:wall", 3],
      [null, null, null],
      [null, null, null],
    ]);
    game.walk(1, 60);
    expect(game.feet).toEqual([expect.closeTo(1.69, 1), expect.closeTo(0.5), expect.closeTo(0.5)]);
  });
});

test("a spawner finds the ground of a loaded level by its block", async () => {
  const more = mod("a:land", "", undefined, {
    "data/spawn_categories/c.ron": 'SpawnCategory(id: "land:category/c")',
    "data/spawn_rules/r.ron": `SpawnRule(id: "land:spawn/r", archetype: "land:chest", category: "land:category/c", weight: 1,
      conditions: Ext(atom: "manifold:surface_block", args: (block: "land:step")),
      density: (per_region: 3, category_per_region: 9), distance: (min: 0.0, max: 48.0))`,
    "data/spawners/s.ron": `Spawner(id: "land:spawner/s", shape: Region(min: (0, 0, 0), max: (15, 2, 15)),
      source: Rules(["land:spawn/r"]), max_alive: 3, cadence: "1s", attempts_per_eval: 8)`,
  });
  delete more["a/land/mod.toml"];
  const game = await play([room("A", [0, 0], [], [...floor(16).slice(8), ...Array(8).fill("^".repeat(16))])], {
    more: [more],
  });
  game.step(300);
  expect(
    game.simulation
      .entities()
      .map(({ position }) => position[1])
      .slice(1),
  ).toEqual(Array(3).fill(expect.closeTo(1, 1)));
});

describe("a level's objects", () => {
  const chests = (fields = {}) =>
    ["one", "two", "three"].map((id, at) => thing(id, "Chest", [2 + at * 2, 2], { gold: 5, trap: true, ...fields }));

  test("have their ids, their fields and their sizes, and their touches end when they go", async () => {
    const link = { entityIid: "z", levelIid: "b", layerIid: "", worldIid: "" };
    const game = await play(
      row({ A: [thing("one", "Chest", [2, 3], { opens: [link] })], B: [thing("z", "Zone", [8, 8], {}, [6, 2])] }),
    );
    expect(game.ask("read", "a/one")).toMatchObject({ position: [2, 0.5, 3], data: { opens: ["b/z"] } });
    expect(game.ask("find", "chest")).toEqual(["a/one"]);
    game.teleport([26.5, 0, 8]);
    expect(game.logs()).toContain("b/z started");
    game.teleport([78, 0, 8]);
    expect(game.logs()).toEqual(expect.arrayContaining(["b/z ended", "B unloaded"]));
    expect([game.ask("read", "a/one"), game.ask("find", "chest")]).toEqual([null, []]);
  });

  test.each(["loaded", "unloaded"])(
    "keep what happened to them, and follow an edit made while their level is %s",
    async (state) => {
      const game = await play(row({ A: [...chests(), thing("old", "Chest", [2, 6])] }));
      game.ask("set", "a/one", { color: "#ff0000", label: "Open", visible: false }, { open: true });
      game.ask("forget", "a/one", "trap");
      game.ask("set", "a/two", { position: [5, 0.5, 12] }, { gold: 0 });
      game.ask("set", "a/old", { label: "Doomed" });
      game.ask("despawn", "a/three");
      const read = (from) => ["one", "two", "three"].map((id) => from.ask("read", `a/${id}`));
      const played = read(game);
      game.teleport([78, 0, 8]);
      game.teleport([8, 0, 8]);
      expect(read(game)).toEqual(played);
      if (state === "unloaded") game.teleport([78, 0, 8]);

      const [, ...rest] = row();
      const edited = room("A", [0, 2], [thing("new", "Chest", [9, 1]), ...chests({ gold: 7 })]);
      const next = await play([edited, ...rest], { records: game.save() });
      next.teleport([8, 0, 8]);
      expect(read(next)).toEqual([
        { position: [2, 0.5, 4], data: { gold: 7, open: true }, color: "#ff0000", label: "Open", visible: false },
        expect.objectContaining({ position: [5, 0.5, 14], data: { gold: 0, trap: true } }),
        null,
      ]);
      expect(next.ask("find", "chest")).toEqual(["a/new", "a/one", "a/two"]);
      expect(next.feet[1]).toBe(0);
    },
  );

  test("take back an id that was given to another entity while they were away, and the mod is warned", async () => {
    const game = await play(row({ E: [thing("one", "Chest", [2, 2])] }));
    game.ask("ensure", "e/one");
    game.teleport([78, 0, 8]);
    expect(game.logs()).toContainEqual(expect.stringContaining('has lost the id "e/one"'));
    expect(game.ask("find", "chest")).toEqual(["", "e/one"]);
    expect([...game.host.named("a:land").memory.entityData.values()].filter(({ id }) => id === "e/one")).toHaveLength(
      1,
    );
  });

  test("stay where they were left when an infinite map grows to the left and upwards", async () => {
    const world = (...chunks) => ({
      "land.world": tiledWorld({ "a.tmx": [160, 0] }),
      "a.tmx": infiniteMap(chunks, [8, 8]),
    });
    const game = await play(world([0, 0], [-2, 0]));
    game.ask("set", "a.tmx/1", { position: [8.5, 0.5, 1.5] });
    const next = await play(world([0, 0], [-2, 0], [-4, -2]), { records: game.save() });
    next.teleport([7, 1, -1], 40);
    expect([next.ask("read", "a.tmx/1").position, next.feet[1]]).toEqual([[8.5, 0.5, 1.5], 0]);
  });

  test("keep their parts while their mod is disabled and its levels are only ground, and lose them in a reset", async () => {
    const levels = row({ A: [thing("door", "Door", [2, 2])] });
    const first = await play(levels);
    first.ask("leaf", "a/door", 1);
    const idle = await play(levels, { records: first.save(), disabled: ["a:land"] });
    idle.teleport([78, 0, 8]);
    idle.teleport([8, 1, 8], 40);
    expect([idle.feet[1], idle.host.named("a:land").entities.size]).toEqual([0, 0]);
    const back = await play(levels, { records: idle.save() });
    expect([back.ask("find", "door"), back.ask("leaf", "a/door")]).toEqual([["a/door"], expect.closeTo(1)]);
    const anew = await play(levels, { records: back.save(), reset: ["a:land"] });
    expect(anew.logs()).toContain("A loaded");
    expect([anew.ask("find", "door"), anew.ask("leaf", "a/door")]).toEqual([["a/door"], expect.closeTo(0)]);
  });

  test("one that was carried into another level is there whenever that level is", async () => {
    const game = await play(row({ A: [thing("box", "Crate", [2, 2]), thing("idle", "Crate", [5, 2])] }));
    game.ask("set", "a/box", { position: [70, 0.5, 2] });
    game.teleport([78, 0, 8], 30);
    expect(game.loaded()).toEqual(["a", "e"]);
    game.teleport([40, 0, 8]);
    expect(game.loaded()).toEqual(["b", "c", "d"]);
    const [[, , record]] = game.save().filter(([kind, id]) => kind === "level" && id === "a");
    expect(
      Buffer.from(record)
        .toString()
        .match(/"box"|"idle"/g),
    ).toEqual(['"box"']);
    game.teleport([78, 0, 8], 30);
    expect(game.ask("read", "a/box").position).toEqual([70, 0.5, 2].map((part) => expect.closeTo(part, 1)));
  });

  test("come a few in each tick, and a load that is saved or turned round half way loses and doubles none", async () => {
    const crowd = Array.from({ length: 900 }, (_, at) =>
      thing(`c${at}`, "Chest", [1 + (at % 30) * 2, 1 + Math.floor(at / 30) * 2]),
    );
    const levels = [room("A", [0, 0]), room("Big", [100, 0], crowd, floor(64))];
    const first = await play(levels);
    const count = ({ host }) => host.named("a:land").entities.size;
    first.teleport([162, 1, 62], 5);
    const some = count(first);
    expect([some > 0, some <= 4 * 32, first.feet[1]]).toEqual([true, true, 1]);
    const game = await play(levels, { records: first.save() });
    game.teleport([8, 0, 8], 3);
    game.teleport([162, 1, 62], 60);
    expect([count(game), new Set(game.ask("levels", "loaded")), game.feet[1]]).toEqual([900, new Set(["big"]), 0]);
    expect(game.host.named("a:land").memory.entityData.size).toBe(900);
  });
});
