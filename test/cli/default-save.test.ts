import { accessSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { defaultSave } from "../../host/saves/default-save.ts";
import { modyardIn } from "../support/command.ts";
import { runHost } from "../support/running-command.ts";
import { script } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, accessSync: vi.fn(fs.accessSync) };
});

const counter = mod(
  "a:count",
  "",
  script(
    'export function on_start() { console.log("visit", (state.visits = (state.visits ?? 0) + 1), Math.random()); }',
  ),
);

/** Hosts until it is up, and gives all that was printed by then. */
async function visit(workshop: string, ...flags: string[]) {
  const { answer, exited, child } = runHost(["host", "--workshop", workshop, ...flags]);
  const [output] = await answer("", /^.*(to play|error: .*\n)/s);
  if (output.endsWith("to play")) child.stdin.write("quit\n");
  return { output, status: (await exited)[0] };
}
const outputOf = async (...args: Parameters<typeof visit>) => (await visit(...args)).output;

test("host keeps the world in its workshop, and says where; --no-save and --ticks leave it alone", async () => {
  const workshop = workshopWith(counter);
  expect(await outputOf(workshop, "--no-save")).toMatch(/visit 1.*Nothing is kept/s);
  expect(modyardIn(workshop)("host", "--workshop", ".", "--ticks", "1").status).toBe(0);
  expect(readdirSync(workshop)).toEqual(["a"]);
  expect(await outputOf(workshop)).toContain(`The world is kept in ${join(workshop, "world.db")}.`);
  expect(await outputOf(workshop, "--no-save")).toContain("visit 1");
  expect(await outputOf(workshop)).toContain("visit 2");
});

test("a second host on one workshop is refused with its choices, and the first goes on", async () => {
  const workshop = workshopWith(counter);
  const first = runHost(["host", "--workshop", workshop]);
  await first.answer("", /to play/);
  expect(await visit(workshop)).toEqual({ status: 1, output: expect.stringMatching(/in use.*--save.*--no-save/) });
  await first.answer("save", /Saved/);
});

test("--seed is refused for a world that began with another, and --fresh begins anew after a backup", async () => {
  const workshop = workshopWith(counter);
  const draw = (output: string) => /visit \d+ (\S+)/.exec(output)[1];
  await visit(workshop, "--seed", "5");
  expect(await outputOf(workshop, "--seed", "5")).toContain("visit 2");
  expect(await visit(workshop, "--seed", "6")).toEqual({ status: 1, output: expect.stringMatching(/seed 5.*--fresh/) });
  const fresh = await outputOf(workshop, "--seed", "6", "--fresh");
  expect(fresh).toMatch(/visit 1.*world.db.1.bak/s);
  expect(draw(fresh)).toBe(draw(await outputOf(workshop, "--seed", "6", "--no-save")));
  const named = await outputOf(workshop, "--seed", "6", "--save", join(workshop, "world.db.1.bak"));
  expect(named).toMatch(/began with the seed 5.*goes on as it is/);
  expect(named).toContain("visit 3");
});

test.each([
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["without its header", (bytes) => bytes.fill(0, 0, 100)],
  ["empty", (bytes) => bytes.subarray(0, 0)],
])("--fresh moves a save that is %s to a backup, and begins anew", async (_, damage) => {
  const workshop = workshopWith(counter);
  const file = join(workshop, "world.db");
  await visit(workshop);
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);
  expect(await visit(workshop)).toEqual({ status: 1, output: expect.stringContaining("add --fresh") });
  expect(await outputOf(workshop, "--fresh")).toContain(`moved to ${file}.1.bak`);
  expect(readFileSync(`${file}.1.bak`).equals(damaged)).toBe(true);
  expect(await outputOf(workshop)).toContain("visit 2");
});

test("--fresh leaves the save of a newer Modyard where it is", async () => {
  const workshop = workshopWith(counter);
  const file = join(workshop, "world.db");
  await visit(workshop);
  writeFileSync(file, readFileSync(file).fill(9, 63, 64));
  expect(await visit(workshop, "--fresh")).toEqual({ status: 1, output: expect.stringContaining("newer Modyard") });
  expect(readdirSync(workshop)).toEqual(["a", "world.db"]);
});

test.each(["--save x.db --no-save", "--no-save --save x.db"])("host refuses %s", (line) => {
  const { status, stderr } = modyardIn(workshopWith(counter))("host", "--workshop", ".", ...line.split(" "));
  expect([status, stderr]).toEqual([2, expect.stringContaining("leave one out")]);
});

test.each(["host --no-save", "host --ticks 1", "dev"])("%s has no save, and so refuses --fresh", (line) => {
  const { status, stderr } = modyardIn(workshopWith(counter))(...line.split(" "), "--workshop", ".", "--fresh");
  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining("--fresh begins a save anew, and this session has none"),
  ]);
});

test("the world of a new map in an old save gets the seed that is given", async () => {
  const map = { "a/count/maps/isle.json": '{"legend":{"g":"grass"},"cells":["g"]}' };
  const workshop = workshopWith(counter, map);
  await visit(workshop, "--seed", "5");
  const isle = ["--map", "isle", "--seed", "6"];
  const [line] = /visit 1 \S+/.exec(await outputOf(workshop, ...isle, "--no-save"));
  expect(await outputOf(workshop, ...isle)).toContain(line);
});

test("the bundled workshop's save is in the user's data folder", async () => {
  const home = folderWith();
  const { answer, exited, child } = runHost(["host", "--mods", "tutorial:balloons"], {
    cwd: folderWith(),
    env: { ...process.env, MODYARD_HOME: home },
  });
  await answer("", /to play/);
  child.stdin.write("quit\n");
  await exited;
  expect(readdirSync(join(home, "saves"))).toEqual(["bundled.db"]);
});

test("each read-only workshop has a save in the user's data folder, which stays its own once it can be written", () => {
  const [home, workshop, other] = [folderWith(), workshopWith(), workshopWith()];
  vi.stubEnv("MODYARD_HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  // No permission keeps root from writing, and the tests may run as root.
  vi.mocked(accessSync).mockImplementation(() => {
    throw Object.assign(new Error("read-only"), { code: "EROFS" });
  });
  const elsewhere = defaultSave(workshop);
  expect(dirname(elsewhere)).toBe(join(home, "saves"));
  expect(defaultSave(other)).not.toBe(elsewhere);
  writeFileSync(elsewhere, "");
  vi.mocked(accessSync).mockReset();
  expect([defaultSave(workshop), defaultSave(other)]).toEqual([elsewhere, join(other, "world.db")]);
});
