import { mod } from "../../support/write-mods.ts";
import { simulate, timeCalls } from "../suite/in-process.ts";
import { summarize } from "../suite/measure.ts";
import { box } from "../suite/mods.ts";
import { startProfile } from "../suite/profile.ts";

const HEALTH = '[[declares.component]]\nid = "health"\nfields = { current = 100, max = 100 }\n';
const FINDS_PER_TICK = 20;

/** Each adds to `done`, by which the trial knows that the work was done. */
const WORK = {
  component: `for (const entity of holders) {
    const { current, max } = entity.get("health");
    entity.set("health", { current: current + 1 });
    done += current - max;
  }`,
  data: `for (const entity of holders) {
    const { current, max } = entity.data;
    entity.data.current = current + 1;
    done += current - max;
  }`,
  find: `for (let turn = 0; turn < ${FINDS_PER_TICK}; turn++) done += Entity.find({ with: "health" }).length;`,
};

/** The holders are spread among the others. Half of them have the component from their archetype, and half from `set`. */
const script = (work, holders, others) => `import { Entity } from "modyard/sdk";
const holders = [];
export function init() {
  for (let index = 0, other = 0; index < ${holders}; index++) {
    const entity = Entity.spawn(index % 2 ? "holder" : "kind0");
    ${work === "data" ? "entity.data = { current: 100, max: 100 };" : 'if (index % 2 === 0) entity.set("health");'}
    holders.push(entity);
    for (; other < ((index + 1) * ${others}) / ${holders}; other++) Entity.spawn("kind" + (other % ${kindsAmong(others)}));
  }
}
export function on_tick() {
  let done = 0;
  ${WORK[work]}
  console.log(done);
}`;

/** The archetypes grow with the entities, since neither may slow a search. */
const kindsAmong = (others) => Math.ceil((others + 1) / 50);

/** The mod's call, with the host's checking and applying of what it wrote. `meanMs` is of whole ticks, with checkpoints. */
export async function measure({ work, holders, others = 0, warm, ticks, profile }) {
  const kinds = Array.from({ length: kindsAmong(others) }, (_, index) => box(`kind${index}`, "solid = false"));
  const manifest = HEALTH + box("holder", "solid = false\ncomponents = { health = {} }") + kinds.join("");
  using it = await simulate(mod("bench:health", manifest, script(work, holders, others)), { tick_ms: 1000 });
  const [calls, steps] = [[], []];
  it.step(warm);
  timeCalls(it.simulation.host, "tick", (ms) => calls.push(work === "find" ? ms / FINDS_PER_TICK : ms));
  timeCalls(it.simulation, "step", (ms) => steps.push(ms));
  const endProfile = await startProfile(profile);
  it.step(ticks);
  await endProfile();
  it.check();
  const [wanted, done] = [holders * (work === "find" ? FINDS_PER_TICK : warm + ticks - 1), it.logs.at(-1)?.message];
  if (done !== String(wanted)) throw new Error(`the script counted ${done}, not ${wanted}`);
  return { ms: summarize(calls), meanMs: steps[0] / ticks };
}
