import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { fakeInstall } from "./fake-install.ts";

/** Starts `cli` through the launcher, on another Node than the launcher's. */
function launch(cli: string, args: string[] = []) {
  return fakeInstall({ cli, oldNode: true }).start(args, { MODYARD_NODE: process.execPath });
}

async function launchAndWait(cli: string) {
  const launched = launch(`${cli}; setTimeout(() => console.log("outlived"), 30_000); console.log("up")`);
  await once(launched.child.stdout, "data");
  return launched;
}

describe.skipIf(process.platform === "win32")("a command that runs on another Node", () => {
  test("gets the arguments and stdin, and gives its output and exit status", async () => {
    const { child, ended } = launch(
      "console.error(JSON.stringify([process.ppid, ...process.argv.slice(2)])); process.stdin.pipe(process.stdout); process.exitCode = 2",
      ["a b", "--c", "$d"],
    );
    child.stdin.end("typed");
    expect(await ended).toMatchObject({ status: 2, stdout: "typed", stderr: `[${child.pid},"a b","--c","$d"]\n` });
  });

  test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)("can handle a %s sent to the launcher", async (signal) => {
    const { child, ended } = await launchAndWait(`process.on("${signal}", () => process.exit(7))`);
    child.kill(signal);
    expect(await ended).toMatchObject({ status: 7 });
  });

  test("takes the launcher with it when a signal ends it", async () => {
    const { child, ended } = await launchAndWait("");
    child.kill("SIGTERM");
    expect(await ended).toMatchObject({ signal: "SIGTERM" });
  });

  test("is asked to stop when the launcher is killed, and is killed if it will not", async () => {
    const { child, ended } = await launchAndWait('process.on("SIGTERM", () => console.log("asked"))');
    child.kill("SIGKILL");
    expect(await ended).toMatchObject({ stdout: "up\nasked\n" });
  });
});
