import { expect, test } from "vitest";
import { glbOf } from "../../support/glb.ts";
import { labMod, near } from "../../support/lab.ts";
import { labelMod, linksOf } from "../../support/links.ts";
import { box, script, sessionOf, takeLogs } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../../support/world.ts";
import { fixedAt, GAME, OTHER, setCamera } from "./support.ts";

async function start(mods = [GAME, OTHER], options = {}) {
  const session = await sessionOf(mods, options);
  const ada = await session.join("ada");
  await ada.teleport([0, 0, 0]);
  const run = async (line: string) => {
    await ada.chat(line);
    return takeLogs(session).join("\n");
  };
  return { session, ada, run };
}

test("the latest camera wins, each setting has its own order, and any mod can keep a player frozen", async () => {
  const { ada, run } = await start();
  expect(ada.camera).toEqual({ mode: "first" });
  await run(`/game ${setCamera({ mode: "third", distance: 6 })}; player.spawnPoint = [5, 0, 0]`);
  await run(`/other ${setCamera({ ...fixedAt(0), fov: 40 })}; player.spawnPoint = [9, 0, 0]`);
  await run("/game player.speed = 2; player.respawn()");
  expect([ada.camera, ada.position]).toEqual([{ ...fixedAt(0), fov: 40 }, near([9, 0, 0], 1)]);
  expect(await run("/game return player.camera")).toBe('= {"mode":"third","distance":6}');
  await run("/other player.camera = null");
  expect(ada.camera).toEqual({ mode: "third", distance: 6 });

  await run("/game player.frozen = true; kept.everyTick = () => { if (player.input.forward) kept.held = true; }");
  await run("/other player.frozen = true");
  await run("/other player.frozen = false");
  await ada.hold({ forward: 1, jump: true }, 10);
  expect([ada.frozen, ada.position]).toEqual([true, near([9, 0, 0], 1)]);
  expect(await run("/game player.frozen = false; return kept.held")).toBe("= true");
  await ada.hold({ forward: 1 }, 12);
  expect([ada.frozen, ada.position[2]]).toEqual([false, expect.closeTo(2, 1)]);
});

test("a wrong call throws at the author's line, with the remedy", async () => {
  const { session, ada, run } = await start();
  for (const [code, message] of [
    ['player.camera = "third"', 'such as { mode: "third" }'],
    [setCamera({ mode: "orbit" }), '"first", "third", "fixed", "follow"'],
    [setCamera({ mode: "third", distance: 31 }), "from 1 to 30"],
    [setCamera({ mode: "third", offset: [0, 1, 0] }), "the keys are mode, distance, fov, seconds"],
    [setCamera({ mode: "first", fov: 1.2 }), "in degrees"],
    [setCamera({ mode: "fixed", position: [0, 1, 0] }), "lookAt must be [x, y, z]"],
    [setCamera({ mode: "fixed", position: [0, 1, 0], lookAt: [0, 1, 0] }), "its own position"],
    [setCamera({ mode: "follow", target: 1 }), "an entity or a player"],
    ["player.frozen = 1", "true or false"],
    ['player.play("dance")', 'it has "idle", "walk"'],
    ['player.play("wave", { speed: -1 })', "speed must be"],
  ])
    expect(await run(`/game try { ${code} } catch (error) { console.log(error.message) }`)).toContain(message);

  await run(`/other kept.everyTick = () => { kept.everyTick = null;
    for (const set of [{ camera: { mode: "third" } }, { frozen: true }, { camera: null, frozen: false }])
      try { Object.assign(player, set) } catch (error) { state.refused = (state.refused ?? 0) + 1 } }`);
  await session.step(2);
  expect([await run("/other return state.refused"), ada.camera.mode, ada.frozen]).toEqual(["= 2", "first", false]);
});

test("third person presses and aims at what the crosshair is on, within reach of the eye and not over walls", async () => {
  const { session, ada, run } = await start();
  const press = async (at) => {
    await ada.use(at);
    return takeLogs(session).join().trim();
  };
  const zap = async (at) => {
    await ada.act("zap", { at });
    return takeLogs(session).join();
  };
  await run(`/game player.camera = { mode: "third" };
    for (const [id, position] of Object.entries({ near: [0, 1.6, 2.9], far: [3.3, 2.2, 0], hidden: [0, 2, -2] }))
      Entity.spawn("button", { position }).setId(id)`);
  await run('/game Entity.spawn("wall", { position: [0, 1, -1], scale: [2, 2, 0.1] }).setId("wall")');
  expect(await press([0, 1.6, 2.8])).toBe('pressed "near"');
  expect(await press([3.3, 2.2, 0])).toBe("");
  expect(await press([0, 2, -1.9])).toBe("");
  expect(await zap([0, 1.6, 2.8])).toMatch(/^zapped near -?0.00,-?0.00,1.00$/);
  expect(await zap([0, 2, -1.9])).toContain("zapped wall");

  await run('/game Entity.spawn("wall", { position: [0, 2.4, 0] })');
  expect(await press([0, 1.6, 2.8]), "under a low ceiling").toBe('pressed "near"');
});

test("a peer is sent the entities and sounds around its camera, and gets its own view back when the target goes", async () => {
  const sounds = labMod("a:sounds", '[declares]\nsounds = ["a.wav"]', "", { "a.wav": "" });
  const { session, ada, run } = await start([GAME, OTHER, sounds]);
  const seen = () => ada.entities().map(({ id }) => id);
  await run('/game for (const x of [3, 1000, 2000]) Entity.spawn("wall", { position: [x, 0, 0] }).setId("x" + x)');
  await run(`/game ${setCamera(fixedAt(1000))}`);
  await run('/sounds for (const x of [0, 1000, 1001]) playSound("a.wav", { position: [x, 0, 0] })');
  expect([seen(), ada.sounds.length]).toEqual([["x1000"], 2]);

  const follow = '/game player.camera = { mode: "follow", target: Entity.byId("x2000") }';
  await run(follow);
  await run('/game Entity.byId("x2000").position = [3000, 0, 0]');
  expect([ada.camera, seen()]).toEqual([{ mode: "follow", target: "x2000" }, ["x2000"]]);
  await run('/game Entity.byId("x2000").visibleTo = []');
  expect([ada.camera, seen()]).toEqual([{ mode: "first" }, ["x3"]]);
  await run('/game Entity.byId("x2000").visibleTo = null');
  await run(follow);
  expect(await run('/game Entity.byId("x2000").despawn(); return [player.camera]')).toBe("= [null]");
  expect([ada.camera, seen()]).toEqual([{ mode: "first" }, ["x3"]]);

  const bob = await session.join("bob");
  await bob.teleport([1000, 0, 5]);
  await run('/other player.camera = { mode: "third" }');
  await run('/game player.camera = { mode: "follow", target: Player.all()[1] }');
  await session.step(60);
  expect([ada.camera, seen()]).toEqual([{ mode: "follow", target: bob.id }, ["x1000"]]);
  await bob.leave();
  expect([ada.camera, seen()]).toEqual([{ mode: "third" }, ["x3"]]);
});

test("levels load round a camera, and those round the body stay loaded on the host", async () => {
  const levels = ["A", "B"].map((name, at) => room(name, [at * 1000, 0], [thing("chest", "Chest", [8, 10])]));
  const manifest = box("chest", [1, 1, 1]) + worldToml('load_radius = 8\nkinds = { Chest = "chest" }');
  const hooks = "export function on_level({ name, edge }) { console.log(name, edge); }";
  const land = labMod("a:land", manifest, hooks, { "land.ldtk": worldFile(levels), "stone.png": "" });
  const session = await sessionOf(land, { map: "land" });
  const ada = await session.join("ada");
  await ada.chat(`/land ${setCamera(fixedAt(1008))}`);
  await session.stepUntil(() => ada.entity("b/chest") !== undefined && ada.levels.join() === "b", { within: 30 });
  await session.reload();
  await session.step(12);
  expect([ada.levels, takeLogs(session, "a:land")]).toEqual([["b"], ["A loaded", "B loaded"]]);
  await ada.chat("/land player.camera = null");
  await session.stepUntil(() => takeLogs(session).includes("B unloaded"), { within: 30 });
  expect(ada.levels).toEqual(["a"]);
});

test("a mod that throws the camera about pays for the snapshots, and its view travels at a bounded rate", async () => {
  const code = `export function on_tick({ tick }) {
    const x = tick % 6 < 3 ? 0 : 5000;
    for (const player of tick > 60 ? Player.all() : []) player.camera = { mode: "fixed", position: [x, 5, 0], lookAt: [x, 0, 5] };
  }`;
  const thrower = mod("b:thrower", '[declares]\nroles = ["gamemode"]', script(code));
  const { send, join, bytesOf } = await linksOf([labelMod("a:signs", 200, { until: 6 }), thrower]);
  join("ada");
  send(19);
  const before = bytesOf("a:signs");
  send(200);
  const snapshot = 200 * 150;
  expect(bytesOf("a:signs") - before).toBeLessThan(snapshot / 20);
  expect(bytesOf("b:thrower")).toBeGreaterThan(2 * snapshot);
  expect(bytesOf("b:thrower"), "of 100 returns that it asked for").toBeLessThan(12 * snapshot);
});

test("a camera that is set again unchanged, and a body that plays a loop, cost no bytes", async () => {
  const { session, ada, run } = await start();
  await run('/game player.play("wave", { loop: true }); kept.everyTick = () => { player.camera = { mode: "third" } }');
  await session.step(30);
  const before = ada.bytesReceived;
  await session.step(60);
  expect(ada.bytesReceived).toBe(before);
});

test("player.play checks the name against the mod's own body, so another mod's body cannot make it throw", async () => {
  const files = { "ghost.glb": glbOf([{ name: "sheet", box: [1, 1, 1] }]) };
  const ghosts = labMod("a:ghosts", '[[declares.archetype]]\nid = "ghost"\nscene = "ghost.glb"', "", files);
  const { session, ada, run } = await start([GAME, ghosts]);
  const tryToPlay = 'try { player.play("lie") } catch (error) { console.log(error.message) }';
  expect(await run(`/ghosts player.body = Entity.spawn("ghost"); ${tryToPlay}`)).toContain("it has none");
  expect(await run(`/game ${tryToPlay}`)).toBe("");
  expect(await run(`/game ${tryToPlay.replace("lie", "fly")}`)).toContain('the body of "ada" has no animation "fly"');
  expect(await run(`/ghosts player.body = null; ${tryToPlay}`)).toBe("");
  await run("/game player.play(null)");
  expect(ada.animation, "a mod stops only its own").toBe("lie");
  await run('/game player.play("wave"); player.play(null)');
  await session.step(1);
  expect(ada.animation).toBeNull();
});
