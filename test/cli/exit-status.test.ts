import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { modyardIn } from "../support/command.ts";
import { mod, workshopWith } from "../support/workshop.ts";

test("list exits with 1 for a broken mod that would be enabled", () => {
  const modyard = modyardIn(workshopWith(mod("a:good"), mod("a:bad", "", "export function (")));
  expect(modyard("list", "--workshop", ".")).toMatchObject({ status: 1, stdout: expect.stringContaining("broken") });
  expect(modyard("list", "--workshop", ".", "--json").status).toBe(1);
  expect(modyard("list", "--workshop", ".", "--mods", "a:good").status).toBe(0);
});

test("host --ticks exits with 1 when a mod that was named, or one that it needs, is disabled", () => {
  const stuck = mod("a:stuck", "", "export function on_tick() { for (;;); }");
  const modyard = modyardIn(workshopWith(stuck, mod("a:user", '[needs]\n"a:stuck" = "*"')));
  const run = (...flags: string[]) => modyard("host", "--workshop", ".", "--ticks", "9", ...flags);
  expect(run("--mods", "a:stuck")).toMatchObject({ status: 1, stdout: expect.stringContaining("a:stuck: disabled") });
  expect(run("--mods", "a:user", "--json").status).toBe(1);
  expect(run()).toMatchObject({ status: 0, stdout: expect.stringContaining("a:stuck: disabled") });
});

test("an error at run time names a file that can be opened from the working folder, and at least the hook's line", () => {
  const thrower = mod(
    "a:rash",
    "",
    '\nexport function init() { throw "oops"; }\nexport const on_tick = () => { for (;;); };',
  );
  const cwd = workshopWith(
    Object.fromEntries(Object.entries(thrower).map(([path, text]) => [`my mods/${path}`, text])),
  );
  const { stderr } = modyardIn(cwd)("host", "--workshop", "my mods", "--ticks", "1");
  expect(stderr).toContain('threw "oops" (at my mods/a/rash/server.ts:2:17, in init)');
  expect(stderr).toContain("in on_tick (at my mods/a/rash/server.ts:3:14)");
});

test("a command whose output is no longer read ends as usual", async () => {
  const workshop = workshopWith(mod("t:talk", "", 'export function on_tick() { console.log("hello"); }'));
  const child = spawn(process.execPath, ["bin/modyard.js", "host", "--ticks", "120", "--workshop", workshop]);
  child.stdout.destroy();
  const [errors, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  expect([errors, status]).toEqual(["", 0]);
});
