import { Vector3 } from "three";
import { expect, test } from "vitest";
import { Sources } from "../../../host/features/effects/page/sources.ts";
import { USUAL_LIGHT } from "../../../sdk/effect-settings.ts";
import { labOf } from "../../support/lab.ts";
import { linksOf } from "../../support/links.ts";
import { archetype, loadMods } from "../../support/loading.ts";
import { takeLogs } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";
import { effectsMod } from "./support.ts";

const LAMP = { ...USUAL_LIGHT, color: "#ffcc88", range: 5 };
const effectsOf = ({ light, particles, sound }) => ({ light, particles, sound });

test("an entity's light, particles and sound reach a late joiner, and setting them again costs no bytes", async () => {
  const { session, director, run } = await labOf(effectsMod("test:lab"));
  expect(await run('return Entity.ensure("lamp", "lamp").light')).toEqual(LAMP);
  await run('Entity.ensure("post", "post", { light: { angle: 60 }, particles: "sparks", sound: "./hum.wav" })');
  const all = { light: { ...USUAL_LIGHT, kind: "spot" }, particles: "sparks", sound: "hum.wav" };
  const bob = await session.join("bob");
  expect([bob.entity("lamp").light, effectsOf(bob.entity("post"))]).toEqual([LAMP, all]);
  expect(await run('const { light, particles, sound } = $("post"); return { light, particles, sound }')).toEqual(all);

  await run('kept.everyTick = () => Object.assign($("post"), { light: $("post").light, sound: "hum.wav" })');
  await session.step(30);
  const before = director.bytesReceived;
  await session.step(30);
  expect(director.bytesReceived).toBe(before);

  await run('kept.everyTick = null; Object.assign($("post"), { light: null, particles: null, sound: null })');
  expect(await run('$("lamp").light = null; return [$("lamp").light]')).toEqual([null]);
  expect([effectsOf(bob.entity("post")), effectsOf(bob.entity("lamp"))]).toEqual([{}, {}]);
  const quiet = { name: "hum.wav", volume: 0.5 };
  expect(await run(`$("post").sound = ${JSON.stringify(quiet)}; return $("post").sound`)).toEqual(quiet);
});

test("a burst goes only to those in view of it, and a flood of them holds up none of the mod's messages", async () => {
  const { session, director, run } = await labOf(effectsMod("test:lab"));
  const bob = await session.join("bob");
  await bob.teleport([5000, 0, 0]);
  await run('emit("sparks", { position: [1, 2, 3], color: "#f00" })');
  expect([director.bursts, bob.bursts]).toEqual([[{ id: "sparks", position: [1, 2, 3], color: "#ff0000" }], []]);
  await session.step(2);
  await run('for (let i = 0; i < 1000; i++) emit("sparks", { position: [0, 0, 0] }); say("done")');
  expect([director.bursts.length, director.messages.at(-1)]).toEqual([121, "done"]);
  expect(takeLogs(session, "test:lab")).toEqual([expect.stringContaining("more than 60 bursts")]);
});

test("a burst and a sound reach a camera that is set or given back in the same call", async () => {
  const { director, run } = await labOf(effectsMod("test:lab"));
  const bang = (x: number) =>
    `const position = [${x}, 0, 0]; emit("sparks", { position }); playSound("hum.wav", { position })`;
  await run(`player.camera = { mode: "fixed", position: [900, 5, 0], lookAt: [900, 0, 5] }; ${bang(900)}`);
  await run(
    `player.camera = { mode: "follow", target: Entity.spawn("post", { position: [-900, 0, 0] }) }; ${bang(-900)}`,
  );
  await run(`player.camera = null; ${bang(0)}`);
  expect([director.bursts.map(({ position }) => position[0]), director.sounds.length]).toEqual([[900, -900, 0], 3]);
});

test("a burst that has waited over a second for the link is dropped", async () => {
  const hooks = `kept.everyTick = ({ tick }) => emit("sparks", { position: [0, 0, 0], count: tick });`;
  const { world, send, join } = await linksOf([effectsMod("test:lab", { hooks })]);
  const ada = join("ada");
  send(2);
  ada.input("budget", { bytes: 0 });
  send(100);
  ada.notices.length = 0;
  ada.input("budget", { bytes: 100_000 });
  send();
  const ages = ada.notices.filter(({ type }) => type === "burst").map(({ count }) => world.tick - count);
  expect(Math.max(...ages)).toBeGreaterThan(50);
  expect(Math.max(...ages)).toBeLessThanOrEqual(60);
});

test("a wrong effect throws at the author's line, and one on another mod's entity goes with its own mod", async () => {
  const config = { grants: [{ mod: "test:guest", change_entities_of: ["test:lab"] }] };
  const { session, director, run } = await labOf([effectsMod("test:lab"), effectsMod("test:guest")], { config });
  await run('Entity.ensure("lamp", "lamp", { particles: "sparks" })');
  await run('Entity.ensure("own", "post", { position: [9, 0, 0] })', "guest");
  for (const [code, message] of [
    ['$("lamp").light = { kind: "area" }', 'must be one of "point", "spot", not "area"'],
    ['$("lamp").light = { range: -1 }', "range must be a finite number from 0.1 to 200"],
    ['$("lamp").light = { direction: [0, 0, 0] }', "direction cannot be [0, 0, 0]"],
    ['$("lamp").light.range = 3', "as in entity.light = { ...entity.light, range: value }"],
    ['$("lamp").light = true', "a light must be an object such as { color: … }"],
    ['$("lamp").particles = "spark"', 'add [[declares.particles]] with that id to mod.toml; it has "sparks"'],
    ['$("lamp").sound = "no.wav"', 'this mod does not declare "no.wav"'],
    ['$("lamp").sound = { name: "hum.wav", volume: 2 }', "volume must be a finite number from 0 to 1"],
    ['emit("sparks", {})', "position must be [x, y, z]"],
    ['emit("sparks", { position: [0, 0, 0], count: 1e6 })', "count must be a whole number from 1 to 500"],
    ['Entity.find({ near: [9, 0, 0], within: 1 })[0].sound = "hum.wav"', "belongs to another mod"],
  ])
    expect(await run(`try { ${code} } catch (error) { return error.message }`)).toContain(message);

  await run(
    'Object.assign(Entity.find({ near: [0, 0, 0], within: 1 })[0], { light: null, sound: "hum.wav" })',
    "guest",
  );
  expect(effectsOf(director.entity("lamp"))).toEqual({ particles: "sparks", sound: "hum.wav" });
  await run("state.hangs = true", "guest");
  await session.stepUntil(() => takeLogs(session).some((line) => line.includes("test:guest is disabled")));
  await session.step(1);
  expect(effectsOf(director.entity("lamp"))).toEqual({ light: LAMP, particles: "sparks" });
});

test("a patch or an extension changes some keys of a light and keeps the others", async () => {
  const { content, codes } = await loadMods([
    mod("a:base", archetype("lamp", 'light = { color = "#fc8", range = 5 }') + archetype("post")),
    mod(
      "b:more",
      `[needs]\n"a:base" = "*"
      [[patches.archetype]]\ntarget = "a:base/archetype/lamp"\nlight = { intensity = 3 }
      [[declares.archetype]]\nid = "beam"\nextends = "a:base/archetype/lamp"\nlight = { angle = 60 }
      ${archetype("bare", "light = {}")}`,
    ),
  ]);
  const lightOf = (id: string) => content.archetypes.find(({ name }) => name.endsWith(`/${id}`)).light;
  expect(codes).toEqual([]);
  expect(["lamp", "beam", "bare", "post"].map(lightOf)).toEqual([
    { mod: "b:more", value: { ...LAMP, intensity: 3 } },
    { mod: "b:more", value: { ...LAMP, intensity: 3, kind: "spot" } },
    { mod: "b:more", value: USUAL_LIGHT },
    undefined,
  ]);
});

test("every fault of a light or of particles is reported at its place", async () => {
  const particles = '[[declares.particles]]\nid = "a"\ncount = 9999\nsize = []\ncolor = ["red"]\ndirection = [0, 0, 0]';
  const { places } = await loadMods([mod("a:bad", `${archetype("lamp", "light = { distance = 3 }")}${particles}`)]);
  expect(places.map((place) => place.replace("a/bad/mod.toml:", ""))).toEqual([
    ...["unknown-key 6:11", "bad-value 9:9", "bad-value 10:8", "bad-color 11:10", "bad-value 12:13"],
  ]);
});

test("each mod gets an equal share of a pool, its nearest first, and what it leaves goes to the others", () => {
  const sources = new Sources<null>();
  const add = (mod: string, x: number) => sources.set(x, [{ key: `${mod}${x}`, mod, pose: [x, 0, 0], value: null }]);
  for (let x = 30; x > 0; x--) add("many", x);
  for (const x of [40, 41, 42, 43]) add("some", x);
  for (const x of [50, 70]) add("one", x);
  const picked = sources.pick(new Vector3(), 6, () => 60).map(({ key }) => key);
  expect(picked).toEqual(["many1", "some40", "one50", "many2", "some41", "many3"]);
});
