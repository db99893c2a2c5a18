import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";

/** The ids of `parent`'s children that run this program of dist/. Linux only. */
export function childrenOf(parent: number, program: "saves" | "simulation") {
  return childrenNamed(parent, `/${program}.js`);
}

/** Those whose command line has this text in it. */
export function childrenNamed(parent: number, text: string) {
  const children = readdirSync(`/proc/${parent}/task`).flatMap((task) =>
    readProc(`${parent}/task/${task}/children`).split(" ").filter(Boolean),
  );
  return children.filter((pid) => readProc(`${pid}/cmdline`).includes(text)).map(Number);
}

export function childOf(parent: number, program: "saves" | "simulation") {
  const found = childrenOf(parent, program);
  if (found.length !== 1) throw new Error(`process ${parent} has ${found.length} children that run ${program}.js`);
  return found[0];
}

export function isRunning(pid: number) {
  return /\) [^ZX]/.test(readProc(`${pid}/stat`));
}

/** `modyard host` in a process group of its own, which is killed when the test ends. */
export function hostCommand(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [distFile("cli.js"), "host", ...args], {
    detached: true,
    env: { ...process.env, ...env },
  });
  const pid = child.pid as number;
  const host = {
    pid,
    output: "",
    status: once(child, "close").then(([status]) => status),
    signalAll(signal: NodeJS.Signals) {
      if (child.exitCode === null && child.signalCode === null) process.kill(-pid, signal);
    },
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => {
      host.output += text;
    });
  onTestFinished(() => host.signalAll("SIGKILL"));
  return host;
}

function readProc(path: string) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}
