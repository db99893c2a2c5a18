import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { box, filesOf, INNOCENT_MIX, type MixMod, SLOPPY_MIX } from "./mixes.ts";

export const INNOCENT = "innocent";
/** How the witness's lines begin. */
export const LOST = "lost edge:";
export const EDGES = "edges:";
/** Half the side of the square in which everything happens, in metres. */
export const FIELD = 10;

const TRIGGER = ["solid = false", "contact = true"];
const MANIFEST = [
  box("zone", [6, 8, 6], ...TRIGGER),
  box("spark", [0.3, 0.3, 0.3], ...TRIGGER),
  box("crate", [1, 1, 1], 'body = "dynamic"'),
  box("post", [1, 1, 1]),
].join("");

/** A mod that pairs contact starts and ends in `state`, which a recovery rolls back, and checks them by geometry. */
const WITNESS = `
  const PATIENCE = 30;
  const zones = () => Entity.find({ archetype: "zone" });
  const wrongSince = new Map();
  export function init() {
    Object.assign(state, { open: {}, present: {}, edges: 0 });
    for (const x of [-5, 5]) for (const z of [-5, 5]) Entity.spawn("zone", { position: [x, 2, z] });
    for (let at = 0; at < 4; at++) Entity.spawn("spark");
  }
  function pair(open, key, opens) {
    if (opens === key in open) console.log("${LOST}", opens ? "two starts of" : "an end with no start of", key);
    if (opens) open[key] = 1;
    else delete open[key];
  }
  export function on_join({ player }) { pair(state.present, player.id, true); }
  export function on_leave({ player }) { pair(state.present, player.id, false); }
  export function on_contact({ entity, other, edge }) {
    if (!entity.is("zone") || other.kind === "map") return;
    state.edges++;
    pair(state.open, entity.uid + " " + (other.player?.id ?? other.entity.uid), edge === "started");
  }
  function expect(key, wrong, ticks, tick) {
    if (!wrong) wrongSince.delete(key);
    else if (!wrongSince.has(key)) wrongSince.set(key, tick);
    else if (tick - wrongSince.get(key) === ticks) console.log("${LOST}", key, key in state.open ? "never ended" : "never started");
  }
  export function on_tick({ tick }) {
    const sparks = Entity.find({ archetype: "spark" });
    for (const [at, spark] of sparks.entries()) spark.position = [9 * Math.sin(tick / 70 + at), 1, 9 * Math.cos(tick / 110 + at)];
    if (tick % 10 !== 0) return;
    for (const zone of zones()) {
      for (const each of [...Player.all(), ...sparks]) {
        const key = zone.uid + " " + (each.uid ?? each.id);
        const [x, y, z] = vec.sub(each.position, zone.position).map(Math.abs);
        const outside = Math.max(x - 3, y - 4, z - 3);
        expect(key, key in state.open ? outside > 2 : outside < -0.2, PATIENCE, tick);
      }
    }
    if (tick % 60 !== 0) return;
    for (const key in state.open) {
      const who = key.split(" ")[1];
      if (!Player.byId(who)?.connected && !Entity.byUid(Number(who) || 1e15)) expect(key, true, 600, tick);
    }
    console.log("${EDGES}", state.edges);
  }`;

const INNOCENTS: Readonly<Record<string, string>> = {
  witness: WITNESS,
  movers: `
    export function init() { for (let at = 0; at < 500; at++) Entity.spawn("post"); }
    export function on_tick({ tick }) {
      for (const [at, post] of Entity.find({ archetype: "post" }).entries()) post.position = [40 + (at % 25) * 3 + Math.sin(tick / 30), 0.5, Math.floor(at / 25) * 3];
    }`,
  rain: `
    export function init() { timers.every("drop", 0.25); }
    export function on_timer() { Entity.spawn("crate", { position: [-40 + Math.random() * 4, 8, Math.random() * 4], lifetime: 5 }); }`,
  bank: `
    export function on_signal({ name }) {
      let sum = 0;
      for (let at = 0; at < 2e4; at++) sum += Math.sqrt(at);
      storage.set(name, sum);
      return sum;
    }`,
  customer: `export function on_tick({ tick }) { if (tick % 20 === 0) mods.request("${INNOCENT}:bank", "balance"); }`,
};

/** A millisecond is about this many square roots. */
const BUSY =
  "function busy(ms) { let sum = 0; for (let at = 0; at < ms * 3e5; at++) sum += Math.sqrt(at); globalThis.sum = sum; }";

const once = (code: string): string => `if (!state.done) { state.done = true; ${code} }`;
const many = (count: number, code: string): string => `for (let at = 0; at < ${count}; at++) ${code}`;

/** What each does on every tick from its own first one. The session must go on beside these for as long as it lasts. */
const NUISANCES: Readonly<Record<string, string>> = {
  throws: 'throw new Error("on purpose");',
  chatter: many(300, 'console.log("\\x1b[2J", at);'),
  signals: many(1000, `signals.send("spam", at, { to: "${INNOCENT}:bank" });`),
  touches: `if (tick % 30 === 0) ${many(100, `Entity.spawn("spark", { position: [Math.random() * 16 - 8, Math.random() * 5, Math.random() * 16 - 8], lifetime: 0.25 });`)}`,
  pile: once(many(2000, 'Entity.spawn("spark", { position: [-20, 1, 20] });')),
  giants: once(many(500, 'Entity.spawn("zone", { position: [200, 0, 0], scale: [60, 1, 60] });')),
  greedy: `let sum = 0; ${many(2e7, "sum += Math.sqrt(at);")} state.sum = sum;`,
  swarm: `if (tick % 10 === 0) ${many(1000, 'Entity.spawn("crate", { position: [-500 - (at % 10), 0.5 + Math.floor(at / 100), tick * 2 % 5000 + (Math.floor(at / 10) % 10)], velocity: [0, 3, 0] });')}`,
  forger: `
    console.log("x");
    const real = JSON.stringify;
    JSON.stringify = () => {
      JSON.stringify = real;
      return real([["despawn", 1 + (tick % 50)], ["teleport", tick % 8, [0, 999, 0], null], ["spawn", tick, -1], ["state", "{"], null]);
    };`,
};

/** These must end up disabled. The last three take the simulation's process with them. */
const OFFENCES: Readonly<Record<string, string>> = {
  loop: "for (;;);",
  queries: "for (;;) raycast([0, 1, 0], [0, -1, 0]);",
  promises: "const again = () => void Promise.resolve().then(again); again();",
  heap: "for (const all = []; ; ) all.push(new Array(1e4).fill(0.5));",
  hang: "new Array(2 ** 32 - 1).indexOf(1);",
  getter: "Promise.reject({ get message() { for (;;); }, get stack() { for (;;); } });",
  abort: '"x".repeat(2e8).split("");',
};

/** Writes the soak's mods. The offences begin one by one, all by `lastTick`. Returns the ids of those that commit them. */
export function writeMods(workshop: string, lastTick: number): string[] {
  const write = (author: string, name: string, mod: MixMod): string => {
    for (const [path, text] of Object.entries(filesOf(mod, BUSY))) {
      const file = join(workshop, author, name, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
    return `${author}:${name}`;
  };
  const from = (first: number, code: string): MixMod => ({
    manifest: MANIFEST,
    script: `export function on_tick({ tick }) { if (tick < ${Math.round(first)}) return; ${code} }`,
  });
  for (const [name, script] of Object.entries(INNOCENTS)) write(INNOCENT, name, { manifest: MANIFEST, script });
  for (const [name, mod] of Object.entries(INNOCENT_MIX)) write(INNOCENT, name, mod);
  for (const [name, mod] of Object.entries(SLOPPY_MIX)) write("sloppy", name, mod);
  for (const [at, [name, code]] of Object.entries(NUISANCES).entries())
    write("nuisance", name, from(30 + at * 20, code));
  const offences = Object.entries(OFFENCES);
  return offences.map(([name, code], at) =>
    write("offender", name, from(((at + 1) * lastTick) / offences.length, code)),
  );
}
