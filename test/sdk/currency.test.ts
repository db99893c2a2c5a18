import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";
import { sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

/** A copy of a bundled game, to run among inline mods. */
function bundled(name: string) {
  const folder = join("workshop/games", name);
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const wanted = paths.filter((path) => /^[\w/\\-]+\.(toml|ts|glb|wav)$/.test(path));
  return Object.fromEntries(wanted.map((path) => [join("games", name, path), readFileSync(join(folder, path))]));
}

const LOG_REPLIES = "export function on_reply({ value }) { console.log(value) }";

test("only the gamemode and the host's merchants move coins, and only by sound orders", async () => {
  const { director, run, heard } = await labOf(
    [
      bundled("coins"),
      labMod("test:lab", '[declares]\nroles = ["gamemode"]', LOG_REPLIES),
      labMod("test:shop", "", LOG_REPLIES),
      labMod("test:stranger", "", LOG_REPLIES),
    ],
    { config: { settings: { "games:coins": { merchants: "ada:inn test:shop" } } } },
  );
  for (const [from, name, order, verdict, balance] of [
    ["lab", "charge", "amount: 30", "done", 70],
    ["shop", "pay", "amount: 5", "done", 75],
    ["stranger", "charge", "amount: 1", "forbidden", 75],
    ["stranger", "pay", "amount: 1", "forbidden", 75],
    ["lab", "charge", "amount: 76", "too-poor", 75],
    ["lab", "charge", "amount: -5", "malformed", 75],
    ["lab", "pay", "amount: 0.5", "malformed", 75],
    ["lab", "charge", 'amount: 1, player: "away"', "absent-player", 75],
  ] as const) {
    await run(`mods.request("games:coins", "${name}", { player: player.id, ${order} })`, from);
    expect([await heard(), director.viewText("purse")], `${from} ${name} ${order}`).toEqual([
      [verdict],
      `${balance} coins`,
    ]);
  }
  expect(await run('return [mods.gamemode, mods.read("games:coins")[player.id]]', "stranger")).toEqual([
    "test:lab",
    75,
  ]);
});

test("when the bank does not answer, the tower shop builds nothing and frees the plot", async () => {
  const silentBank = mod(
    "games:coins",
    "",
    'import { mods } from "modyard/sdk"; export function on_join({ player }) { mods.publish({ [player.id]: 100 }); }',
  );
  const session = await sessionOf([bundled("towers"), silentBank]);
  const ada = await session.join("ada");
  await ada.teleport([-3, 0, 7]);
  for (const attempts of [1, 2]) {
    await ada.use([-3, 0.3, 9]);
    await ada.click("plot/0", "archer/1");
    await session.stepUntil(() => ada.messages.length === attempts, { within: 2 });
  }
  expect(ada.messages).toEqual(Array(2).fill("The bank is closed, so nothing was built."));
  expect(ada.entity("tower/plot/0")).toBeUndefined();
  await expect(session.stepUntil(() => ada.messages.length === 3, { within: 5, every: 2 })).rejects.toThrow(
    /After 5 ticks, .*messages.length === 3 is still false/,
  );
});
