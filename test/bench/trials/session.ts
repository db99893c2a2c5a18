import { fork } from "node:child_process";
import { listen } from "../../../host/server/http/listen.ts";
import { TICKS_PER_CHECKPOINT } from "../../../host/simulation/simulation.ts";
import { childRunning, cpuMsOf, residentKbOf, summarize } from "../suite/measure.ts";
import { startProfile } from "../suite/profile.ts";
import { reachOf, SPACING } from "../suite/scene.ts";
import { openStage } from "../suite/stage.ts";

/** Run back to back at first, so that V8's optimising of Rapier on other threads is over before CPU is counted. */
const RUN_IN_TICKS = 600;

/** A session in real time, with a save. CPU is read after each 60 ticks, so every sample has one checkpoint in it. */
export async function measure({ players = 0, warm, ticks, ...scene }) {
  await using stage = await openStage(scene);
  await stage.session.step(RUN_IN_TICKS, false);
  await using crowd = players > 0 ? await admitCrowd(stage, players, scene.movers) : null;
  const { session, simulation } = stage;
  const uids = crowd && (await stage.listMovers()).map(({ uid }) => uid);
  const warmAt = session.tick + warm;
  await stage.play(() => session.tick >= warmAt);

  const endProfile = await startProfile(scene.profile, simulation);
  const pids = { supervisor: process.pid, simulation, saves: childRunning("saves.js") };
  const spent = { supervisor: [], simulation: [], saves: [] };
  const [times, from] = [[], session.tick];
  const read = () => ({ tick: session.tick, cpuMs: Object.values(pids).map(cpuMsOf) });
  let before = read();
  await stage.play((count, ms) => {
    for (let tick = 0; tick < count; tick++) times.push(ms / count);
    if (session.tick - before.tick < TICKS_PER_CHECKPOINT) return false;
    const now = read();
    for (const [at, list] of Object.values(spent).entries())
      list.push((now.cpuMs[at] - before.cpuMs[at]) / (now.tick - before.tick));
    before = now;
    return times.length >= ticks;
  });
  const residentKb = residentKbOf(process.pid) + residentKbOf(simulation);
  await endProfile();
  const seen = await crowd?.review({ from, to: session.tick, uids });
  await stage.check();
  return {
    ms: summarize(times),
    cpuMs: summarize(spent.simulation.map((ms, at) => ms + spent.supervisor[at] + spent.saves[at])),
    ...Object.fromEntries(Object.entries(spent).map(([name, list]) => [`${name}Ms`, summarize(list)])),
    residentKb,
    ...seen,
  };
}

/** Ticks until all have joined, and spreads them over the movers' field. */
async function admitCrowd({ session, play }, players: number, movers: number) {
  const network = { ...session.loaded.config.network, port: 0, bind: "127.0.0.1", banFile: null };
  const listener = await listen(session, network, { logsJoins: false, env: {} });
  const bots = fork(new URL("../suite/bots.ts", import.meta.url), [listener.url, String(players)]);
  const answer = new Promise((resolve) => {
    bots.on("message", resolve).on("close", () => resolve({ failed: "the peers' process ended" }));
  });
  await play(() => session.seats.size >= players || !bots.connected);
  const side = Math.ceil(Math.sqrt(players));
  const along = (place) => Math.round((((place + 0.5) / side - 0.5) * 1.6 * reachOf(movers)) / SPACING) * SPACING;
  for (const [index, { peer }] of [...session.seats.values()].entries()) {
    session.input({ kind: "place", peer, position: [along(index % side), 0, along(Math.floor(index / side))] });
  }
  return {
    async review(span) {
      if (bots.connected) bots.send(span);
      const seen = await answer;
      if (seen.failed) throw new Error(seen.failed);
      return seen;
    },
    async [Symbol.asyncDispose]() {
      bots.kill();
      await listener.close();
    },
  };
}
