import { readdirSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { distFile } from "../../../host/runtime/package-paths.ts";
import { rehearse } from "../../../host/server/recording/rehearse.ts";
import { modyardIn } from "../../support/command.ts";
import { runProgram } from "../../support/running-command.ts";
import { box, script } from "../../support/session.ts";
import { type Files, folderWith, mod, writeFiles } from "../../support/workshop.ts";
import { recordOnce } from "./support.ts";

const action = (id: string, key: string) => `[[declares.action]]\nid = "${id}"\nkey = "${key}"\n`;
const kites = (more = "", manifest = "", wind = 1) =>
  mod(
    "ada:kites",
    `${manifest}${action("fly", "f")}${box("kite", [1, 1, 1])}[settings.wind]\ndefault = ${wind}\n[settings.height]\ndefault = ${wind}`,
    script(`${more}
    export function on_action({ action, pressed }) { if (pressed) console.log(action, settings.wind, settings.height) }
    export function on_join() { throw new Error("an old bug, " + Entity.find({}).length) }`),
  );

const { home, workshop, file } = recordOnce(
  [
    kites(),
    mod("bob:bell", action("ring", "g"), "export function on_action(e) { if (e.pressed) console.log(e.action) }"),
  ],
  { config: { settings: { "ada:kites": { height: 7 } } } },
  async (session) => {
    const ada = await session.join("ada");
    await ada.act("fly");
    await ada.act("ring");
    await session.step(90);
  },
);
const rehearsalOf = (...updates: Files[]) =>
  rehearse(file, { workshop, updates: updates.map((each) => folderWith(each)) });
const zipOf = (files: Files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, data]) => [path, Buffer.from(data)])));

test("a sound update passes with the old bug in it, gets its inputs and the host's settings, and shows its cost", async () => {
  const spawns =
    '\n\nexport function init() { for (let i = 0; i < 3; i++) Entity.spawn("kite", { position: [9, 0, i] }) }';
  const { passed, errors, logs, mods } = await rehearsalOf(
    kites(spawns, action("land", "l"), 2),
    mod("abe:new", action("hop", "h"), 'export function on_action() { console.log("not for me") }'),
  );
  expect({ passed, errors }).toEqual({ passed: true, errors: [] });
  expect(logs.map(({ message }) => message)).toEqual([expect.stringContaining("an old bug, 3"), "fly 2 7", "ring"]);
  expect(mods).toContainEqual({ id: "abe:new", before: null, after: expect.objectContaining({ version: "1.0.0" }) });
  expect(mods.find(({ id }) => id === "ada:kites")).toMatchObject({ before: { entities: 0 }, after: { entities: 3 } });
});

test("a folder that adds a mod, and replaces none, gets a hint at --as", () => {
  writeFiles(home, mod("downloads:kites", ""));
  const { stdout } = modyardIn(home)("replay", file, "--with", "downloads/kites", "--until", "5");
  expect(stdout).toMatch(/added to the session\.\n.*--as author:mod/);
});

test("a zip that brings an error and an overrun exits with 1, and the workshop is untouched", () => {
  const bugs = `export function on_tick({ tick }) { if (tick === 20) for (;;); if (tick > 80) throw new Error("torn at " + tick) }`;
  writeFiles(home, { "kites.zip": zipOf(kites(bugs)) });
  const before = readdirSync(workshop, { recursive: true });
  const { status, stdout } = modyardIn(home)("replay", file, "--with", "kites.zip");
  expect(stdout).toMatch(/^ada:kites +[\d.]+ ms -> [\d.]+ ms/m);
  expect(stdout).toMatch(/1 new error:\n {2}tick 81: .*torn at 81 \(at kites.zip\/ada\/kites\/server.ts:1.* times\)/);
  expect(stdout).toMatch(/1 new overrun:\n {2}tick 20: \[ada:kites\] it ran for more than/);
  expect(status).toBe(1);
  expect(readdirSync(workshop, { recursive: true })).toEqual(before);
});

test.runIf(process.platform !== "win32")("Ctrl-C leaves no unpacked zip behind", async () => {
  const [folder, TMPDIR] = [folderWith({ "kites.zip": zipOf(kites()) }), folderWith()];
  const args = [distFile("cli.js"), "replay", file, "--workshop", workshop, "--with", join(folder, "kites.zip")];
  const { child, exited } = runProgram(args, { env: { ...process.env, TMPDIR } });
  const unpacked = () => readdirSync(TMPDIR).filter((name) => name.startsWith("modyard-update-"));
  await expect.poll(unpacked, { timeout: 30_000, interval: 5 }).toHaveLength(1);
  child.kill("SIGINT");
  expect(await exited).toEqual([null, "SIGINT"]);
  expect(unpacked()).toEqual([]);
});

test("an update that hangs the simulation fails", async () => {
  const hang = "export function on_tick({ tick }) { if (tick === 30) new Array(2 ** 32 - 1).indexOf(1) }";
  expect(await rehearsalOf(kites(hang))).toMatchObject({
    passed: false,
    overruns: [{ mod: "ada:kites", message: expect.stringContaining("hung the simulation") }],
  });
});

test("an update that cannot be used is refused, at its place in the zip", async () => {
  const folder = folderWith({
    "escapes.zip": zipOf({ ...kites(), "../outside.txt": "text" }),
    "broken.zip": zipOf(kites("export function {")),
    "No Id/mod.toml": "",
    "empty/notes.txt": "",
  });
  const refusal = (name: string) => expect(rehearse(file, { workshop, updates: [join(folder, name)] })).rejects;
  await refusal("escapes.zip").toThrow("would be written outside the mod");
  await refusal("broken.zip").toThrow("broken.zip/ada/kites/server.ts:1");
  await refusal("No Id").toThrow("--as author:");
  await refusal("empty").toThrow("there is no mod.toml here");
  await refusal("absent.zip").toThrow("absent.zip");
});
