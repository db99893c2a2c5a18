import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { joinSession } from "../../host/node-peer/index.ts";
import { distFile } from "../../host/runtime/package-paths.ts";
import { SaveFile } from "../../host/saves/save-file.ts";
import { runHost } from "../support/running-command.ts";
import { box, script } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const BANK = mod(
  "a:bank",
  box("vault", [1, 1, 1]),
  script(`
    export function init() { storage.set("ada", 5); state.note = "\\u009b31m"; Entity.spawn("vault"); }
    export function on_chat() { storage.set("ada", 0); console.log("wiped"); }`),
);

/** It does not block, so that this process's peers go on. */
function saveCommand(cwd: string, ...args: string[]) {
  return new Promise<{ status: number; output: string }>((resolve) => {
    execFile(process.execPath, [distFile("cli.js"), "save", ...args], { cwd }, (error, stdout, stderr) =>
      resolve({ status: Number(error?.code ?? 0), output: stdout + stderr }),
    );
  });
}

test("a hosted save is backed up, inspected and rolled back, from another terminal and the console, and after a kill", async () => {
  // The socket's path is longer than a system allows.
  const cwd = join(folderWith(), "long ".repeat(25).trim());
  mkdirSync(cwd);
  const save = (...args: string[]) => saveCommand(cwd, ...args, "--save", "world.db");
  const inspect = async (file = "world.db") =>
    JSON.parse((await saveCommand(cwd, "inspect", "--json", "--save", file)).output);
  const purse = async (file?: string) => (await inspect(file)).mods[0].storage.ada;
  const start = () => runHost(["host", "--workshop", workshopWith(BANK), "--save", "world.db"], { cwd });
  const host = start();
  const [url] = await host.answer("", /http:\S+/);
  const peer = await joinSession(url);
  peer.chat("hello");
  await host.answer("", /wiped/);

  expect(await inspect()).toEqual({
    tick: expect.any(Number),
    mods: [
      { id: "a:bank", version: "1.0.0", entities: 1, state: { note: "\u009b31m" }, storage: { ada: 0 } },
      expect.objectContaining({ id: "modyard:freeroam" }),
      { id: "modyard:greybox", version: null, entities: 0, state: {}, storage: {} },
    ],
    snapshots: [{ tick: 0, time: expect.stringMatching(/^\d{4}-.*Z$/) }],
    tally: [],
  });
  const { output } = await save("inspect");
  expect(output).toMatch(/a:bank 1\.0\.0: 1 entity, 1 stored key.*tick 0 \(\d+s ago\)/s);
  expect(output).not.toContain("\u009b");
  expect(await save("backup", "copy.db")).toEqual({ status: 0, output: `Backed up to ${join(cwd, "copy.db")}\n` });
  expect(await save("backup", "copy.db")).toEqual({ status: 1, output: expect.stringContaining("exists already") });
  expect(await save("rollback", "10m")).toEqual({
    status: 1,
    output: expect.stringMatching(/as old as 10m.*are tick 0 /),
  });
  const [, undo] = /Rolled a:bank back to tick 0 .*To undo that: (.*)/.exec(
    (await save("rollback", "0", "--only", "a:bank")).output,
  );
  expect(undo).toBe("modyard save rollback undo --save world.db");
  expect([await purse(), await purse("copy.db")]).toEqual([5, 0]);

  await host.answer("rollback undo", /Rolled a:bank back to tick [1-9].*before a rollback/);
  await host.answer("rollback", /The snapshots are tick 0 /);
  await host.answer("rollback 1m 2m", /Give one time/);
  await host.answer("backup", /Backed up to .*world\.db\.1\.bak/);
  await host.answer("backup no/where.db", /there is no folder/);
  peer.chat("still here");
  await host.answer("", /wiped/);
  await peer.leave();

  host.child.kill("SIGKILL");
  await host.exited;
  expect((await save("rollback", "0")).status).toBe(0);
  expect(await purse()).toBe(5);
  const next = start();
  await next.answer("", /to play/);
  expect((await save("backup", "last.db")).status).toBe(0);
  await next.answer("quit", /^/);
  await next.exited;
  expect(readdirSync(cwd).sort()).toEqual(["copy.db", "last.db", "world.db", "world.db.1.bak"]);
});

test.runIf(process.platform === "linux")(
  "the host's socket is its user's alone, and nonsense on it harms nothing",
  async () => {
    const workshop = workshopWith(BANK);
    const host = runHost(["host", "--workshop", workshop]);
    await host.answer("", /to play/);
    const folder = join(workshop, ".world.db.host");
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    for (const line of ["nonsense", "null", '{"name":"close","args":[]}', '{"name":"rollback","args":[null]}']) {
      const socket = connect(join(folder, "socket"));
      socket.write(`${line}\n`);
      expect(await text(socket)).toContain("error");
    }
    expect((await saveCommand(workshop, "inspect", "--workshop", workshop)).output).toContain("a:bank");
  },
);

test("wrong files and times are refused with the remedy, and change nothing", async () => {
  const cwd = folderWith({ "notes.txt": "precious" });
  const refusal = (status: number, pattern: RegExp) => ({ status, output: expect.stringMatching(pattern) });
  expect(await saveCommand(cwd, "inspect", "--save", "none.db")).toEqual(refusal(1, /There is no save .*none\.db/));
  expect(await saveCommand(cwd, "rollback", "1m", "--save", "notes.txt")).toEqual(refusal(1, /not a Modyard save/));
  expect(await saveCommand(cwd, "rollback", "soon", "--save", "notes.txt")).toEqual(refusal(2, /such as 90s, 10m/));
  expect(await saveCommand(cwd, "inspect", "k.db")).toEqual(refusal(2, /modyard save inspect --save k\.db/));
  expect([existsSync(join(cwd, "none.db")), readFileSync(join(cwd, "notes.txt"), "utf8")]).toEqual([false, "precious"]);

  const held = new SaveFile(join(cwd, "held.db"), false);
  onTestFinished(() => held.close());
  held.write([], "a test");
  expect(await saveCommand(cwd, "inspect", "--save", "held.db")).toEqual(refusal(1, /no host answers for it/));
});
