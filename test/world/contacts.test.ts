import { expect, test } from "vitest";
import { glbOf } from "../support/glb.ts";
import { LOG_TOUCHES, labMod, labOf } from "../support/lab.ts";
import { box } from "../support/session.ts";

const TRIGGER = ["contact = true", "solid = false"];
const ARCHETYPES = [
  box("zone", [4, 3, 4], ...TRIGGER, "visible = false", 'replication = "static"'),
  box("mover", [1, 1, 1], ...TRIGGER),
  box("sheet", [4, 4, 0.02], ...TRIGGER),
  box("block", [2, 1, 2], "contact = true"),
  box("plain", [1, 1, 1]),
  box("ghost", [1, 1, 1], "solid = false"),
  box("crate", [1, 1, 1], "contact = true", 'body = "dynamic"'),
  '[[declares.archetype]]\nid = "row"\nscene = "row.glb"\ncontact = true\nsolid = false',
  '[[declares.archetype]]\nid = "steps"\nscene = "row.glb"\ncontact = true',
].join("\n");
const ROW = glbOf([-2, 0, 2].map((x) => ({ name: `at${x}`, position: [x, 0, 0], box: [2.2, 2, 2] })));

function touchLab(hooks = LOG_TOUCHES) {
  return labOf(labMod("test:lab", ARCHETYPES, hooks, { "row.glb": ROW }));
}

test("a player's stay in a zone is one started and one ended, however it begins and ends", async () => {
  const { session, run, heard } = await touchLab();
  const ada = await session.join("ada");
  await run('Entity.ensure("z", "zone", { position: [6, 1.5, 0] })');

  await ada.walkTo([6, 0, 0]);
  await session.step(600);
  expect(await heard(), "walking in and standing").toEqual(["started z ada"]);
  await ada.jump();
  await session.step(60);
  expect(await heard(), "jumping inside").toEqual([]);
  await ada.walkTo([12, 0, 0]);
  expect(await heard(), "walking out").toEqual(["ended z ada"]);

  await ada.teleport([6, 0, 0]);
  expect(await heard(), "teleporting in").toEqual(["started z ada"]);
  await ada.teleport([0, 0, 0]);
  expect(await heard(), "teleporting out").toEqual(["ended z ada"]);
  await ada.teleport([12, 0, 0]);
  expect(await heard(), "teleporting across").toEqual([]);

  await session.step(60);
  await run('Entity.ensure("around", "zone", { position: [12, 1.5, 0] })');
  await session.step(600);
  expect(await heard(), "spawned around the player").toEqual(["started around ada"]);
  await run('Entity.byId("around").despawn()');
  expect(await heard(), "despawned around the player").toEqual(["ended around ada"]);

  await ada.teleport([6, 0, 0]);
  await ada.leave();
  expect(await heard(), "disconnecting inside").toEqual(["started z ada", "ended z ada"]);
});

test("leaning on a solid and standing on it are each one touch", async () => {
  const { session, run, heard } = await touchLab();
  const ada = await session.join("ada");
  await run('Entity.ensure("b", "block", { position: [4, 0.5, 0] })');

  await ada.walkTo([4, 0, 0]);
  expect(ada.position[0]).toBeCloseTo(2.7, 1);
  await session.step(600);
  await ada.walkTo([4, 0, 0.5]);
  expect(await heard()).toEqual(["started b ada"]);
  await ada.walkTo([0, 0, 0]);
  expect(await heard()).toEqual(["ended b ada"]);

  await ada.teleport([4, 1.5, 0]);
  await session.step(600);
  await ada.walkTo([4.5, 1, 0.5]);
  expect(ada.position[1]).toBeCloseTo(1, 3);
  expect(await heard()).toEqual(["started b ada"]);
  await ada.walkTo([8, 0, 0]);
  expect(await heard()).toEqual(["ended b ada"]);
});

test("entities that scripts move touch each other, and only those that ask are told", async () => {
  const { session, run, heard } = await touchLab();
  const cross = async (a: string, b: string) => {
    await run(`for (const e of Entity.find({ idPrefix: "it" })) e.despawn()`);
    await run(
      `kept.a = Entity.ensure("it-a", "${a}", { position: [-3, 5, 0] }); kept.b = Entity.ensure("it-b", "${b}", { position: [3, 5, 0.2] })`,
    );
    await run(
      "kept.everyTick = () => { kept.a.position = vec.add(kept.a.position, [0.1, 0, 0]); kept.b.position = vec.add(kept.b.position, [-0.1, 0, 0]) }",
    );
    await session.step(70);
    await run("kept.everyTick = undefined");
    return (await heard()).sort();
  };
  const both = ["ended it-a it-b", "ended it-b it-a", "started it-a it-b", "started it-b it-a"];

  expect(await cross("mover", "mover"), "two triggers").toEqual(both);
  expect(await cross("block", "block"), "two solids").toEqual(both);
  expect(await cross("mover", "block"), "a trigger and a solid").toEqual(both);
  expect(await cross("mover", "plain"), "one that does not ask").toEqual(["ended it-a it-b", "started it-a it-b"]);
  expect(await cross("mover", "ghost"), "one that has no collider").toEqual([]);
  expect(await cross("plain", "plain"), "neither asks").toEqual([]);
});

test("a scene of several meshes is one toucher, to a player and to an entity", async () => {
  const { session, run, heard } = await touchLab();
  const ada = await session.join("ada");
  await run('Entity.ensure("r", "row", { position: [8, 1, 0] })');
  await ada.walkTo([16, 0, 0]);
  expect(await heard()).toEqual(["started r ada", "ended r ada"]);

  await run('Entity.ensure("p", "plain", { position: [2, 1, 0] }).moveTo([14, 1, 0], { seconds: 1 })');
  await session.step(70);
  expect(await heard()).toEqual(["started r p", "ended r p"]);

  await run('Entity.ensure("s", "steps", { position: [8, 1, 10] })');
  await ada.teleport([6, 2, 10]);
  await ada.walkTo([14, 0, 10]);
  expect(await heard(), "walking along the top of solid meshes").toEqual(["started s ada", "ended s ada"]);
});

test("a fast player does not skip a thin zone", async () => {
  const { session, run, heard } = await touchLab();
  const ada = await session.join("ada");
  await run('for (let i = 0; i < 5; i++) Entity.ensure("s" + i, "sheet", { position: [0, 2, 10 + i * 7.3] })');
  await ada.chat("/lab player.speed = 20");
  const before = session.tick;
  await ada.walkTo([0, 0, 50]);

  expect(50 / (session.tick - before), "metres a tick, more than the player is wide").toBeGreaterThan(1.5);
  expect(await heard()).toEqual([0, 1, 2, 3, 4].flatMap((i) => [`started s${i} ada`, `ended s${i} ada`]));
});

test("a touch stays open while its instance is rescaled, and ends once when a toucher is despawned", async () => {
  const { session, run, heard } = await touchLab();
  await run(
    'kept.m = Entity.ensure("m", "mover", { position: [0, 5, 0] }); Entity.ensure("p", "plain", { position: [0.5, 5, 0] })',
  );
  await run("kept.everyTick = ({ tick }) => { kept.m.scale = 1 + (tick % 10) / 10 }");
  await session.step(30);
  expect(await heard()).toEqual(["started m p"]);
  await run('Entity.byId("p").despawn()');
  expect(await heard()).toEqual(["ended m p"]);
});

test("the map touches what moves, and not the scenery that stands on it", async () => {
  const { session, run, heard } = await touchLab(
    "export function on_contact({ target, other, edge }) { console.log(edge, target, other.kind) }",
  );
  await run(
    'Entity.ensure("z", "zone", { position: [10, 1, 0] }); Entity.ensure("c", "crate", { position: [0, 2, 0] })',
  );
  await session.step(300);
  expect(await heard()).toEqual(["started c map"]);
  await run('Entity.ensure("m", "mover", { position: [5, 3, 9] }).moveTo([5, 0, 9], { seconds: 0.5 })');
  await session.step(40);
  expect(await heard()).toEqual(["started m map"]);
});
