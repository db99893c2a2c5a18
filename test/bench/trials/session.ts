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
  for (let tick = 0; tick < warm; tick++) await stage.tick();

  const endProfile = await startProfile(scene.profile, simulation);
  const pids = { supervisor: process.pid, simulation, saves: childRunning("saves.js") };
  const spent = { supervisor: [], simulation: [], saves: [] };
  const [times, from] = [[], session.tick];
  while (times.length < ticks) {
    const before = Object.entries(pids).map(([name, pid]) => [name, cpuMsOf(pid)]);
    for (let tick = 0; tick < TICKS_PER_CHECKPOINT; tick++) times.push(await stage.tick());
    for (const [name, ms] of before) spent[name].push((cpuMsOf(pids[name]) - ms) / TICKS_PER_CHECKPOINT);
  }
  const residentKb = residentKbOf(process.pid) + residentKbOf(simulation);
  await endProfile();
  const seen = await crowd?.review({ from, to: session.tick, uids });
  await stage.check();
  return {
    ms: summarize(times),
    cpuMs: summarize(spent.simulation.map((ms, index) => ms + spent.supervisor[index])),
    ...Object.fromEntries(Object.entries(spent).map(([name, list]) => [`${name}Ms`, summarize(list)])),
    residentKb,
    ...seen,
  };
}

/** Ticks until all have joined, and spreads them over the movers' field. */
async function admitCrowd({ session, tick }, players: number, movers: number) {
  const network = { ...session.loaded.config.network, port: 0, bind: "127.0.0.1", banFile: null };
  const listener = await listen(session, network, { logsJoins: false, env: {} });
  const bots = fork(new URL("../suite/bots.ts", import.meta.url), [listener.url, String(players)]);
  const answer = new Promise((resolve) => {
    bots.on("message", resolve).on("close", () => resolve({ failed: "the peers' process ended" }));
  });
  while (session.seats.size < players && bots.connected) await tick();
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
