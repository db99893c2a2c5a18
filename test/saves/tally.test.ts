import { join } from "node:path";
import { expect, test } from "vitest";
import { ENGINE_RECORDS } from "../../host/checkpoints/saved-forms.ts";
import { worldIn } from "../../host/checkpoints/switch-map.ts";
import { MAX_NAMED_ENTRIES } from "../../host/sandbox/tally.ts";
import { operateOn } from "../../host/server/saves/open-save.ts";
import { labMod, labOf } from "../support/lab.ts";
import { box } from "../support/session.ts";
import { folderWith } from "../support/workshop.ts";

const PURSE = '[[declares.component]]\nid = "purse"\nfields = { coins = 0 }\nwrite = "dependents"\n';

async function bankAndThief() {
  const save = join(folderWith(), "world.db");
  const mods = [labMod("a:bank", box("safe", [1, 1, 1]) + PURSE), labMod("b:lab", '[needs]\n"a:bank" = "*"')];
  const lab = await labOf(mods, { save, config: { grants: [{ mod: "b:lab", change_entities_of: ["a:bank"] }] } });
  return {
    ...lab,
    saved: async () => ENGINE_RECORDS.world.parse(worldIn((await operateOn(save, "inspect")).records)).tally,
    shown: async () => (await lab.session.command("inspect")).split("\n").map((line) => line.split(", last")[0].trim()),
  };
}

test("the tally has what committed calls did to other mods, latest first, through a reload and a rollback", async () => {
  const { session, run, saved, shown } = await bankAndThief();
  await run('Entity.spawn("safe").despawn(); Entity.spawn("safe"); player.set("purse", { coins: 1 })', "bank");
  await run('player.set("a:bank/component/purse", { coins: 0 }); for (;;);');
  await session.step(120);
  expect([await saved(), await shown()]).toEqual([undefined, ["No mod has done anything to another."]]);

  await run('Entity.find("a:bank/archetype/safe")[0].despawn(); mods.request("no:body", "hello")');
  await run('signals.send("x\\n\\u009b31m")');
  await session.reload();
  await run('signals.send("x\\n\\u009b31m")');
  await run('signals.send("pay", null, { to: "a:bank" })');
  const lines = [
    "What mods have done to other mods:",
    'b:lab sent a:bank the signal "pay" 1 time',
    'b:lab sent all mods the signal "x\\n\\u009b31m" 2 times',
    "b:lab despawned 1 of a:bank's entities",
  ];
  expect(await shown()).toEqual(lines);
  expect(await session.command("rollback 0 --only b:lab")).toMatch(
    /despawned 1 .*rollback 0 --only a:bank\n.*--only MOD\nb:lab is still enabled.*type: disable b:lab$/,
  );
  await session.command("rollback 0");
  expect(await shown()).toEqual(lines);
});

test("a mod cannot grow its tally without end, nor push an entry out of it", async () => {
  const { run, saved, shown } = await bankAndThief();
  await run('player.set("a:bank/component/purse", { coins: 0 })');
  for (const round of [1, 2, 3]) await run(`for (let i = 0; i < 20; i++) mods.request("a:bank", "${round} " + i)`);
  expect(await saved()).toHaveLength(MAX_NAMED_ENTRIES + 1);
  expect(await shown()).toEqual(
    expect.arrayContaining(["b:lab wrote a:bank's purse 1 time", "b:lab sent a:bank other requests 29 times"]),
  );
});
