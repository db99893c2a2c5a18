import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Session } from "../../host/server/session.ts";
import { script } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const counter = mod(
  "a:counter",
  "",
  script(`
    export function on_start({ reason }) { console.log(reason, state.ticks ?? 0); }
    export function on_tick() { state.ticks = (state.ticks ?? 0) + 1; }
    export function on_join({ player }) { console.log("join", player.name); }
    export function on_leave({ player }) { console.log("leave", player.name); }`),
);

test("a session restarts from its store with its peers", async () => {
  const logs: string[] = [];
  const options = {
    workshop: workshopWith(counter),
    save: join(folderWith(), "world.db"),
    onLog: ({ message }) => logs.push(message),
  };
  const session = await Session.open(options);
  onTestFinished(() => session.close());
  session.join("id", "ada", () => {});
  await session.step(70, true);
  await session.reload(session.loaded, { force: true });
  await session.step(5, true);
  await session.close();

  const next = await Session.open(options);
  onTestFinished(() => next.close());
  await next.step(1, true);
  expect(next.tick).toBe(76);
  expect(logs).toEqual(["new 0", "join ada", "reload 70", "restore 75", "leave ada"]);
});
