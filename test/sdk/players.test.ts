import { expect, test } from "vitest";
import { Model } from "../support/glb.ts";
import { LOG_PRESSES, LOG_TOUCHES, labMod, labOf, near } from "../support/lab.ts";
import { box } from "../support/session.ts";

const THINGS = box("pad", [1, 4, 1], "interact = true") + box("zone", [2, 2, 2], "contact = true", "solid = false");

function animatedGlb(name: string) {
  const model = new Model();
  const mesh = model.mesh({ attributes: { POSITION: model.accessor("VEC3", [0, 0, 0, 1, 0, 0, 0, 1, 0]) } });
  const node = model.add("nodes", { mesh });
  model.add("scenes", { nodes: [node] });
  const sampler = { input: model.accessor("SCALAR", [0, 1]), output: model.accessor("VEC3", [0, 0, 0, 0, 1, 0]) };
  model.add("animations", {
    name,
    samplers: [sampler],
    channels: [{ sampler: 0, target: { node, path: "translation" } }],
  });
  return model.glb();
}

test("a mod lists, teleports, pushes and slows players, and gives them a spawn point and a body", async () => {
  const { session, director, run, heard } = await labOf([labMod("test:lab", THINGS), labMod("test:other", "")]);
  const ada = await session.join("ada");
  expect(await run("return Player.all().map((p) => [p.name, p.isAdmin, Player.byId(p.id) === p])")).toEqual([
    ["director", false, true],
    ["ada", false, true],
  ]);

  await ada.chat("/lab player.teleport([3, 0, 4], { yaw: Math.PI / 2 })");
  expect(ada.position).toEqual(near([3, 0, 4]));
  expect(await run("return Player.all()[1].aim")).toEqual({ origin: near([3, 1.6, 4]), direction: near([1, 0, 0]) });

  await ada.chat("/lab player.push([0, 10, 4])");
  await session.step(29);
  expect(ada.position[1]).toBeCloseTo(2.42, 1);
  await session.step(120);
  expect(ada.position[2]).toBeGreaterThan(7);

  expect(await run("player.push([0, 3, 0]); return player.velocity")).toEqual([0, 3, 0]);
  expect([director.grounded, await run("return player.velocity")]).toEqual([false, near([0, 3 - 20 / 60, 0])]);

  await ada.chat("/lab player.spawnPoint = [-5, 0, 0]; player.speed = 4; player.respawn()");
  await ada.chat("/other player.speed = 0.5");
  const before = session.tick;
  await ada.walkTo([5, 0, 0]);
  expect(session.tick - before, "10 m at twice the speed").toBeCloseTo(61, -0.5);

  const bodies = () =>
    director
      .entities()
      .filter(({ position }) => position[0] > 0)
      .map(({ archetype, position }) => [archetype, position]);
  await ada.chat('/lab player.body = Entity.spawn("pad")');
  expect(bodies()).toEqual([["test:lab/archetype/pad", near([5, 2, 0])]]);
  await ada.walkTo([6, 0, 0]);
  await ada.chat("/lab player.body = null");
  expect(bodies()).toEqual([["modyard:freeroam/archetype/body", near([6, 0, 0])]]);
  expect(await heard()).toEqual([]);
});

test("server.toml gives admins and settings", async () => {
  const manifest = '[settings.speed]\ndefault = 2.0\n[settings.title]\ndefault = "race"';
  const first = await labOf(labMod("test:lab", manifest));
  const config = { session: { admins: [first.director.id] }, settings: { "test:lab": { speed: 5 } } };
  const { run, heard } = await labOf(labMod("test:lab", manifest), { config });

  expect(await run("return [player.isAdmin, settings.speed, settings.title]")).toEqual([true, 5, "race"]);
  await run("settings.sped");
  expect(await heard()).toEqual([expect.stringContaining('no setting "sped"; it has "speed", "title"')]);
});

test("messages, sounds, animations and private entities reach the players that they are for", async () => {
  const manifest = `[declares]\nsounds = ["pop.wav"]\n${THINGS}[[declares.archetype]]\nid = "fan"\nscene = "fan.glb"\nsolid = false`;
  const files = { "pop.wav": "RIFF\0\0\0\0WAVE", "fan.glb": animatedGlb("spin") };
  const { session, run, heard } = await labOf(labMod("test:lab", manifest, LOG_TOUCHES + LOG_PRESSES, files));
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  await bob.teleport([500, 0, 0]);

  await ada.chat(
    '/lab say("all"); player.say("<b>you</b>"); playSound("pop.wav", { position: [0, 0, 5] }); player.playSound("pop.wav"); playSound("pop.wav")',
  );
  await ada.chat("hello");
  await ada.chat("/lap");
  expect(ada.messages).toEqual(["all", "<b>you</b>", "ada: hello", 'There is no command /lap; did you mean "/lab"?']);
  expect(bob.messages).toEqual(["all", "ada: hello"]);
  expect([ada.sounds.length, bob.sounds.length]).toEqual([3, 1]);

  await run('Entity.ensure("fan", "fan").play("spin", { loop: true })');
  await bob.teleport([0, 0, 0]);
  expect([ada, bob].map((peer) => peer.entity("fan").animation)).toEqual(["spin", "spin"]);

  await ada.chat(
    '/lab for (const [id, z] of [["zone", 0], ["pad", 2]]) Entity.ensure(id, id, { position: [0, 1, z], visibleTo: [player] })',
  );
  await bob.use([0, 1, 2]);
  await ada.use([0, 1, 2]);
  expect([ada.entity("pad")?.id, bob.entity("pad")?.id]).toEqual(["pad", undefined]);
  expect((await heard()).filter((line) => line !== "started zone ")).toEqual(["started zone ada", 'pressed "pad"']);
  await run('Entity.byId("zone").visibleTo = null');
  expect(bob.entity("zone")).toBeDefined();
  expect(await heard()).toEqual(["started zone bob"]);

  await run('playSound("pip.wav")');
  await run('Entity.byId("fan").play("spun")');
  expect(await heard()).toEqual([
    expect.stringContaining("add it to sounds under [declares]"),
    expect.stringContaining('no animation "spun"; it has "spin"'),
  ]);
});

test("each press of an action gets one release, with the aimed point", async () => {
  const manifest = `${THINGS}[[declares.action]]\nid = "zap"\nkey = "mouse-left"`;
  const hook =
    "export function on_action({ player, action, pressed, point, hit }) { console.log(player.name, action, pressed, point.map(Math.round).join(), hit?.kind) }";
  const { session, run, heard } = await labOf(labMod("test:lab", manifest, hook));
  const ada = await session.join("ada");
  await run('Entity.spawn("pad", { position: [0, 2, 10.5] })');

  await ada.act("zap", { at: [4, 0, 3] });
  expect(await heard()).toEqual(["ada zap true 4,0,3 map", "ada zap false 4,0,3 map"]);
  await ada.act("zap", { at: [0, 2, 10], pressed: true });
  await ada.act("zap", { pressed: true });
  await ada.leave();
  expect(await heard()).toEqual(["ada zap true 0,2,10 entity", "ada zap false 0,2,10 undefined"]);
});

test("HUDs and panels are shown as data, and only a button that is shown answers", async () => {
  const hook = "export function on_ui({ player, view, button }) { console.log(player.name, view, button) }";
  const { session, heard } = await labOf(labMod("test:lab", "", hook));
  const ada = await session.join("ada");
  const hud =
    '/lab player.showHud("hp", { anchor: "top", items: [{ row: [{ text: "HP" }, { bar: 2, color: "#F00" }] }] })';
  await ada.chat(hud);
  expect(ada.view("hp")).toMatchObject({
    anchor: "top",
    items: [{ row: [{ text: "HP" }, { bar: 1, color: "#ff0000" }] }],
  });
  await session.step(30);
  const before = ada.bytesReceived;
  await ada.chat(hud);
  expect(ada.bytesReceived, "the same HUD again").toBe(before);

  await ada.chat(
    '/lab player.showPanel("shop", { title: "Shop", items: [{ button: "buy", label: "Buy" }, { button: "no", label: "No", disabled: true }] })',
  );
  await ada.click("shop", "buy");
  await expect(ada.click("shop", "no")).rejects.toThrow("no enabled button");
  await ada.click("shop", null);
  await ada.chat('/lab player.hide("hp")');
  expect([ada.view("shop"), ada.view("hp")]).toEqual([undefined, undefined]);
  expect(await heard()).toEqual(["ada shop buy", "ada shop null"]);

  await ada.chat('/lab player.showHud("x", { items: [{ label: "HP" }] })');
  expect(await heard()).toEqual([expect.stringContaining("an item needs one of the keys text, image, bar, button")]);
});
