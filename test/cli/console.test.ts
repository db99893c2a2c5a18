import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { distFile } from "../../host/runtime/package-paths.ts";
import { sparkline } from "../../host/server/console/print-profile.ts";
import { runHost } from "../support/running-command.ts";
import { box, script } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const spinner = (word: string) =>
  mod(
    "a:spin",
    box("b", [1, 1, 1]),
    script(`
      export function init() { console.log("init ${word}"); for (let i = 0; i < 3; i++) Entity.spawn("b", { position: [i * 2, 1, 5] }); }
      export function on_tick() { for (const entity of Entity.find({ archetype: "b" })) entity.yaw += 0.1; }`),
  );

const run = (...args: string[]) => runHost(args);

test("the console lists, kicks, bans, reloads, resets, saves and quits", async () => {
  const workshop = workshopWith(spinner("one"));
  const { answer, exited } = run("host", "--workshop", workshop, "--profile", "--save", join(folderWith(), "world.db"));
  const [url] = await answer("", /http:\S+\/(?= to play)/);
  const enter = () => NodePeer.join(url, { name: "Ada King", token: "a token of ada's own" });
  await answer("help", /kick WHO.*quit/s);
  await answer("playrs", /did you mean "players"/);
  await answer("spawners", /No enabled mod has a spawner/);
  const ada = await enter();
  await answer("players", new RegExp(`${ada.playerId} +Ada King`));
  await answer('kick "ada king" too loud', /Kicked Ada King/);
  expect((await ada.closed).message).toContain("too loud");
  await enter();
  await answer("ban Ada King", /Banned Ada King/);
  await expect(enter()).rejects.toThrow(/ban/i);
  await answer("unban ada king", /Unbanned/);
  await (await enter()).leave();

  writeFiles(workshop, { "a/spin/server.ts": "export function (" });
  await answer("reload", /script-error.*old version goes on/s);
  await answer("mods", /a:spin 1.0.0: running/);
  writeFiles(workshop, spinner("two"));
  await answer("reload", /Reloaded a:spin/);
  await answer("reset a:spn", /did you mean "a:spin"/);
  await answer("reset a:spin", /init two.*Reset a:spin/s);
  await answer("save", /Saved to/);
  await answer("quit", /a:spin .* 3 [▁-█]+/);
  expect(await exited).toEqual([0, null]);
});

test("a name that could mean two players is refused with their ids, and one that means one is taken whole", async () => {
  const { answer } = run("host", "--workshop", workshopWith(), "--no-save");
  const [url] = await answer("", /http:\S+\/(?= to play)/);
  const [ada, lovelace] = [
    await NodePeer.join(url, { name: "Ada" }),
    await NodePeer.join(url, { name: "Ada Lovelace" }),
  ];
  for (const line of ["kick Ada Lovelace spamming", "ban ada lovelace"])
    await answer(
      line,
      new RegExp(`nothing was done.*${ada.playerId} \\(Ada\\), ${lovelace.playerId} \\(Ada Lovelace\\)`),
    );
  await answer("ban Ada is rude", /Banned Ada \w+ \(is rude\)/);
  await answer("kick Ada Lovelace spamming", /Kicked Ada Lovelace\./);
  expect((await lovelace.closed).message).toMatch(/session: spamming$/);

  const namesake = await NodePeer.join(url, { name: "ada" });
  await answer("ban ada", /Banned ada/);
  await answer("unban ada", new RegExp(`Give an id: ${ada.playerId}, ${namesake.playerId}`));
});

test("the name of a player who has left is not taken for another's name and a reason", async () => {
  const { answer } = run("host", "--workshop", workshopWith(), "--no-save");
  const [url] = await answer("", /http:\S+\/(?= to play)/);
  const ada = await NodePeer.join(url, { name: "Ada" });
  const lovelace = await NodePeer.join(url, { name: "Ada Lovelace" });
  const bob = await NodePeer.join(url, { name: "Bob Stone" });
  await lovelace.leave();
  await bob.leave();
  await answer("", /Ada Lovelace left.*Bob Stone left/s);
  const choices = `${ada.playerId} \\(Ada\\), ${lovelace.playerId} \\(Ada Lovelace, who has left\\)`;
  await answer("ban Ada Lovelace", new RegExp(`nothing was done.*${choices}`));
  await answer("kick bob stone", /Bob Stone has left already/);
  await answer("ban bob stone rude", new RegExp(`Banned Bob Stone ${bob.playerId} \\(rude\\)`));
  await answer('ban "Ada Lovelace"', new RegExp(`Banned Ada Lovelace ${lovelace.playerId}`));
  await answer("kick Ada", /Kicked Ada\./);
  const namesake = await NodePeer.join(url, { name: "Ada" });
  await answer("ban Ada", new RegExp(`nothing was done.*${namesake.playerId}.*${ada.playerId}`));
});

test("a command refuses an argument that it has no use for", async () => {
  const cwd = workshopWith();
  const { answer } = runHost(["host", "--workshop", "."], { cwd });
  await answer("", /to play/);
  await answer("save backup.db", /Nothing was done: save takes nothing after it\. Usage: save \(write the world/);
  await answer("quit smoking", /Nothing was done: quit takes/);
  await answer("players", /Nobody is here/);
  expect(existsSync(join(cwd, "backup.db"))).toBe(false);
});

test("a host that was started with no flag profiles, disables and enables a mod", async () => {
  const { answer } = run("host", "--workshop", workshopWith(spinner("one")), "--mods", "a:spin", "--no-save");
  const [url] = await answer("", /http:\S+\/(?= to play)/);
  const ada = await NodePeer.join(url, { name: "Ada" });
  await answer("profile", /a:spin .* 3 [▁-█]+/);
  await answer("disable a:spin", /Disabled a:spin.*add "a:spin" to exclude.*leave it out of --mods/s);
  await answer("enable a:spin", /Enabled a:spin/);
  await answer("players", new RegExp(`${ada.playerId} +Ada`));
});

test("equal errors are counted in the log and by mods, until the mod is edited", async () => {
  const thrower = (limit) =>
    mod(
      "a:rash",
      "",
      `let count = 0;\nexport function on_tick() { if (++count <= ${limit}) throw new Error("no"); else if (count === 31) console.log("done"); }`,
    );
  const cwd = workshopWith(thrower(30));
  const { answer } = runHost(["host", "--workshop", ".", "--no-save"], { cwd });
  await answer("", /done/);
  await answer("mods", /a:rash 1.0.0: running, with 30 errors, the last: Error: no \(at a\/rash\/server.ts:2/);
  writeFiles(cwd, thrower(0));
  await answer("reload", /Reloaded/);
  await answer("mods", /a:rash 1.0.0: running\n/);
  await answer("quit", /Error: no .* \(and 29 more times\)/);
});

test("a reload says which mods came and which went", async () => {
  const workshop = workshopWith(spinner("one"), mod("b:old"));
  const { answer } = run("host", "--workshop", workshop, "--no-save");
  await answer("", /to play/);
  rmSync(join(workshop, "b/old"), { recursive: true });
  writeFiles(workshop, { ...mod("b:new"), ...spinner("two") });
  await answer("reload", /Reloaded a:spin\. Added b:new\. Removed b:old in/);
});

test("dev reports a wrong type at its line, runs the script all the same, and says when it is mended", async () => {
  const typed = (value: string) =>
    mod(
      "a:typed",
      "",
      `export function on_start() {\n  const count: number = ${value};\n  console.log("count", count);\n}`,
    );
  const cwd = folderWith();
  writeFiles(join(cwd, "workshop"), { ...typed('"one"'), ...mod("b:other", "", "export const tiny: string = 1;") });
  const { answer } = runHost(["dev"], { cwd });
  await answer("", /count one.*workshop\/a\/typed\/server.ts:2:.*workshop\/b\/other\/server.ts:1:.*run all the same/s);
  writeFiles(join(cwd, "workshop"), typed("true"));
  await answer("", /count true.*'boolean'.*run all the same/s);
  writeFiles(join(cwd, "workshop"), { ...typed("3"), ...mod("b:other", "", "export {};") });
  await answer("", /count 3.*types are right again/s);
});

test("dev goes on when its input is closed, waits for a broken server.toml, and points to the reset key", async () => {
  const workshop = workshopWith(spinner("one"), { "server.toml": "[session" });
  const { child, answer, exited } = run("dev", "--workshop", workshop);
  child.stdin.end();
  await answer("", /server.toml.*starts as soon as this is mended/s);
  writeFiles(workshop, { "server.toml": "[session]" });
  await answer("", /^Confinement: .*to play/ms);
  writeFiles(workshop, spinner("two"));
  await answer("", /Reloaded a:spin in \d+ ms.*init of a:spin.*F8/s);
  child.kill("SIGINT");
  expect(await exited).toEqual([0, null]);
});

test("--profile gives a course for each mod with --ticks and --json", async () => {
  const args = ["host", "--workshop", workshopWith(spinner("one")), "--ticks", "125", "--profile", "--json"];
  const { profile } = JSON.parse((await promisify(execFile)(process.execPath, [distFile("cli.js"), ...args])).stdout);
  const { cpuMs, heapBytes, entities } = profile.mods.find(({ id }) => id === "a:spin");
  expect(profile.ticks.at(-1)).toBe(125);
  expect(entities).toEqual(profile.ticks.map(() => 3));
  expect(Math.min(...heapBytes)).toBeGreaterThan(100_000);
  expect(Math.max(...cpuMs)).toBeGreaterThan(0);
});

test("a sparkline runs from zero to the peak, and keeps a spike that shares its column", () => {
  expect(sparkline([0, 1, 7], 10)).toBe("▁▂█");
  expect(sparkline([0, 0, 9, 0, 0, 0], 3)).toBe("▁█▁");
  expect(sparkline([0, 0], 5)).toBe("▁▁");
});
