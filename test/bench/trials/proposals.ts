import { mod } from "../../support/write-mods.ts";
import { simulate, timeCalls } from "../suite/in-process.ts";
import { summarize } from "../suite/measure.ts";
import { startProfile } from "../suite/profile.ts";

const game = (proposals) => `import { events } from "modyard/sdk";
export function on_tick() {
  let total = 0;
  for (let index = 0; index < ${proposals}; index++) {
    const outcome = events.propose("damage", { player: "0123456789abcdef", amount: 10 });
    if (outcome.allowed) total += outcome.data.amount;
  }
  console.log(total);
}`;
const HOOK = "export function on_before(event) { event.data.amount += 1; }";

/** The whole of the mods' part of a tick, in which one mod proposes and each hook changes every event. */
export async function measure({ proposals, hooks, warm, ticks, profile }) {
  const manifest = '[needs]\n"bench:game" = "*"\n[[hooks]]\nevent = "bench:game/event/damage"';
  const addOns = Array.from({ length: hooks }, (_, index) => mod(`bench:hook${index}`, manifest, HOOK));
  const declared = '[[declares.event]]\nid = "damage"\nchangeable = ["amount"]';
  using it = await simulate(Object.assign(mod("bench:game", declared, game(proposals)), ...addOns), {
    tick_ms: 10_000,
  });
  let tickMs = 0;
  timeCalls(it.simulation.host, "tick", (ms) => (tickMs = ms));
  function sample() {
    it.step(1);
    it.check();
    const [total, wanted] = [Number(it.logs.pop()?.message), proposals * (10 + hooks)];
    if (total !== wanted) throw new Error(`the amounts came to ${total}, not ${wanted}`);
    return tickMs;
  }
  Array.from({ length: warm }, sample);
  const endProfile = await startProfile(profile);
  const samples = Array.from({ length: ticks }, sample);
  await endProfile();
  return {
    ms: summarize(samples),
    micros: summarize(samples.map((ms) => (ms * 1000) / proposals / Math.max(1, hooks))),
  };
}
