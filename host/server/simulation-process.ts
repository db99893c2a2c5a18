import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { CHANNEL_FD, Channel } from "../runtime/channel.ts";
import { distFile } from "../runtime/package-paths.ts";
import type { Runtime } from "../runtime/resolve-runtime.ts";
import { type ActivityNote, readActivity } from "../simulation/activity-file.ts";
import type { FromSimulation, Requests, SimulationEvent, ToSimulation } from "../simulation/link.ts";

/** The simulation's process has ended while it had work. */
export class SimulationEnded extends Error {
  override readonly name = "SimulationEnded";
  /** What it was doing. */
  readonly activity: ActivityNote;

  constructor(how: string, activity: ActivityNote) {
    super(`The simulation ended: ${how}`);
    this.activity = activity;
  }
}

/** The supervisor's handle on one child process that runs a world. It answers in the order in which it was asked. */
export class SimulationProcess {
  /** Resolves once the process is gone. */
  readonly ended: Promise<SimulationEnded>;
  readonly #child: ChildProcess;
  readonly #channel: Channel<FromSimulation, ToSimulation>;
  readonly #waiting: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  #end: SimulationEnded | undefined;

  constructor(runtime: Runtime, onEvent: (event: SimulationEvent) => void) {
    const activityFd = openScratchFile();
    const args = ["--no-node-snapshot", distFile("simulation.js"), String(process.pid), runtime.isolatedVm];
    // Nothing of the host's environment gets in. The time zone and the locale would leak into isolates.
    const env = { TZ: "UTC", LC_ALL: "C.UTF-8" };
    const child = spawn(runtime.node, args, {
      env,
      stdio: ["ignore", "ignore", "pipe", "pipe", activityFd],
      windowsHide: true,
    });
    this.#child = child;
    this.#channel = new Channel(child.stdio[CHANNEL_FD] as Duplex, {
      value: (message) =>
        message.type === "answer" ? this.#waiting.shift()?.resolve(message.value) : onEvent(message),
      bytes: (output) => this.#waiting.shift()?.resolve(output),
    });
    let stderr = "";
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(0, 4000);
    });
    child.on("error", (error) => {
      stderr = error.message;
    });
    this.ended = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        this.#end = new SimulationEnded(`${signal ?? `status ${status}`}\n${stderr}`.trim(), readActivity(activityFd));
        closeSync(activityFd);
        for (const { reject } of this.#waiting.splice(0)) reject(this.#end);
        resolve(this.#end);
      });
    });
  }

  request<Name extends keyof Requests>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    return this.#ask(() => this.#channel.sendValue({ name, args } as ToSimulation));
  }

  /** Takes a step's bytes, and gives its output's. */
  step(step: Uint8Array): Promise<Uint8Array> {
    return this.#ask(() => this.#channel.sendBytes(step));
  }

  async close(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.ended;
  }

  #ask<T>(send: () => void): Promise<T> {
    if (this.#end) return Promise.reject(this.#end);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      send();
    });
  }
}

/** A file with no name, so that nothing is left behind however the host ends. */
function openScratchFile(): number {
  const folder = mkdtempSync(join(tmpdir(), "modyard-"));
  const fd = openSync(join(folder, "activity"), "w+");
  rmSync(folder, { recursive: true, force: true });
  return fd;
}
