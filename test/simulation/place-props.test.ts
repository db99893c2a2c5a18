import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HostSession } from "../../host/server/session.ts";
import { startSession } from "../../host/testing/index.ts";
import { IMPORTS, mapText, STREET, town } from "../features/maps/objects/support.ts";
import { box, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const lamp = (x: number, z: number) => ({ kind: "lamppost", position: [x, z] });

test("props are entities before init: they block, are pressed and touched, and reach a peer with its own workshop", async () => {
  const street = `${STREET}
    defineMapObject("trap", { build: () => ({ bounds: { size: [1, 1, 1] } }), view() { for (;;); } });
    export function init() {
      console.log(Entity.find("a:street/object/lamppost").map(({ id }) => id).join());
      try { Entity.spawn("a:street/object/fence"); } catch (error) { console.log(error.message); }
    }
    export function on_interact({ entity, target }) {
      console.log(target, entity.archetype, JSON.stringify(findMapObject(entity, lamppost)), findMapObject(entity, fence));
    }
    export function on_contact({ target, edge }) { console.log(target, edge); }`;
  const script = `import { Entity, raycast } from "modyard/sdk";
    export function init() { console.log(Entity.byId("crate").archetype, raycast([0, 1, 0], [0, 0, 1])?.entity.id); }
    export function on_interact({ target }) { console.log("pressed", target); }`;
  const props = {
    lamp: { ...lamp(-2, 0), seed: 5, fields: { height: 4 } },
    other: lamp(-8, 0),
    rail: { kind: "fence", position: [3, 3], end: [-3, 3] },
    bed: { kind: "flower-bed", position: [5, 0], size: [2, 2] },
    wall: { kind: "box", position: [0, -5], size: [4, 2, 1] },
    crate: { kind: "crate", position: [8, 8] },
    trap: { kind: "trap", position: [-8, -8] },
  };
  const manifest = `[needs]\n"a:street" = "*"\n${box("crate", [1, 1, 1])}`;
  const mods = [mod("a:street", "", street), town(script, props, manifest)];
  const session = await sessionOf(mods, { map: "green" });
  expect(takeLogs(session)).toEqual([
    "lamp,other",
    expect.stringContaining("only a map places a:street/object/fence"),
    "a:town/archetype/crate rail",
  ]);

  const ada = await session.join("ada", { workshop: workshopWith(...mods) });
  const entities = await session.entities();
  expect(entities).toContainEqual({ archetype: "a:street/object/lamppost", id: "lamp", position: [-2, 0, 0] });
  expect(entities).toContainEqual({ archetype: "a:town/object/box", id: "wall", position: [0, 1, -5] });
  expect(ada.entities()).toEqual(expect.arrayContaining(entities.filter(({ id }) => id in props)));
  expect(ada.warnings).toEqual([]);

  takeLogs(session);
  await ada.use([-2, 1.5, 0]);
  const entry = {
    kind: "lamppost",
    key: "lamp",
    seed: 5,
    fields: { height: 4, glow: "#ffb46b" },
    placement: { kind: "point" },
  };
  expect(takeLogs(session)).toEqual([`lamp a:street/object/lamppost ${JSON.stringify(entry)} null`, "pressed lamp"]);
  await ada.walkTo([8, 0, 0]);
  expect(takeLogs(session)).toEqual(["bed started", "bed ended"]);
  await ada.teleport([0, 0, 0]);
  await ada.walkTo([0, 0, 6]);
  expect(ada.position[2]).toBeCloseTo(2.6, 0.5);
});

test("an object with a body falls, and lands on its own colliders", async () => {
  const script = `${IMPORTS} defineMapObject("barrel", { build: () => ({ body: { shape: box({ size: [1, 1, 1] }), offset: [0, 1.5, 0], mass: 5 } }) });`;
  const session = await sessionOf(town(script, { barrel: { kind: "barrel", position: [3, 2, 3] } }), { map: "green" });
  await session.step(180);
  const [{ position }] = await session.entities();
  expect(position[1]).toBeCloseTo(-1, 1);
});

test("a saved world keeps what play made of its props, and follows what changed in the file", async () => {
  const script = `${STREET}
    export function init() {
      for (const entity of Entity.find()) entity.data.mark = entity.id;
      Entity.byId("taken").despawn();
      Entity.byId("pushed").position = [9, 0, 9];
      Entity.spawn("crate", { position: [0, 5, 0] }).setId("added");
    }
    export function on_start() { console.log(Entity.find().map(({ id, data }) => id + ":" + (data.mark ?? "")).join(" ")); }
    export function on_despawn({ entity }) { console.log("gone", entity.id, entity.archetype); }`;
  const kept = { taken: lamp(1, 1), pushed: lamp(2, 2) };
  const first = { ...kept, moved: lamp(3, 3), removed: lamp(4, 4), swapped: lamp(5, 5) };
  const second = { ...kept, moved: lamp(-3, -3), swapped: { kind: "rock", position: [5, 5] }, added: lamp(6, 6) };
  const workshop = workshopWith(town(script, first, box("crate", [1, 1, 1])));
  const save = join(folderWith(), "world.db");
  async function play() {
    const session = await startSession({ workshop, save, map: "green" });
    await session.step(3);
    const places = Object.fromEntries((await session.entities()).map(({ id, position }) => [id, position]));
    await session.close();
    return { places, logs: takeLogs(session, "a:town") };
  }

  await play();
  writeFiles(workshop, { "a/town/maps/green.json": mapText(second) });
  const places = { pushed: [9, 0, 9], moved: [-3, 0, -3], swapped: [5, 0, 5], added: [6, 0, 6], "": [0, 5, 0] };
  const listing = "pushed:pushed moved:moved : swapped: added:";
  const gone = ["gone swapped a:town/object/lamppost", "gone removed a:town/object/lamppost"];
  expect(await play()).toEqual({ places, logs: [listing, ...gone] });
  expect(await play()).toEqual({ places, logs: [listing] });
});

test("a reload follows the map and the declarations, and a reset of the map's mod places its props afresh", async () => {
  const street = (size: number) => `${IMPORTS}
    defineMapObject("post", { build: () => ({ collider: { shape: box({ size: [${size}, 3, ${size}] }) } }) });
    export function on_spawn({ entity }) { console.log("placed", entity.id); }
    export function on_start() { console.log("knows", Entity.find("a:street/object/post").map(({ id }) => id).join()); }`;
  const script = `import { Entity, raycast } from "modyard/sdk";
    export function init() { console.log("init", Entity.find().length); Entity.byId("a").despawn(); }
    export function on_start() { console.log("hit", raycast([0, 1, 0], [0, 0, 1]).distance); }`;
  const props = { a: { kind: "post", position: [5, 0] }, b: { kind: "post", position: [0, 5] } };
  const workshop = workshopWith(mod("a:street", "", street(2)), town(script, props, '[needs]\n"a:street" = "*"'));
  const logs = [];
  const session = await HostSession.open({ workshop, map: "green", onLog: ({ message }) => logs.push(message) });
  onTestFinished(() => session.close());
  await session.begin();
  async function reload(options = {}) {
    await session.reload(await session.load(), options);
    await session.step(1, true);
    return logs.splice(0);
  }
  await session.step(1, true);
  expect(logs.splice(0)).toEqual(["knows a,b", "init 2", "hit 4", "placed a", "placed b"]);
  writeFiles(workshop, mod("a:street", "", street(4)));
  expect(await reload()).toEqual(["knows b", "hit 3"]);
  expect(await reload({ reset: ["a:street"] })).toEqual(["knows b", "hit 3"]);
  expect(await reload({ reset: ["a:town"] })).toEqual(["knows a,b", "init 2", "hit 3", "placed a", "placed b"]);
});
