import type { ChildProcess } from "node:child_process";
import { closeSync, mkdtempSync, openSync } from "node:fs";
import { tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { PhysicsBuild } from "../../content/config.ts";
import { CHANNEL_FD, CHANNEL_STDIO, Channel } from "../../runtime/channel.ts";
import { spawnConfined } from "../../runtime/confine/spawn-confined.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { removePath } from "../../runtime/remove-path.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import { readActivity, readVitals } from "../../simulation/activity-file.ts";
import type { FromSimulation, Requests, SimulationEvent, Start, ToSimulation } from "../../simulation/link.ts";
import { simulationLaunch } from "./simulation-launch.ts";
import { CHECK_MS, type Incident, Watchdog } from "./watchdog.ts";

/** The share of the machine's memory that a simulation may use. Beyond it, the system might kill the supervisor. */
const MEMORY_SHARE = 0.75;

/** The simulation's process has ended while it had work. */
export class SimulationEnded extends Error {
  override readonly name = "SimulationEnded";
  readonly incident: Incident;

  constructor(incident: Incident) {
    super(`${incident.mod ?? "Something"} ${incident.what}`);
    this.incident = incident;
  }
}

/** The supervisor's handle on one child process that runs a world. */
export class SimulationProcess {
  /** Resolves once the process is gone. */
  readonly ended: Promise<SimulationEnded>;
  readonly #child: ChildProcess;
  readonly #channel: Channel<FromSimulation, ToSimulation>;
  readonly #waiting: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  readonly #watchdog = new Watchdog(
    (Math.min(totalmem(), process.constrainedMemory() || Infinity) * MEMORY_SHARE) / 2 ** 20,
  );
  readonly #activityFd = openScratchFile();
  #end: SimulationEnded | undefined;

  /** `onPossibleHang` is called repeatedly while some work looks like a hang. */
  constructor(
    runtime: Runtime,
    physics: PhysicsBuild,
    onEvent: (event: SimulationEvent) => void,
    onUnease?: () => void,
  ) {
    const activityFd = this.#activityFd;
    const program = distFile(physics === "simd" ? "simd-simulation.js" : "simulation.js");
    const args = [program, String(process.pid), runtime.isolatedVm];
    const child = spawnConfined(simulationLaunch(runtime), args, ["ignore", "pipe", CHANNEL_STDIO, activityFd]);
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
    let incident: Incident | null = null;
    const checks = setInterval(() => {
      if (incident || this.#waiting.length === 0) return;
      incident = this.#watchdog.check(readActivity(activityFd), readVitals(activityFd));
      if (incident) child.kill("SIGKILL");
      else if (this.#watchdog.isUneasy) onUnease?.();
    }, CHECK_MS).unref();
    this.ended = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        clearInterval(checks);
        incident ??= this.#watchdog.explain(readActivity(activityFd), signal ?? `status ${status}`, stderr);
        this.#end = new SimulationEnded(incident);
        closeSync(activityFd);
        for (const { reject } of this.#waiting.splice(0)) reject(this.#end);
        resolve(this.#end);
      });
    });
  }

  /** Resolves with the world's tick. */
  start(start: Start): Promise<number> {
    this.watch(start);
    return this.request("start", start);
  }

  /** Tells the watchdog which mods run from now on. */
  watch({ content, rules }: Pick<Start, "content" | "rules">): void {
    const { limits, modLimits } = rules;
    const mods = content.mods.map(({ id }) => ({ id, heapMb: (modLimits[id] ?? limits).heapMb }));
    if (!this.#end) this.#watchdog.watch(mods, readVitals(this.#activityFd));
  }

  request<Name extends keyof Requests>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    return this.#ask(() => this.#channel.sendValue({ name, args } as ToSimulation));
  }

  /** Takes an encoded step, and resolves with its encoded output. */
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

/** Opens a file and unlinks it, so that nothing is left behind however the host ends. */
function openScratchFile(): number {
  const folder = mkdtempSync(join(tmpdir(), "modyard-"));
  const fd = openSync(join(folder, "activity"), "w+");
  removePath(folder);
  return fd;
}
