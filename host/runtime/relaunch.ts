import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { CHANNEL_STDIO } from "./channel.ts";
import { distFile } from "./package-paths.ts";
import { runScript } from "./run-script.ts";

const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/**
 * Runs `script` on `node` in this process's place, with its arguments, stdio, signals and exit status.
 * If `node` is this process's own, no other is started.
 */
export async function relaunch(node: string, script: string): Promise<void> {
  if (node === process.execPath) {
    process.argv[1] = script;
    return runScript(script);
  }

  // The fourth stream carries nothing: it closes when this process ends, however it ends. See relaunched.ts.
  const child = spawn(node, [distFile("relaunched.js"), script, ...process.argv.slice(2)], {
    stdio: ["inherit", "inherit", "inherit", CHANNEL_STDIO],
  });
  // A Windows console signals the child itself, and `kill` there would end it with no chance to clean up.
  const forward = (signal: NodeJS.Signals) => process.platform === "win32" || child.kill(signal);
  for (const signal of FORWARDED) process.on(signal, forward);
  const [code, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
  for (const signal of FORWARDED) process.off(signal, forward);

  child.stdio[3]?.destroy();
  process.exitCode = signal ? 128 + constants.signals[signal] : code;
  if (FORWARDED.some((forwarded) => forwarded === signal)) process.kill(process.pid, signal ?? undefined);
}
