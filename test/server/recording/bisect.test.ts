import { join } from "node:path";
import { expect, test } from "vitest";
import { bisect } from "../../../host/server/recording/bisect.ts";
import { sectionOf } from "../../docs/follow-guide.ts";
import { modyardIn } from "../../support/command.ts";
import { script } from "../../support/session.ts";
import { mod, writeFiles } from "../../support/workshop.ts";
import { recordOnce } from "./support.ts";

const NEEDS_BANK = '[needs]\n"ada:bank" = "*"\n';
const PURSE = '"ada:bank/component/purse"';
const action = (id: string, key: string) => `[[declares.action]]\nid = "${id}"\nkey = "${key}"\n`;
const COMMAND = '[[declares.command]]\nid = "go"\n';

const { home, workshop, file } = recordOnce(
  [
    // Its action comes first, so leaving it out renumbers the others. It also hides the command of zed:late.
    mod("abe:first", action("wave", "q") + COMMAND, 'export function on_chat() { console.log("someone went") }'),
    mod(
      "ada:bank",
      '[[declares.component]]\nid = "purse"\nfields = { coins = 0 }\nwrite = "dependents"\n[settings.fee]\ndefault = 1',
      script('export function on_tick({ tick }) { if (tick === 5) console.log("the fee is " + settings.fee) }'),
    ),
    mod(
      "bob:jobs",
      NEEDS_BANK + action("work", "f"),
      `export function on_action({ player }) { player.set(${PURSE}, { coins: 5 }) }`,
    ),
    mod("cy:crash", "", "export function on_tick({ tick }) { if (tick === 200) new Array(2 ** 32 - 1).indexOf(1) }"),
    mod(
      "eve:hats",
      NEEDS_BANK,
      script(
        `export function on_tick({ tick }) { if (tick === 300) for (const p of Player.all()) p.remove(${PURSE}) }`,
      ),
    ),
    mod(
      "zed:late",
      `${NEEDS_BANK}${COMMAND}[patches.settings."ada:bank"]\nfee = 9`,
      'export function on_chat({ command }) { if (command) console.log("someone went") }',
    ),
  ],
  {},
  async (session) => {
    const players = [await session.join("ada"), await session.join("bob")];
    for (const player of players) await player.act("work");
    await players[0].chat("/go");
    await session.step(60);
    await session.reload();
    await session.step(260);
  },
);
const search = (pattern: string) => bisect(file, { workshop, pattern, updates: [] });

test("the manual's watcher finds the mod that emptied the purses, across a reload and another mod's crash", () => {
  const section = sectionOf("docs/replay.md", "Find the guilty mod");
  for (const [, code, path] of section.matchAll(/^```\w+\n((?:#|\/\/) (\S+)\n.*?)^```$/gms))
    writeFiles(home, { [path]: code });
  const run = modyardIn(home);
  const { status, stdout, stderr } = run("bisect", file, "--with", "me/watch", "--error", "purses were emptied");
  expect(stdout, stderr).toBe(/```text\n(.*?)```/s.exec(section)[1]);
  expect(stderr).toMatch(
    /^Replay 1, with all mods: the line comes at tick 30.*^Replay 2, with ada:bank: no such line/ms,
  );
  expect(status).toBe(0);
}, 120_000);

test("a mod that only patches a setting is found, with what it needs", () => {
  const { stdout } = modyardIn(home)("bisect", file, "--error", "fee is [2-9]$", "--until", "10", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ mods: ["ada:bank", "zed:late"], causes: ["zed:late"], line: { tick: 5 } });
});

test("a command does not reach a second mod of that name when the first is left out", async () => {
  const updates = [join(workshop, "zed/late")];
  const { causes } = await bisect(file, { workshop, pattern: "someone went", updates, until: 20 });
  expect(causes).toEqual(["abe:first"]);
});

test("a mod that --with replaces is named as a possible cause", () => {
  const args = ["--with", "workshop/abe/first", "--error", "someone went", "--until", "20"];
  expect(modyardIn(home)("bisect", file, ...args).stdout).toMatch(
    /A possible cause: abe:first\..*disable abe:first\n {2}rollback 0 --only abe:first\n$/s,
  );
});

test("a pattern that matches nothing is refused with the remedy, even if it is no regular expression", async () => {
  await expect(search("(nothing")).rejects.toThrow(/No line .* matches "\(nothing".*--with/);
});
