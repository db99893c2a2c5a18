import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../host/content/config.ts";
import { loadMods } from "../support/loading.ts";
import { folderWith, mod } from "../support/workshop.ts";

const tunable = mod(
  "a:b",
  '[settings.speed]\ndefault = 2.0\nmax = 5\n[settings.mode]\ndefault = "x"\nchoices = ["x", "y"]',
);
const withConfig = (text: string, request = {}) => loadMods([tunable, { "server.toml": text }], request);

test("with no server.toml, everything has its default", async () => {
  const { loaded, modOf } = await loadMods([tunable]);
  expect(loaded.config).toEqual({
    session: expect.objectContaining({
      name: "Modyard",
      seed: null,
      contentCheck: "hash",
      viewDistance: 160,
      admins: [],
    }),
    network: expect.objectContaining({ port: 7480, bind: "127.0.0.1" }),
    limits: DEFAULT_LIMITS,
    modLimits: {},
    grants: [],
  });
  expect(loaded.content.map).toEqual({
    name: "modyard:greybox/map/flat",
    ground: { kind: "flat", color: 0x5a9e4bff },
    spawns: [{ position: [0, 0, 0], yaw: 0 }],
    markers: [],
    props: [],
  });
  expect(modOf("a:b").settings).toEqual({ speed: 2, mode: "x" });
});

test("every key of server.toml is read, and a mod's limits lie over those for all", async () => {
  const { loaded, codes, modOf } = await withConfig(`
    [session]
    name = "Ours"
    seed = 7
    map = "modyard:greybox/map/flat"
    content_check = "Version"
    view_distance = 50
    admins = ["ada"]
    [network]
    port = 0
    bind = "::1"
    [limits]
    cpu_ms = 2.5
    heap_mb = 32
    [limits."a:b"]
    heap_mb = 64
    log_lines_per_second = 5
    [[grants]]
    mod = "a:b"
    change_entities_of = ["*"]
    [settings."a:b"]
    speed = 5`);
  expect(codes).toEqual([]);
  expect(loaded.config).toMatchObject({
    session: { name: "Ours", seed: 7, contentCheck: "version", viewDistance: 50, admins: ["ada"] },
    network: { port: 0, bind: "::1" },
    limits: { ...DEFAULT_LIMITS, cpuMs: 2.5, heapMb: 32 },
    modLimits: { "a:b": { ...DEFAULT_LIMITS, cpuMs: 2.5, heapMb: 64, logLinesPerSecond: 5 } },
    grants: [{ mod: "a:b", movePlayers: false, changeEntitiesOf: ["*"] }],
  });
  expect(modOf("a:b").settings).toEqual({ speed: 5, mode: "x" });
});

test("flags override server.toml, zero included", async () => {
  const file = '[session]\nseed = 7\nmods = []\nexclude = ["a:b"]\n[network]\nport = 1';
  const { loaded, order } = await withConfig(file, { seed: 0, port: 0, mods: ["a:b"] });
  expect(loaded.config).toMatchObject({ session: { seed: 0 }, network: { port: 0 } });
  expect(order).toEqual(["a:b"]);
});

test("another file, or an object, takes the place of the workshop's server.toml", async () => {
  const other = join(folderWith({ "x.toml": Buffer.from("\ufeff[session]\r\nseed = 2\r\n", "utf16le") }), "x.toml");
  expect((await withConfig("broken", { config: other })).loaded.config.session.seed).toBe(2);
  expect(
    (await withConfig("broken", { config: { session: { seed: 3, name: undefined } } })).loaded.config.session.seed,
  ).toBe(3);
  expect(await withConfig("", { config: { session: { sead: 3 } } })).toMatchObject({
    loaded: null,
    codes: ["unknown-key"],
  });
  expect(await withConfig("", { config: `${other}.gone` })).toMatchObject({ loaded: null, codes: ["missing-file"] });
});

test.each([
  ["[session]\nviewDistance = 5", "unknown-key server.toml:2:1", '"view_distance"'],
  ["port = 5", "unknown-key server.toml:1:1", "[network]"],
  ["[network]\nport = 70000", "bad-value server.toml:2:8", "65535"],
  ['[network]\nbind = "0.0.0.0:80"', "bad-value server.toml:2:8", "own key"],
  ['[limits."a:b"]\nheap = 64', "unknown-key server.toml:2:1", '"heap_mb"'],
  ["[limits]\nheap_mb = 1", "bad-value server.toml:2:11", "from 8"],
  ["[[grants]]\nmove_players = true", "missing-key server.toml:1:3", "mod ="],
  ['[session]\nmods = ["a:bb"]', "unknown-mod server.toml:2:9", '"a:b"'],
  ['[session]\ngamemode = "a:b"', "not-a-gamemode server.toml:2:12", "roles"],
  ['[session]\nmap = "moon"', "unknown-map server.toml:2:7", "map/flat"],
  ['[settings."a:b"]\nsped = 1', "unknown-key server.toml:2:1", '"speed"'],
  ['[settings."a:b"]\nspeed = 6', "bad-value server.toml:2:9", "at most 5"],
  ['[settings."a:b"]\nmode = 1', "bad-value server.toml:2:8", "quotes"],
  ["[session", "toml-syntax server.toml:1:", ""],
])("%j stops the start with %s", async (text, place, hint) => {
  expect(await withConfig(text)).toMatchObject({
    loaded: null,
    places: [expect.stringContaining(place)],
    diagnostics: [{ hint: expect.stringContaining(hint) }],
  });
});

test.each(['[session]\nexclude = ["a:c"]', '[limits."a:c"]', '[settings."a:c"]', '[[grants]]\nmod = "a:c"'])(
  "%j, for a mod that is not installed, is only a warning",
  async (text) => {
    expect(await withConfig(text)).toMatchObject({
      order: ["a:b"],
      diagnostics: [{ severity: "warning", code: "unknown-mod" }],
    });
  },
);
