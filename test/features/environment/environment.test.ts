import { join } from "node:path";
import { expect, test } from "vitest";
import { labMod, labOf } from "../../support/lab.ts";
import { linksOf } from "../../support/links.ts";
import { GAMEMODE } from "../../support/loading.ts";
import { takeLogs } from "../../support/session.ts";
import { folderWith, workshopWith } from "../../support/workshop.ts";

const HOOKS = `import { environment } from "modyard/sdk";
  sdk.environment = environment;
  kept.everyTick = () => { while (state.hangs); };`;
const GAME = labMod("test:lab", GAMEMODE, HOOKS);
const WEATHER = labMod("test:weather", '[asks]\nenvironment = "To make fog"', HOOKS);
const GRANTED = { grants: [{ mod: "test:weather", environment: true }] };
const NOON = { hour: 12, daySeconds: 0, sky: null, fog: null, ambient: 1 };

test("the hour passes with the ticks and costs no bytes, and a late joiner and every mod have the same", async () => {
  const { session, director, run } = await labOf([GAME, WEATHER]);
  expect(director.environment).toEqual(NOON);
  const set = 'environment.set({ hour: 23, daySeconds: 24, sky: "#F80" }); return environment.get()';
  expect(await run(set)).toEqual({ ...NOON, hour: 23, daySeconds: 24, sky: "#ff8800" });
  await session.step(30);
  const before = director.bytesReceived;
  await session.step(90);
  expect(director.bytesReceived).toBe(before);
  expect(director.environment.hour).toBeCloseTo(1);

  const bob = await session.join("bob");
  expect(await run("return environment.get()", "weather")).toEqual(bob.environment);
  await run("environment.set({ daySeconds: 0 })");
  const { hour } = bob.environment;
  expect(hour).toBeCloseTo(1.05);
  await run(`kept.everyTick = () => environment.set({ hour: ${hour}, sky: "#f80" })`);
  await session.step(30);
  const stopped = director.bytesReceived;
  await session.step(30);
  expect([director.bytesReceived, director.environment.hour]).toEqual([stopped, hour]);
});

test("for each key the latest wins, a player's own outranks the world's, and all goes with its mod", async () => {
  const { session, director, run } = await labOf([GAME, WEATHER], { config: GRANTED });
  let bob = await session.join("bob");
  await run("environment.set({ fog: { far: 90 }, ambient: 2 })");
  await run('environment.set({ fog: { far: 20 }, sky: "#888888" })', "weather");
  await run("environment.set({ hour: 9, daySeconds: 1e9 })");
  const world = { hour: expect.closeTo(9), daySeconds: 1e9, sky: "#888888", fog: { far: 20 }, ambient: 2 };
  expect(bob.environment).toEqual(world);

  const own = { hour: 0, daySeconds: 0, ambient: "#102030" };
  const assign = 'const bob = Player.all()[1]; bob.environment = { hour: 24, ambient: "#102030" }';
  expect(await run(`${assign}; return [bob.environment, player.environment]`, "weather")).toEqual([own, null]);
  expect([director.environment, bob.environment]).toEqual([world, { ...world, ...own }]);
  await run("Player.all()[1].environment = { ambient: 3 }", "weather");
  expect(bob.environment).toEqual({ ...world, ambient: 3 });
  await bob.leave();
  bob = await session.join("bob");
  expect(bob.environment).toEqual(world);

  await run(assign, "weather");
  await run("state.hangs = true", "weather");
  await session.stepUntil(() => takeLogs(session).some((line) => line.includes("test:weather is disabled")));
  await session.step(1);
  expect(bob.environment).toEqual({ ...world, sky: null, fog: { far: 90 } });
  await run("environment.set({ fog: null })");
  expect(bob.environment.fog).toBeNull();
  await run("environment.set(null)");
  expect(bob.environment).toEqual(NOON);
});

test("a wrong value, or a mod without the grant, throws at the author's line", async () => {
  const { session, director, run } = await labOf([GAME, WEATHER]);
  const errorOf = (code: string, mod = "lab") => run(`try { ${code} } catch (error) { return error.message }`, mod);
  for (const [change, message] of [
    ["{ hour: 25 }", "hour must be a finite number from 0 to 24, not 25"],
    ["{ daySeconds: 0.1 }", "daySeconds, unless it is 0, must be"],
    ['{ sky: "blue" }', "a colour must be hex"],
    ["{ fog: 30 }", "fog must be an object such as { far: … }"],
    ["{ fog: { near: 9, far: 5 } }", "the fog's near must be a finite number from 0 to 5"],
    ["{ ambient: NaN }", "ambient, unless it is a colour, must be"],
    ["{ time: 3 }", "the keys are hour, daySeconds, sky, fog, ambient"],
  ])
    expect(await errorOf(`environment.set(${change})`)).toContain(message);
  for (const code of ["environment.set({ hour: 0 })", "player.environment = { hour: 0 }"])
    expect(await errorOf(code, "weather")).toContain("modyard grant test:weather");
  await session.step(1);
  expect(director.environment).toEqual(NOON);
});

test("a save keeps what a mod has set while that mod is absent or lacks its grant", async () => {
  const [workshop, save] = [workshopWith(GAME, WEATHER), join(folderWith(), "world.db")];
  async function skyWith(options, code = "") {
    const { session, director, run } = await labOf([], { workshop, save, ...options });
    if (code) await run(code, "weather");
    const { sky } = director.environment;
    await session.close();
    return sky;
  }
  expect(await skyWith({ config: GRANTED }, 'environment.set({ sky: "#112233" })')).toBe("#112233");
  expect(await skyWith({ mods: ["test:lab"] })).toBeNull();
  expect(await skyWith({})).toBeNull();
  expect(await skyWith({ config: GRANTED })).toBe("#112233");
});

test("a peer that resumes is told the environment as it is by then, also if nothing has changed", async () => {
  const hooks = `export function on_join({ player }) { player.environment = { ambient: 2 }; }
    kept.everyTick = ({ tick }) => tick < 12 && environment.set({ fog: { far: tick + 1 } });`;
  const { send, join } = await linksOf([labMod("test:lab", GAMEMODE, HOOKS + hooks)]);
  const ada = join("ada");
  send();
  for (let pause = 0; pause < 2; pause++) {
    ada.input("pause");
    send(5);
    ada.notices.length = 0;
    ada.input("resume");
    send();
    expect(ada.notices.filter(({ type }) => type === "environment")).toMatchObject([{ fog: { far: 12 }, ambient: 2 }]);
  }
});
