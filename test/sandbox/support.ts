import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { onTestFinished } from "vitest";
import { loadPhysics } from "../../host/physics/physics.ts";
import { resolveIsolatedVm } from "../../host/runtime/isolated-vm.ts";
import { distFile } from "../../host/runtime/package-paths.ts";
import { addChanges } from "../../host/saves/records.ts";
import { Simulation } from "../../host/simulation/simulation.ts";
import { Tracer } from "../../host/simulation/trace/tracer.ts";
import { loadMods } from "../support/loading.ts";

/**
 * Loads the mods, and gives a function that starts a simulation of them in this process, for tests that reach behind
 * the harness. Any part of the `Start` can be given. `clock` takes the place of measured times: it is given the subject and what was measured.
 */
export async function simulationsOf(mods, config = {}) {
  await loadPhysics();
  const ivm = createRequire(import.meta.url)(await resolveIsolatedVm());
  const engine = { ivm, guest: readFileSync(distFile("guest.js"), "utf8") };
  const { loaded, diagnostics } = await loadMods(mods, { config });
  const fault = diagnostics.find(({ code }) => !["fine-mesh", "multiplied-spawner"].includes(code));
  if (fault) throw new Error(fault.message);
  let current: Simulation | undefined;
  onTestFinished(() => current?.host.close());

  const begin = ({ clock = (_subject, ms) => ms, records = [], ...more } = {}) => {
    current?.host.close();
    const logs = [];
    const notes = [];
    const saved = new Map();
    const events = [];
    const tracer = Object.assign(new Tracer(), { record: clock });
    const emit = (event) => {
      if (event.type === "files") events.push(event);
      if (event.type === "logs") logs.push(...event.entries);
      if (event.type === "checkpoint") addChanges(saved, event.changes);
    };
    const activity = { enter: (phase, mod) => notes.push([phase, mod]) };
    const start = { content: loaded.content, rules: loaded.config, seed: 1, records, reason: "restore" };
    const simulation = new Simulation(
      { engine, activity, tracer, emit },
      { ...start, peers: [], disabled: [], epoch: 0, ...more },
    );
    current = simulation;
    return {
      simulation,
      host: simulation.host,
      notes,
      logs,
      loaded,
      saved,
      events,
      /** The last change of each record, removals included. */
      changes: () => [...saved.values()],
      records: () => [...saved.values()].filter((record) => record[2] !== null),
      step: (ticks = 1, ...inputs) => simulation.step({ ticks, flush: true, inputs }),
      logsOf: (id) => logs.filter(({ mod }) => mod === id).map(({ message }) => message),
    };
  };
  return Object.assign(begin, { content: loaded.content });
}

/** For a script: `busy(ms)` stands for that much work, on the clock of `startModelled`. */
export const BUSY = "function busy(ms) { state.ms = (state.ms ?? 0) + ms; }";

/** Starts a simulation whose times do not depend on the machine: a call takes what it says, and a step its estimate times `stepError()`. */
export function startModelled(start, { sendMs = 0, stepError = () => 1, ...more } = {}) {
  const spent = new Map();
  const tickMs = [];
  let host: Simulation["host"] | undefined;
  const timeOf = (subject) => {
    if (subject === "step") return host.world.workload.totalMs * stepError();
    if (subject === "send") return sendMs;
    const { ms = 0 } = JSON.parse(host.named(subject).memory.state);
    const before = spent.get(subject) ?? 0;
    spent.set(subject, ms);
    return ms - before;
  };
  const clock = (subject, value) => {
    if (!host) return 0;
    if (!["step", "send"].includes(subject) && !host.named(subject)) return subject.endsWith(" restart") ? 0 : value;
    const ms = timeOf(subject);
    tickMs[host.world.tick] = (tickMs[host.world.tick] ?? 0) + ms;
    return ms;
  };
  const started = start({ clock, ...more });
  ({ host } = started);
  return {
    ...started,
    /** Of the last so many ticks. */
    meanMs: (ticks) => tickMs.slice(-ticks).reduce((sum, ms) => sum + ms, 0) / ticks,
    stateOf: (id) => JSON.parse(host.named(id).memory.state),
  };
}

/** The ids of the mods that have been disabled. */
export function disabledIn(session) {
  return session.mods.filter(({ status }) => status === "disabled").map(({ id }) => id);
}

/** Everything that one mod has logged, or that has been said of it. */
export function logsOf(session, id) {
  return session.logs.filter(({ mod }) => mod === id).map(({ message }) => message);
}

/** For a script: `forge(commands)` goes around the SDK, and makes these the whole report of the call. */
export const FORGE = `
  const stringify = JSON.stringify;
  function forge(commands) {
    console.log("forged");
    JSON.stringify = (value) => {
      if (!Array.isArray(value?.[0])) return stringify(value);
      JSON.stringify = stringify;
      return typeof commands === "string" ? commands : stringify(commands);
    };
  }`;
