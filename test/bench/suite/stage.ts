import { runClock } from "../../../host/server/clock.ts";
import { HostSession } from "../../../host/server/session.ts";
import { ByteWriter } from "../../../host/wire/bytes.ts";
import { writePeerMessage } from "../../../host/wire/peer-messages.ts";
import { childRunning } from "./measure.ts";
import { LIMITS, sceneMods, writeWorkshop } from "./mods.ts";
import { allowProfiling } from "./profile.ts";
import { Truth } from "./scene.ts";

/** A real session of the scene, whose supervisor is this process. */
export async function openStage({ mods = 1, movers = 0, stills = 0, solid = false, profile }) {
  if (profile) allowProfiling(profile);
  const workshop = writeWorkshop(sceneMods({ mods, movers, stills, traits: `solid = ${solid}`, isLively: solid }));
  const logs = [];
  const session = await HostSession.open({
    ...{ workshop, save: `${workshop}.db`, seed: 1, config: { limits: LIMITS } },
    onLog: (entry) => logs.push(entry),
  });
  const listMovers = async () =>
    (await session.request("entities"))
      .filter(({ archetype }) => archetype.includes("/mover"))
      .sort((a, b) => a.uid - b.uid);

  return {
    session,
    simulation: childRunning("simulation.js"),
    listMovers,

    /** Plays by the host's own clock until `isDone`, which is asked after each step with its ticks and its time. */
    async play(isDone) {
      const stop = new AbortController();
      await runClock(session, (ticks, ms) => void (isDone(ticks, ms) && stop.abort()), stop.signal);
    },

    /** Throws unless every mod ran every tick with no complaint, and its entities are as solid as they should be. */
    async check() {
      checkQuiet(logs, session.loaded.diagnostics);
      if (session.epoch !== 1) throw new Error("the simulation was restarted");
      const found = await listMovers();
      new Truth(movers).at(session.tick).check((index) => found[index]?.position);
      const count = (await session.request("entityCount")) - session.seats.size;
      if (count !== movers + stills) throw new Error(`there are ${count} entities, not ${movers + stills}`);
      if (count === 0) return;
      if (solid && !logs.some(({ message }) => message === "touched")) throw new Error("no touch was reported");
      const chat = new ByteWriter();
      writePeerMessage(chat, { type: "chat", text: "Are you solid?" });
      session.input({
        kind: "messages",
        peer: session.join({ id: "0abc", name: "judge", send() {} }).peer,
        bytes: chat.subarray(),
      });
      await session.step(2, false);
      const wanted = solid || movers === 0 ? "solid" : "hollow";
      const agreed = logs.filter(({ message }) => message === wanted).length;
      if (agreed !== mods) throw new Error(`a ray finds the entities of only ${agreed} of ${mods} mods ${wanted}`);
    },

    [Symbol.asyncDispose]: () => session.close(),
  };
}

export function checkQuiet(logs, diagnostics) {
  const complaint = diagnostics[0] ?? logs.find(({ level }) => level !== "info");
  if (complaint) throw new Error(`the host complained: ${complaint.message}`);
}
