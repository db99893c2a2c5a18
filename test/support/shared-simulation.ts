// For the quick tests, in place of simulation-process.ts: a closed session leaves its process to the next one, which
// then starts with Rapier and the host already compiled. Each start builds a new world with new isolates, as a reload does.
import { DEFAULT_PHYSICS } from "../../host/content/physics-build.ts";
import { SimulationProcess as RealProcess } from "../../host/server/runner/simulation-process.ts";

export { SimulationEnded } from "../../host/server/runner/simulation-process.ts";

let idle: SimulationProcess | undefined;

export class SimulationProcess extends RealProcess {
  listeners;
  isReusable;
  pending = 0;

  // biome-ignore lint/correctness/noUnreachableSuper: see the return below
  constructor(runtime, physics, onEvent, onPossibleHang) {
    if (idle && physics === DEFAULT_PHYSICS) {
      const reused = idle;
      idle = undefined;
      Object.assign(reused.listeners, { onEvent, onPossibleHang });
      // biome-ignore lint/correctness/noConstructorReturn: the product says `new`, and must get the running process
      return reused;
    }
    const listeners = { onEvent, onPossibleHang };
    super(
      runtime,
      physics,
      (event) => listeners.onEvent(event),
      () => listeners.onPossibleHang?.(),
    );
    this.listeners = listeners;
    this.isReusable = physics === DEFAULT_PHYSICS;
  }

  request(name, ...args) {
    // A process that records or replays keeps doing so.
    if (name === "record" || name === "expect") this.isReusable = false;
    return this.watchOutcome(super.request(name, ...args));
  }

  step(step) {
    return this.watchOutcome(super.step(step));
  }

  async close() {
    if (idle === this) return;
    if (idle || !this.isReusable || this.pending > 0) return super.close();
    idle = this;
  }

  async watchOutcome(answer) {
    this.pending++;
    try {
      return await answer;
    } catch (error) {
      this.isReusable = false;
      throw error;
    } finally {
      this.pending--;
    }
  }
}
