// The simulation's process: `node simulation.js SUPERVISOR_PID ISOLATED_VM_FOLDER`.
import { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { loadPhysics, Physics } from "../physics/physics.ts";
import { CHANNEL_FD, Channel } from "../runtime/channel.ts";
import { startProcessGuard } from "../runtime/process-guard.ts";
import { SpareIsolates } from "../sandbox/spare-isolates.ts";
import { openTickingEngine } from "../sandbox/ticking-engine.ts";
import { ACTIVITY_FD, activityWriter, PULSE_AT } from "./activity-file.ts";
import {
  type FromSimulation,
  type Reports,
  type Requests,
  readStep,
  type SimulationEvent,
  type ToSimulation,
} from "./link.ts";
import { Simulation } from "./simulation.ts";
import type { System } from "./systems.ts";
import { Tracer } from "./trace/tracer.ts";

const [supervisorPid = "", isolatedVm = ""] = process.argv.slice(2);
// The supervisor watches this process's memory, because only it can say which mod to blame.
const setWorking = startProcessGuard(Number(supervisorPid), Infinity, { fd: ACTIVITY_FD, at: PULSE_AT });
// Ctrl-C reaches the whole process group, and the supervisor still needs a last checkpoint.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

const engine = openTickingEngine(isolatedVm);
const spares = new SpareIsolates(engine);
engine.spares = spares;
const activity = activityWriter(ACTIVITY_FD);
const tracer = new Tracer();
await loadPhysics();

let current: Simulation | undefined;

function simulation(): Simulation {
  if (!current) throw new Error("the simulation has not been started");
  return current;
}

const requests: Requests = {
  prepare: (limits) => spares.prepare(limits),
  start(start) {
    // Only a recovery starts a world anew after the first time.
    activity.needsDetail = start.epoch > 0;
    current?.host.close();
    current = new Simulation({ engine, activity, tracer, emit: (event) => channel.sendValue(event) }, start);
    return current.host.world.tick;
  },
  tryStart(start, mustRun) {
    let held: SimulationEvent[] | undefined = [];
    const emit = (event: SimulationEvent): void => (held ? void held.push(event) : channel.sendValue(event));
    const untrace = tracer.mark();
    const next = new Simulation({ engine, activity, tracer, emit }, start);
    const failures = next.failures.filter(({ mod }) => mustRun.includes(mod));
    (failures.length > 0 ? next : current)?.host.close();
    if (failures.length > 0) {
      untrace();
      return failures;
    }
    current = next;
    for (const event of held) channel.sendValue(event);
    held = undefined;
    return [];
  },
  swapScripts: (scripts) => simulation().swapScripts(scripts),
  usage: () => simulation().readUsage(),
  sight: (playerId, gaze) => simulation().look(playerId, gaze),
  checkpoint() {
    simulation().checkpoint();
    // A checkpoint changes what later ones charge, so a replay must repeat it. Only a request with a trace is recorded.
    tracer.record("checkpoint", 0, null);
  },
  record: () => tracer.startRecording(),
  expect: (expectation) => tracer.expect(expectation),
  entities: () => simulation().entities(),
  reports(only) {
    const systems = Object.entries<System>(simulation().systems).filter(([name]) => name === (only ?? name));
    return Object.fromEntries(systems.map(([name, system]) => [name, system.report?.()])) as Reports;
  },
  askSystem(name, request, writes) {
    const system: System = simulation().systems[name];
    let value: unknown;
    try {
      value = system.answerTest?.(request);
    } catch (error) {
      return { error: (error as Error).message };
    }
    if (writes) requests.checkpoint();
    return { value };
  },
  changedIds: () => simulation().host.entityData.takeChangedIds(),
  heldBack() {
    const { mods, tickBudget } = simulation().host;
    return mods.filter((mod) => tickBudget.holdsBack(mod)).map(({ id }) => id);
  },
  entityCount() {
    const { instances, avatar } = simulation().host.world;
    return instances.slice(0, avatar).reduce((count, slots) => count + slots.size, 0);
  },
};

function finishWork(): void {
  const trace = tracer.takeTrace();
  if (trace) channel.sendValue({ type: "trace", trace });
  const differences = tracer.takeDifferences();
  if (differences.length > 0) channel.sendValue({ type: "differences", differences });
  activity.enter("idle", -1, 0);
}

const socket = new Socket({ fd: CHANNEL_FD });
socket.on("close", () => process.kill(process.pid, "SIGKILL"));
const channel: Channel<ToSimulation, FromSimulation> = new Channel(socket, {
  value({ name, args }) {
    setWorking(true);
    const value = (requests[name] as (...given: typeof args) => unknown)(...args);
    finishWork();
    const answer = (value: unknown): void => {
      channel.sendValue({ type: "answer", value });
      setWorking(false);
    };
    if (value instanceof Promise) void value.then(answer);
    else answer(value);
  },
  bytes(step) {
    setWorking(true);
    const output = simulation().step(readStep(step));
    finishWork();
    channel.sendBytes(output);
    setWorking(false);
  },
});

// WebAssembly is compiled on first use, which takes 0.1 s for a step. Do that while the loader works. Two turns let a
// waiting request in first, so that other threads can make its isolates meanwhile.
await nextTurn().then(() => nextTurn());
const warmUp = new Physics([]);
warmUp.step();
warmUp.free();
