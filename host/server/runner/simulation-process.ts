import { closeSync } from "node:fs";
import { totalmem } from "node:os";
import type { PhysicsBuild } from "../../content/physics-build.ts";
import { ChildHandle } from "../../runtime/child-handle.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import { readActivity, readVitals } from "../../simulation/activity-file.ts";
import type { FromSimulation, Requests, SimulationEvent, Start, ToSimulation } from "../../simulation/link.ts";
import { spawnSimulation } from "./spawn-simulation.ts";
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
  readonly #child: ChildHandle<FromSimulation, ToSimulation>;
  readonly #watchdog = new Watchdog(
    (Math.min(totalmem(), process.constrainedMemory() || Infinity) * MEMORY_SHARE) / 2 ** 20,
  );
  readonly #check: () => void;
  #checkedAt = 0;
  readonly #activityFd: number;

  /** `onPossibleHang` is called repeatedly while some work looks like a hang. */
  constructor(
    runtime: Runtime,
    physics: PhysicsBuild,
    onEvent: (event: SimulationEvent) => void,
    onPossibleHang?: () => void,
  ) {
    const { child, activityFd } = spawnSimulation(runtime, physics);
    this.#activityFd = activityFd;
    let incident: Incident | null = null;
    this.#check = () => {
      if (incident || this.#child.hasEnded) return;
      this.#checkedAt = performance.now();
      incident = this.#watchdog.check(readActivity(activityFd), readVitals(activityFd));
      if (incident) child.kill("SIGKILL");
      else if (this.#watchdog.mayBeHung) onPossibleHang?.();
    };
    this.#child = new ChildHandle(child, {
      event(message) {
        if (message.type !== "answer") onEvent(message);
        return message.type !== "answer";
      },
      ended: (how) => {
        const { spawnError, stderr } = this.#child;
        incident ??= this.#watchdog.explain(readActivity(activityFd), how, spawnError?.message ?? stderr);
        closeSync(activityFd);
        return new SimulationEnded(incident);
      },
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
    if (!this.#child.hasEnded) this.#watchdog.watch(mods, readVitals(this.#activityFd));
  }

  async request<Name extends keyof Requests>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    const { value } = await this.#send<FromSimulation & { type: "answer" }>({ name, args } as ToSimulation);
    return value as ReturnType<Requests[Name]>;
  }

  /** Takes an encoded step, and resolves with its encoded output. */
  step(step: Uint8Array): Promise<Uint8Array> {
    return this.#send(step);
  }

  close(): Promise<void> {
    return this.#child.kill();
  }

  /** The watchdog's timer runs only while there is work. Work that is too short for it is checked before the next. */
  async #send<Answer extends FromSimulation | Uint8Array>(message: ToSimulation | Uint8Array): Promise<Answer> {
    if (performance.now() - this.#checkedAt >= CHECK_MS) this.#check();
    const checks = setInterval(this.#check, CHECK_MS).unref();
    try {
      return await this.#child.send<Answer>(message);
    } finally {
      clearInterval(checks);
    }
  }
}
