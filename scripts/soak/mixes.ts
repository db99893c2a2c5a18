// Ordinary mods, and mods with ordinary mistakes, for the soak and for the property test of mixes. Their scripts call
// `busy(ms)` for work of their own, which whoever writes them out defines.

export interface MixMod {
  readonly manifest?: string;
  readonly script?: string;
  readonly files?: Readonly<Record<string, string>>;
}

export function box(id: string, size: number[], ...more: string[]): string {
  return ["[[declares.archetype]]", `id = "${id}"`, `shape = { kind = "box", size = [${size}] }`, ...more, ""].join(
    "\n",
  );
}

const CRATE = box("crate", [1, 1, 1], 'body = "dynamic"');
/** What a mod does for each entity that it finds. */
const EACH = "busy(0.025)";

function fountain(x: number): MixMod {
  const position = `[${x} + Math.random() * 12, 3 + Math.random() * 12, 60 + Math.random() * 12]`;
  return {
    manifest: CRATE,
    script: `export function on_tick() { for (let at = 0; at < 5; at++) Entity.spawn("crate", { position: ${position} }); }`,
  };
}

/** By the name that follows `innocent:`. Alone or all together, none of them needs holding back. */
export const INNOCENT_MIX: Readonly<Record<string, MixMod>> = {
  coins: {
    manifest: box("coin", [0.4, 0.4, 0.1], "solid = false"),
    script: `
      export function init() { for (let at = 0; at < 20; at++) Entity.spawn("coin", { position: [at, 1, -60] }); }
      export function on_tick({ dt }) { for (const coin of Entity.find("coin")) { coin.yaw += dt; ${EACH}; } }`,
  },
  scanner: {
    script: `export function on_tick() { for (const _ of overlap([60, 1, -60], { radius: 10 }).entities) ${EACH}; }`,
  },
  wild: {
    manifest: box("boar", [0.8, 0.8, 1.2]),
    script: `export function on_tick({ dt }) { for (const boar of Entity.find("boar")) { boar.yaw += dt; ${EACH}; } }`,
    files: {
      "data/spawn_categories/game.ron": 'SpawnCategory(id: "wild:game")',
      "data/spawn_rules/boar.ron":
        'SpawnRule(id: "wild:boar", archetype: "wild:boar", category: "wild:game", distance: (min: 5.0))',
      "data/spawners/glade.ron":
        'Spawner(id: "wild:glade", shape: Region(min: (-60, 0, 20), max: (-20, 4, 50)), source: Rules(["wild:boar"]), max_alive: 6)',
    },
  },
  juggler: {
    manifest: CRATE,
    script: `
      export function init() { timers.every("throw", 0.25); }
      export function on_timer() { Entity.spawn("crate", { position: [-60, 4, -60], velocity: [2, 5, 0], lifetime: 2 }); }`,
  },
  ear: { script: "export function on_signal() { busy(0.01); }" },
  echo: { script: "export function on_signal() { busy(0.03); }" },
};

/** By the name that follows `sloppy:`. Each keeps within its own limits, so the session must last with all of them. */
export const SLOPPY_MIX: Readonly<Record<string, MixMod>> = {
  crates: fountain(20),
  barrels: fountain(26),
  litter: {
    manifest: box("leaf", [0.2, 0.05, 0.2]),
    script: `export function on_tick() {
      for (let at = 0; at < 2; at++) Entity.spawn("leaf", { position: [53 + Math.random() * 14, 0.1, -67 + Math.random() * 14] });
    }`,
  },
  rain: {
    manifest: '[wants]\n"innocent:coins" = "*"\n',
    script: `export function on_tick() {
      if (!mods.has("innocent:coins")) return;
      for (let at = 0; at < 2; at++) Entity.spawn("innocent:coins/archetype/coin", { position: [Math.random() * 50, 1, -70] });
    }`,
  },
  hard: {
    files: {
      "data/spawn_rules/boar.update.ron": '(id: "wild:boar", density: (per_region: 2000, category_per_region: 2000))',
      "data/spawners/glade.update.ron":
        '(id: "wild:glade", max_alive: 2000, cadence: 1, attempts_per_eval: 20, respawn: (catch_up_max: 20))',
    },
  },
  ...Object.fromEntries(
    ["slow", "slower", "slowest"].map((name, at) => [
      name,
      { script: `export function on_tick() { busy(${5 + at}); }` },
    ]),
  ),
  noisy: {
    script: `const text = "x".repeat(15000);
      export function on_tick() { for (let at = 0; at < 25; at++) signals.send("grid", text); }`,
  },
  eager: {
    script: `export function on_tick() { for (let at = 0; at < 400; at++) signals.send("poll", at, { to: "innocent:echo" }); }`,
  },
  verbose: { script: 'export function on_tick() { console.debug("x".repeat(3000)); }' },
};

/** A mod's files by their paths in its folder. `prelude` goes before its script, and defines `busy`. */
export function filesOf({ manifest = "", script, files }: MixMod, prelude: string): Record<string, string> {
  const imports =
    'import { Entity, Player, mods, overlap, raycast, signals, state, storage, timers, vec } from "modyard/sdk";';
  return {
    "mod.toml": `[mod]\nversion = "1.0.0"\n${manifest}`,
    ...(script && { "server.js": imports + prelude + script }),
    ...files,
  };
}
