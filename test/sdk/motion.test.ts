import { expect, test } from "vitest";
import { LOG_TOUCHES, labMod, labOf, near } from "../support/lab.ts";
import { box } from "../support/session.ts";

const ball = (id: string, radius: number, ...more: string[]) =>
  `[[declares.archetype]]\nid = "${id}"\nshape = { kind = "sphere", radius = ${radius} }\nbody = "dynamic"\n${more.join("\n")}\n`;
const ARCHETYPES = [
  ball("ball", 0.5, "mass = 2", "restitution = 0.8"),
  ball("bullet", 0.05, "contact = true"),
  ball("ray", 0.05, "contact = true", "solid = false"),
  box("crate", [1, 1, 1], 'body = "dynamic"'),
  box("wall", [4, 4, 0.1]),
  box("slab", [3, 0.2, 3]),
  box("hat", [0.5, 0.5, 0.5], "contact = true"),
].join("");
const HOOKS = `${LOG_TOUCHES}
  export function on_arrive({ entity, target }) { console.log("arrived", target, entity.position); }
  export function on_despawn({ target, by }) { console.log("gone", target, by); }`;

const motionLab = () => labOf(labMod("test:lab", ARCHETYPES, HOOKS));

test("a dynamic body falls, bounces, rests, and answers to velocity and impulses", async () => {
  const { session, director, run, heard } = await motionLab();
  await run(
    'kept.crate = Entity.ensure("c", "crate", { position: [5, 3, 5] }); kept.ball = Entity.spawn("ball", { position: [0, 5.5, 0] })',
  );
  await session.step(29);
  expect(await run("return kept.ball.velocity")).toEqual(near([0, -9.81 / 2, 0], 1));
  await session.step(40);
  expect((await run("return kept.ball.velocity"))[1], "it has bounced").toBeGreaterThan(5);

  await session.step(600);
  expect(await run("return kept.crate.position")).toEqual(near([5, 0.5, 5], 1));
  expect(director.entity("c").position).toEqual(near([5, 0.5, 5], 1));

  await run(
    "Object.assign(kept.ball, { position: [0, 20, 0], velocity: [1, 0, 0], gravityScale: 0 }); kept.ball.applyImpulse([0, 0, 6])",
  );
  await session.step(59);
  expect(await run("return [kept.ball.velocity, kept.ball.position]")).toEqual([near([1, 0, 3]), near([1, 20, 3])]);

  await run('Entity.spawn("wall", { velocity: [1, 0, 0] })');
  await run("kept.ball.moveTo([0, 0, 0], { speed: 1 })");
  expect(await heard()).toEqual([
    expect.stringContaining('body = "dynamic"'),
    expect.stringContaining("set its velocity"),
  ]);
});

test("a projectile hits thin walls and players, passes the groups that it ignores, and ends with its lifetime", async () => {
  const { session, run, heard } = await motionLab();
  const ada = await session.join("ada");
  await ada.teleport([10, 0, 20.7]);
  await run('Entity.ensure("wall", "wall", { position: [0, 2, 20.7], group: 3 })');
  const fire = async (archetype: string, x: number, more = "") => {
    await run(
      `Entity.ensure("shot", "${archetype}", { position: [${x}, 1, 0], velocity: [0, 0, 150], gravityScale: 0, continuous: true, lifetime: 0.5, ${more} })`,
    );
    await session.step(30);
    return heard();
  };
  expect(await fire("bullet", 0)).toEqual(["started shot wall", "ended shot wall", "gone shot null"]);
  expect(await fire("ray", 0)).toEqual(["started shot wall", "ended shot wall", "gone shot null"]);
  expect(await fire("bullet", 0, "ignoreGroups: [3]")).toEqual(["gone shot null"]);
  expect(await fire("ray", 10)).toEqual(["started shot ada", "ended shot ada", "gone shot null"]);
  expect(await fire("bullet", 10)).toEqual(["started shot ada", "ended shot ada", "gone shot null"]);
});

test("moveTo carries an entity, and its rider, and arrives once", async () => {
  const { session, run, heard } = await motionLab();
  const ada = await session.join("ada");
  await run('kept.slab = Entity.ensure("slab", "slab", { position: [0, 2, 0] })');
  await ada.teleport([0, 2.1, 0]);
  await run("kept.slab.moveTo([6, 4, 0], { seconds: 2 })");
  await session.step(59);
  expect(await run("return [kept.slab.position, kept.slab.moving]")).toEqual([near([3, 3, 0]), true]);
  await session.step(100);
  expect(await heard()).toEqual(["arrived slab [6, 4, 0]"]);
  expect(ada.position).toEqual(near([6, 4.1, 0], 1));

  await run("kept.slab.moveTo([0, 4, 0], { speed: 6, face: true })");
  await session.step(29);
  await run("kept.slab.stop()");
  await session.step(60);
  expect(await run("return [kept.slab.position, kept.slab.yaw, kept.slab.moving]")).toEqual([
    near([3, 4, 0]),
    expect.closeTo(-Math.PI / 2),
    false,
  ]);
  expect(await heard()).toEqual([]);
});

test("an attached entity follows an entity or a player, and stays behind when its holder goes", async () => {
  const { session, run, heard } = await motionLab();
  const ada = await session.join("ada");
  await run(
    'kept.base = Entity.spawn("slab", { position: [0, 9, 0] }); kept.hat = Entity.ensure("hat", "hat"); kept.hat.attach(kept.base, { offset: [0, 1, 2] })',
  );
  await run("kept.base.position = [5, 9, 0]; kept.base.yaw = Math.PI / 2");
  expect(ada.entity("hat").position).toEqual(near([7, 10, 0]));
  await run("kept.base.attach(kept.hat)");
  expect(await heard()).toEqual([
    expect.stringContaining("cannot be attached to itself, or to something that it holds"),
  ]);
  await run("kept.base.despawn()");
  expect(await run("return [kept.hat.position, kept.hat.attachedTo]")).toEqual([near([7, 10, 0]), null]);

  await ada.chat("/lab kept.hat.attach(player, { offset: [0, 1.7, 0] })");
  await ada.walkTo([4, 0, 4]);
  expect(ada.position, "it does not push the player").toEqual(near([4, 0, 4]));
  expect(await run("return [kept.hat.position, kept.hat.attachedTo.name]")).toEqual([near([4, 1.7, 4]), "ada"]);
  await ada.leave();
  expect(await run("return [kept.hat.position, kept.hat.attachedTo]")).toEqual([near([4, 1.7, 4]), null]);
  expect(await heard(), "nor does the player touch it").toEqual([]);
});

test("rays and overlaps find solids, players and the ground", async () => {
  const { session, run } = await motionLab();
  const ada = await session.join("ada");
  await ada.teleport([0, 0, 3]);
  await run(
    'Entity.ensure("wall", "wall", { position: [0, 2, 6] }); Entity.spawn("ray", { position: [0, 1, 1], gravityScale: 0 }).setId("ray")',
  );
  const hit = (args: string) =>
    run(`const h = raycast(${args}); return h && [h.kind, h.player?.name ?? h.entity?.id ?? "", h.distance, h.normal]`);

  expect(await hit("[0, 1, 0], [0, 0, 5]")).toEqual(["player", "ada", expect.closeTo(2.7), near([0, 0, -1])]);
  expect(await hit("[0, 1, 0], [0, 0, 1], { ignore: Player.all() }")).toEqual([
    "entity",
    "wall",
    expect.closeTo(5.95),
    near([0, 0, -1]),
  ]);
  expect(await hit("[9, 4, 0], [0, -1, 0]")).toEqual(["map", "", expect.closeTo(4), near([0, 1, 0])]);
  expect(await hit("[9, 4, 0], [0, -1, 0], { maxDistance: 3 }")).toBeNull();

  const within = (args: string) =>
    run(`const o = overlap(${args}); return [...o.players.map((p) => p.name), ...o.entities.map((e) => e.id)]`);
  expect(await within("[0, 1, 2], { radius: 1.5 }")).toEqual(["ada", "ray"]);
  expect(await within("[0, 1, 6], { size: [1, 1, 1] }")).toEqual(["wall"]);
});
