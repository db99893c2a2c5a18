import { join } from "node:path";
import { expect, test } from "vitest";
import { playerIdOf } from "../../host/server/peers/hello.ts";
import { sectionOf } from "../docs/follow-guide.ts";
import { script, sessionOf } from "../support/session.ts";
import { folderWith, mod } from "../support/workshop.ts";

const TOKEN = "the token of an admin";
const NEEDS_BANK = '[needs]\n"ada:bank" = "*"\n';
const PURSE = '"ada:bank/component/purse"';
const BANK = mod(
  "ada:bank",
  '[[declares.component]]\nid = "purse"\nfields = { coins = 0 }\nwrite = "dependents"',
  script(`
    export function on_signal({ name, data, reply }) {
      if (name === "charge") Player.byId(data).set("purse", { coins: 0 });
      reply(Player.all().map((player) => player.get("purse")?.coins ?? 0));
    }`),
);
const JOBS = mod("bob:jobs", NEEDS_BANK, `export function on_join({ player }) { player.set(${PURSE}, { coins: 21 }) }`);
const hats = (wipe: string) =>
  mod(
    "eve:hats",
    NEEDS_BANK,
    script(`
      export function init() { timers.after("wipe", 80) }
      export function on_timer() { for (const player of Player.all()) ${wipe} }`),
  );

test.each([
  ["a write", `player.set(${PURSE}, { coins: 0 })`, "wrote ada:bank's purse", 21],
  ["a removal", `player.remove(${PURSE})`, "removed ada:bank's purse", 21],
  ["a request", 'mods.request("ada:bank", "charge", player.id)', 'sent ada:bank the request "charge"', 0],
])("the guide finds, stops and undoes a mod that empties purses with %s", async (_, wipe, deed, afterOne) => {
  const guide = sectionOf("docs/snapshots.md", "Recover from a harmful mod").replaceAll("wrote ada:bank's purse", deed);
  const [inspect, disable, rollback] = [...guide.matchAll(/^> (.*)/gm)].map(([, line]) => line);
  const config = { session: { admins: [playerIdOf(TOKEN)] } };
  const session = await sessionOf([BANK, JOBS, hats(wipe)], { save: join(folderWith(), "world.db"), config });
  const players = [await session.join("ann", { token: TOKEN }), await session.join("ben"), await session.join("cy")];
  const purses = () => session.request("ada:bank", "purses");
  await session.step(110 * 60 + 10 - session.tick);
  expect(await purses()).toEqual([0, 0, 0]);

  const [, culprit] = (await session.command(inspect)).split("\n");
  expect(culprit).toBe(`  eve:hats ${deed} 3 times, last 30s ago; the snapshot before that is 3600`);
  expect(guide).toContain(culprit);
  await players[0].chat(`/${inspect}`);
  expect(players[0].messages.join("\n")).toContain(culprit.trim());
  await session.command(disable);
  const report = await session.command(rollback);
  expect(guide).toContain(report);
  expect(await purses()).toEqual([afterOne, afterOne, afterOne]);
  await session.command(/back too: (.*)/.exec(report)[1]);
  await session.step(3600);
  expect(await purses()).toEqual([21, 21, 21]);

  for (const _ of ["ada:bank", "eve:hats"]) await session.command("rollback undo");
  expect(await purses()).toEqual([0, 0, 0]);
  await expect(session.command("rollback undo")).rejects.toThrow("there is no rollback to undo");
  expect(players.map(({ refusal }) => refusal)).toEqual([null, null, null]);
});
