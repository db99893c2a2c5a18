import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { modyardIn } from "../support/command.ts";
import { needsEveryLayer } from "../support/confinement.ts";
import { isRunning } from "../support/processes.ts";
import { folderWith, mod, writeFiles } from "../support/workshop.ts";

needsEveryLayer();
afterEach(() => void vi.unstubAllEnvs());

/** A home in which eve:m, with this test file, has been packed and installed. Temporary files go into `temporary`. */
function install(tests: string, name = "home") {
  const [home, temporary] = [join(folderWith(), name), folderWith()];
  const script = 'export function on_player_join() { console.log("joined"); }';
  writeFiles(
    join(home, "source"),
    mod("eve:m", "", script, { "m.test.ts": `import { expect, test } from "vitest";\n${tests}` }),
  );
  const modyard = modyardIn(home);
  const { file } = JSON.parse(modyard("pack", "eve:m", "--workshop", "source", "--json").stdout);
  expect(modyard("install", file).status).toBe(0);
  vi.stubEnv("TMPDIR", temporary);
  return { home, temporary, modyard };
}

test("an installed mod's tests play a session, and reach nothing else; the user's own reach it all", async () => {
  const outside = folderWith({ secret: "swordfish" });
  const listener = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  vi.stubEnv("MODYARD_PASSWORD", "swordfish");
  const { home, temporary, modyard } = install(
    `import { once } from "node:events";
    import fs from "node:fs";
    import { Socket } from "node:net";
    import { tmpdir } from "node:os";
    import { startSession } from "modyard/testing";
    test("plays", async () => {
      const folder = fs.mkdtempSync(tmpdir() + "/m-");
      fs.copyFileSync(import.meta.filename, folder + "/copy");
      const session = await startSession({ save: folder + "/world.db" });
      await (await session.join("ada")).walkTo([1, 0, 1]);
      await session.reload();
      expect((await fetch(session.url)).status).toBe(200);
    });
    test("reads", () => void fs.readFileSync("${outside}/secret"));
    test("writes", () => fs.writeFileSync(import.meta.dirname + "/made", ""));
    test("connects", () => once(new Socket().connect(${listener.address().port}, "127.0.0.1").unref(), "connect"));
    test("finds a password", () => expect(process.env.MODYARD_PASSWORD).toBe("swordfish"));`,
    "a #1 home",
  );
  function passing() {
    const { stdout, stderr, status } = modyard("test", "eve:m", "--json");
    const names = JSON.parse(stdout).tests.flatMap(({ name, status }) => (status === "passed" ? [name] : []));
    return { names, stderr, status };
  }

  const told = expect.stringMatching(/^eve:m was installed from an archive\. Confinement: Landlock \d+ and seccomp/);
  expect(passing()).toEqual({ names: ["plays"], stderr: told, status: 1 });
  expect(readdirSync(temporary)).toEqual([]);
  expect(existsSync(join(home, "workshop/eve/m/made"))).toBe(false);
  expect(modyard("test", "eve:m", "--", "-t", "plays").status).toBe(0);
  expect(modyard("test", "eve:m", "--", "--reporter=absent")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Failed to load custom Reporter"),
  });

  rmSync(join(home, "workshop/eve/m/.modyard-receipt.json"));
  expect(passing()).toMatchObject({ names: ["plays", "reads", "writes", "connects", "finds a password"], status: 0 });
}, 120_000);

test("Ctrl-C ends an installed mod's tests while they hang, and nothing of them is left", async () => {
  const { home, temporary } = install(`import { writeSync } from "node:fs";
    test("hangs", () => {
      writeSync(1, "worker " + process.pid + "\\n");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50_000);
    });`);
  const command = spawn(process.execPath, [distFile("cli.js"), "test", "eve:m"], { cwd: home });
  onTestFinished(() => void command.kill("SIGKILL"));
  let output = "";
  command.stdout.on("data", (chunk) => (output += chunk));
  const worker = Number(await vi.waitUntil(() => /worker (\d+)\n/.exec(output)?.[1], { timeout: 30_000 }));
  expect(isRunning(worker)).toBe(true);
  command.kill("SIGINT");
  expect(await once(command, "close")).toEqual([130, null]);
  await expect.poll(() => isRunning(worker), { timeout: 10_000 }).toBe(false);
  expect(readdirSync(temporary)).toEqual([]);
});
