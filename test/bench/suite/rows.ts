import { atLeast, atMost, figure, ratio, under } from "./lines.ts";

const LUANTI = "Luanti, with no colliders and no players";

/**
 * The default run. `ours` names our trial for a scale, `cost` the figure of it that must grow no faster than the scale,
 * and `lines` makes the report, running whatever peers it needs.
 */
export const ROWS = {
  script: {
    title: (n) => `Script path: ${n(10_000)} entities read and moved, validation included`,
    ours: ({ n, warm, ticks }) => ["trials/script", { movers: n(10_000), warm, ticks }],
    cost: "ms",
    async lines(ours, { n, warm, ticks, peer }) {
      const work = { movers: n(10_000), warm, ticks };
      const plain = await peer("unsandboxed", work);
      const lines = [
        figure("Modyard", ours, "ms", "ms"),
        figure("The same code unsandboxed", plain, "ms", "ms"),
        atMost(2.5, ratio("Modyard ÷ unsandboxed", ours, plain, "ms")),
      ];
      for (const [module, name] of Object.entries({ wasmoon: "wasmoon", quickjs: "quickjs-emscripten" })) {
        for (const flat of [false, true]) {
          const other = await peer(module, { ...work, warm: warm / 2, ticks: ticks / 2, flat });
          const label = `${name}, ${flat ? "over a flat array" : "through entities"}`;
          lines.push(figure(label, other, "ms", "ms"), atLeast(5, ratio(`${label} ÷ Modyard`, other, ours, "ms")));
        }
      }
      return lines;
    },
  },

  tick: {
    title: (n) => `Whole tick: ${n(10_000)} movers with no colliders`,
    ours: ({ n, warm, ticks }) => ["trials/session", { movers: n(10_000), warm, ticks }],
    cost: "cpuMs",
    lines: async (ours, run) => [...sessionLines(ours), ...(await besideLuanti(ours, run, 15))],
  },

  solid: {
    title: (n) => `Solid: ${n(10_000)} movers with colliders, and ${n(10)} walking players`,
    ours: ({ n, warm, ticks }) => ["trials/session", { movers: n(10_000), solid: true, players: n(10), warm, ticks }],
    cost: "cpuMs",
    lines: async (ours, run) => [...sessionLines(ours), ...(await besideLuanti(ours, run, 5))],
  },

  idle: {
    title: () => "Idle: `modyard host` with no players, and a mod whose timer fires every 10 s",
    ours: ({ ticks }) => ["trials/idle", { seconds: ticks / 20 }],
    lines: (ours) => [under(0.5, figure("CPU of all its processes, as a share of a core", ours, "percent", "%"))],
  },

  still: {
    title: (n) => `Still: ${n(100_000)} solid entities, and ${n(100)} scripted mods with no work`,
    ours: ({ n, warm, ticks }) => ["trials/session", { mods: n(100), stills: n(100_000), warm, ticks }],
    cost: "cpuMs",
    async lines(ours, { n, warm, ticks, trial }) {
      const empty = await trial("trials/session", { mods: 0, warm, ticks });
      const bare = await trial("trials/session", { mods: n(100), warm, ticks: 60 });
      const times = atMost(2, ratio("Modyard ÷ an empty session", ours, empty, "cpuMs"));
      const each = (base) => ({ ...base, ...ours, kb: (ours.residentKb - base.residentKb) / n(100_000) });
      return [
        figure("CPU a tick", ours, "cpuMs", "ms"),
        figure("CPU a tick of an empty session", empty, "cpuMs", "ms"),
        { ...times, target: `${times.target}, or under 0.1 ms`, reached: ours.cpuMs?.median < 0.1 || times.reached },
        under(3, figure("Memory for each entity", each(bare), "kb", "KB")),
        figure("The same, with the mods' isolates", each(empty), "kb", "KB"),
      ];
    },
  },

  contacts: {
    title: (n) => `Contacts: ${n(10_000)} edges in a tick, from Rapier's queue to the hook`,
    ours: ({ n, warm, ticks }) => ["trials/contacts", { edges: n(10_000), warm: warm / 20, rounds: ticks / 20 }],
    cost: "ms",
    lines: (ours) => [
      atMost(1, figure("Each edge", ours, "micros", "µs")),
      figure("Of that, from the queue to the mod's inbox", ours, "drainMicros", "µs"),
      figure("Of that, from the inbox through the hook", ours, "callMicros", "µs"),
    ],
  },

  events: {
    title: (n) => `Events: ${n(1000)} proposals in a tick, each changed by every hook`,
    ours: ({ n, warm, ticks }) => [
      "trials/proposals",
      { proposals: n(1000), hooks: 1, warm: warm / 5, ticks: ticks / 5 },
    ],
    cost: "ms",
    async lines(ours, { n, warm, ticks, trial }) {
      const work = { proposals: n(1000), warm: warm / 5, ticks: ticks / 5 };
      const [none, four] = [
        await trial("trials/proposals", { ...work, hooks: 0 }),
        await trial("trials/proposals", { ...work, hooks: 4 }),
      ];
      return [
        under(2, figure("A proposal that nobody hooks", none, "micros", "µs")),
        under(25, figure("A proposal and its one hook", ours, "micros", "µs")),
        under(25, figure("Each hook in a chain of four", four, "micros", "µs")),
      ];
    },
  },

  components: {
    title: (n) => `Components: ${n(10_000)} entities read and written, and ${n(100)} found among ${n(100_000)}`,
    ours: ({ n, warm, ticks }) => [
      "trials/components",
      { work: "component", holders: n(10_000), warm: warm / 5, ticks: ticks / 2 },
    ],
    cost: "ms",
    async lines(ours, { n, warm, ticks, trial }) {
      const data = await trial("trials/components", {
        work: "data",
        holders: n(10_000),
        warm: warm / 5,
        ticks: ticks / 2,
      });
      const findAmong = (all) =>
        trial("trials/components", { work: "find", holders: n(100), others: n(all) - n(100), warm, ticks });
      const [many, few] = [await findAmong(100_000), await findAmong(1000)];
      return [
        figure("With a component", ours, "ms", "ms"),
        figure("With data", data, "ms", "ms"),
        atMost(2, ratio("Component ÷ data", ours, data, "ms")),
        atMost(2, ratio("The same for whole ticks, checkpoints included", ours, data, "meanMs")),
        figure("One find", many, "ms", "ms"),
        figure("One find among a hundredth as many", few, "ms", "ms"),
        atMost(2, ratio("Among many ÷ among few", many, few, "ms")),
      ];
    },
  },

  crowd: {
    title: (n) => `Crowd: ${n(500)} walkers chase ${n(10)} running players through a town`,
    ours: ({ n, ticks }) => ["trials/crowd", { walkers: n(500), players: n(10), warm: 600, ticks }],
    cost: "ms",
    async lines(ours, { n, ticks, trial, peer }) {
      const work = { walkers: n(500), players: n(10), warm: 600, ticks };
      const detour = await peer("detour", work);
      return [
        under(4, figure("The simulation's whole tick", ours, "ms", "ms")),
        figure("Of that, navigation", ours, "navigationMs", "ms"),
        figure("Detour's crowd alone", detour, "ms", "ms"),
        atMost(1.5, ratio("Modyard ÷ Detour", ours, detour, "ms")),
        under(
          4,
          figure(
            "The whole tick, with solid walkers",
            await trial("trials/crowd", { ...work, solid: true }),
            "ms",
            "ms",
          ),
        ),
        figure("From a walker to its player, at the end", ours, "metres", "m"),
        figure("The same for Detour", detour, "metres", "m"),
      ];
    },
  },

  paths: {
    title: (n) => `Paths: ${n(50)} ways through a maze of 63 by 63 m`,
    ours: ({ n, warm, ticks }) => ["trials/paths", { side: 63, trips: n(50), warm: warm / 2, rounds: ticks / 20 }],
    cost: "ms",
    async lines(ours, { n, ticks, peer }) {
      const luanti = await peer("luanti-paths", { side: 63, trips: n(50), rounds: ticks / 60 });
      return [
        figure("One findPath", ours, "ms", "ms"),
        figure("One of Luanti's find_path", luanti, "ms", "ms"),
        atLeast(5, ratio("Luanti ÷ Modyard", luanti, ours, "ms")),
        figure("All of them the first time, which builds the mesh", ours, "coldMs", "ms"),
      ];
    },
  },

  wire: {
    title: (n) => `Wire: all ${n(10_000)} movers to one peer in every send, within 1 cm`,
    ours: ({ n, warm, ticks }) => ["trials/wire", { movers: n(10_000), warm: warm / 3, sends: ticks / 3 }],
    cost: "ms",
    async lines(ours, { n, warm, ticks, peer }) {
      const other = await peer("colyseus", { movers: n(10_000), warm: warm / 3, sends: ticks / 3 });
      return Object.entries({ bytes: "bytes", ms: "time" }).flatMap(([key, what]) => [
        figure(`Modyard's ${what} a send`, ours, key, key),
        figure(`@colyseus/schema's ${what} a send`, other, key, key),
        atLeast(3, ratio(`Its ${what} ÷ Modyard's`, other, ours, key)),
      ]);
    },
  },

  big: {
    title: (n) =>
      `Big session: ${n(100)} scripted mods, ${n(100_000)} solid entities of which ${n(10_000)} move, ${n(100)} walking peers`,
    ours: ({ n, warm, ticks }) => [
      "trials/session",
      {
        mods: n(100),
        movers: n(10_000),
        stills: n(90_000),
        solid: true,
        players: n(100),
        warm: warm * 2,
        ticks: ticks * 2,
      },
    ],
    cost: "cpuMs",
    lines: async (ours, run) => [
      ...sessionLines(ours).slice(0, -1),
      under(16.7, figure("A tick, by the wall clock", ours, "ms", "ms"), "p99"),
      ...overLuanti(ours, await luantiOf(run)),
      figure("Sent to a peer", ours, "kbPerSecond", "KB/s"),
      atMost(32, figure("Sent to the peer that got most", ours, "mostKbPerSecond", "KB/s")),
      atMost(0, figure("Movers within 20 m that a send left out", ours, "nearMissed", "")),
      atMost(1, figure("The stalest mover in view", ours, "stalestSeconds", "s")),
      figure("The largest error of an update", ours, "mostErrorCm", "cm"),
      figure("The players' pace among the boxes", ours, "walkSpeed", "m/s"),
    ],
  },

  snapshots: {
    title: (n) => `Snapshots: a day of play with ${n(10_000)} movers`,
    ours: ({ n, ticks }) => ["trials/snapshots", { movers: n(10_000), minutes: ticks / 40 }],
    cost: "dayMb",
    async lines(ours, run) {
      const tick = await run.trial(...ROWS.tick.ours(run));
      const share = ratio("That, as a share of the `tick` row's CPU", ours, tick, "cpuMs");
      return [
        figure("CPU that they add to the save process, for each tick", ours, "cpuMs", "ms"),
        under(3, { ...share, value: share.value && share.value * 100, unit: "%" }),
        figure("The save without snapshots", ours, "saveMb", "MB"),
        figure("The save after a day", ours, "dayMb", "MB"),
        atMost(40, ratio("After a day ÷ without", ours, { ...ours, dayMb: ours.saveMb }, "dayMb")),
      ];
    },
  },

  rollback: {
    title: (n) => `Rollback: ${n(10_000)} solid movers and a player, until the next tick is sent`,
    ours: ({ n, ticks }) => ["trials/rollback", { movers: n(10_000), runs: ticks / 120 }],
    cost: "ms",
    lines: (ours) => [
      under(2000, figure("The whole world", ours, "ms", "ms")),
      under(2000, figure("With --only, for the movers' mod", ours, "onlyMs", "ms")),
    ],
  },

  start: {
    title: (n) => `Start: ${n(100)} scripted mods, from the command to the first tick`,
    ours: ({ n, ticks }) => ["trials/start", { mods: n(100), runs: 1 + Math.floor(ticks / 75) }],
    cost: "ms",
    lines: (ours) => [
      under(1000, figure("With a warm cache", ours, "ms", "ms")),
      figure("Just after an edit of one script", ours, "editedMs", "ms"),
      figure("With an empty cache", ours, "coldMs", "ms"),
    ],
  },

  props: {
    title: (n) => `Props: loading a map of ${n(100_000)} scripted objects, with an empty cache`,
    ours: ({ n, ticks }) => ["trials/props", { props: n(100_000), runs: Math.ceil(ticks / 200) }],
    cost: "ms",
    async lines(ours, run) {
      const [module, options] = ROWS.props.ours(run);
      return [
        under(5000, figure("All of one size", ours, "ms", "ms")),
        under(
          5000,
          figure("Each of its own size", await run.trial(module, { ...options, isVaried: true }), "ms", "ms"),
        ),
      ];
    },
  },

  zod: {
    title: () => "zod/mini: loading scripts that import it, with an empty cache",
    ours: ({ ticks }) => ["trials/zod", { mods: 1, runs: Math.ceil(ticks / 120) }],
    async lines(ours, { n, ticks, trial }) {
      const many = await trial("trials/zod", { mods: n(100), runs: Math.ceil(ticks / 200) });
      return [figure("One mod", ours, "ms", "ms"), under(1000, figure(`${n(100)} mods`, many, "ms", "ms"))];
    },
  },
};

function sessionLines(ours) {
  return [
    figure("CPU a tick", ours, "cpuMs", "ms"),
    figure("Of that, the simulation's", ours, "simulationMs", "ms"),
    figure("Of that, the save process's", ours, "savesMs", "ms"),
    figure("A tick, by the wall clock", ours, "ms", "ms"),
  ];
}

function luantiOf({ n, warm, ticks, peer }) {
  return peer("luanti", { movers: n(10_000), warm, ticks });
}

function overLuanti(ours, luanti) {
  const step = { ...luanti, ms: luanti.cpuMs };
  const median = ratio("The median tick ÷ Luanti's step in `tick`", ours, step, "ms");
  const p99 = ratio("The p99 ÷ Luanti's step", { ...ours, ms: ours.ms?.p99 }, step, "ms");
  return [atMost(0.5, median), atMost(0.8, p99)];
}

async function besideLuanti(ours, run, times: number) {
  const luanti = await luantiOf(run);
  return [figure(LUANTI, luanti, "cpuMs", "ms"), atLeast(times, ratio("Luanti ÷ Modyard", luanti, ours, "cpuMs"))];
}
