import { join } from "node:path";
import { expect, test } from "vitest";
import { replaySession } from "../../../host/testing/index.ts";
import { labOf } from "../../support/lab.ts";
import { childOf } from "../../support/processes.ts";
import { folderWith, workshopWith, writeFiles } from "../../support/workshop.ts";
import { effectsMod } from "./support.ts";

test("the environment and entities' effects last through a reload, a crash and a save, and replay exactly", async () => {
  const hooks = `export function init() {
    environment.set({ hour: 0, daySeconds: 24, fog: { far: 50 } });
    Entity.ensure("post", "post", { light: { range: 3 }, particles: "sparks", sound: "hum.wav" });
    Entity.ensure("lamp", "lamp", { light: null });
  }`;
  const lab = (more = "") => effectsMod("test:lab", { declares: 'roles = ["gamemode"]', hooks, more });
  const workshop = workshopWith(lab());
  const [record, save] = [join(folderWith(), "play.rec"), join(folderWith(), "world.db")];
  function expectKept({ session, director }, sky: string | null) {
    expect(director.environment).toMatchObject({ hour: expect.closeTo(session.tick / 60), fog: { far: 50 }, sky });
    expect(director.entity("post")).toMatchObject({ light: { range: 3 }, particles: "sparks", sound: "hum.wav" });
    expect(director.entity("lamp").light).toBeUndefined();
  }

  const first = await labOf([], { workshop, record, save });
  await first.run('player.environment = { sky: "#112233" }; emit("sparks", { position: [0, 0, 0] })');
  await first.session.step(60);
  process.kill(childOf(process.pid, "simulation"), "SIGKILL");
  await first.session.step(60);
  expectKept(first, "#112233");
  await first.run("return environment.get()");
  await first.session.close();
  expect((await replaySession(record, { workshop })).differences).toEqual([]);

  const second = await labOf([], { workshop, save });
  expectKept(second, null);
  await second.run('player.environment = { sky: "#445566" }');
  writeFiles(workshop, lab("[settings.added]\ndefault = 1"));
  await second.session.reload();
  await second.session.step(1);
  expectKept(second, "#445566");
});

test("an effect on another mod's entity outlasts a save, and ends when its mod is absent", async () => {
  const workshop = workshopWith(effectsMod("test:lab"), effectsMod("test:guest"));
  const save = join(folderWith(), "world.db");
  const config = { grants: [{ mod: "test:guest", change_entities_of: ["test:lab"] }] };
  const first = await labOf([], { workshop, save, config });
  await first.run('Entity.ensure("lamp", "lamp")');
  await first.run("Entity.find({ near: [0, 0, 0], within: 1 })[0].light = { range: 99 }", "guest");
  await first.session.close();
  for (const [options, range] of [
    [{ config }, 99],
    [{ mods: ["test:lab"] }, 5],
  ]) {
    const { session, director } = await labOf([], { workshop, save, ...options });
    expect(director.entity("lamp").light.range).toBe(range);
    await session.close();
  }
});
