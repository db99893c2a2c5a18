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
