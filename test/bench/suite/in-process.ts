import { openSync } from "node:fs";
import { load } from "../../../host/load/load.ts";
import { loadPhysics } from "../../../host/physics/physics.ts";
import { resolveIsolatedVm } from "../../../host/runtime/isolated-vm.ts";
import { startStopwatch } from "../../../host/sandbox/stopwatch.ts";
import { openTickingEngine } from "../../../host/sandbox/ticking-engine.ts";
import { activityWriter } from "../../../host/simulation/activity-file.ts";
import { Simulation } from "../../../host/simulation/simulation.ts";
import { Tracer } from "../../../host/simulation/trace/tracer.ts";
import { LIMITS, writeWorkshop } from "./mods.ts";
import { checkQuiet } from "./stage.ts";

/** The real `Simulation` of these mods in this process, for a trial that needs the time of one part of the tick. */
export async function simulate(files, session = {}, onCheckpoint = undefined) {
  const workshop = writeWorkshop(files);
  const { content, config, diagnostics } = await load({ workshop, config: { limits: LIMITS, session } });
  await loadPhysics();
  const logs = [];
  const simulation = new Simulation(
    {
      engine: openTickingEngine(await resolveIsolatedVm()),
      activity: activityWriter(openSync(`${workshop}.activity`, "w+")),
      tracer: new Tracer(),
      emit(event) {
        if (event.type === "logs") logs.push(...event.entries);
        else if (event.type === "checkpoint") onCheckpoint?.(event.changes);
      },
    },
    { content, rules: config, seed: 1, records: [], reason: "restore", peers: [], disabled: [], epoch: 0 },
  );
  return {
    simulation,
    logs,
    step: (ticks, ...inputs) => simulation.step({ ticks, flush: false, inputs }),
    check: () => checkQuiet(logs, diagnostics),
    [Symbol.dispose]: () => simulation.host.close(),
  };
}

/** Has `heard` told how long each call of a method takes. */
export function timeCalls(owner: object, method: string, heard: (ms: number) => void) {
  const original = owner[method].bind(owner);
  owner[method] = (...args) => {
    const elapsed = startStopwatch();
    const result = original(...args);
    heard(elapsed());
    return result;
  };
}
