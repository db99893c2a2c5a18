import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseNodes, type NodeRecord } from "../../host/fleet/directory.ts";
import { readNodeConfig } from "../../host/fleet/node-config.ts";
import { NodeKey } from "../../host/fleet/node-key.ts";
import { readRedisAddress } from "../../host/fleet/redis-address.ts";
import { WorldFiles } from "../../host/fleet/world-files.ts";
import { tokenForHost } from "../../host/node-peer/host-address.ts";
import { requirePackages } from "../../host/runtime/optional-packages.ts";
import { folderWith } from "../support/workshop.ts";

test("a kind takes the node's settings for what it does not say, and is warned of what it cannot say", async () => {
  const folder = folderWith({
    "workshop/server.toml": '[network]\npassword = "ours"\nmax_players = 9\n[fleet]\nempty_seconds = 5\nsave = "x.db"',
    "kinds/duel.toml": '\ufeff[network]\r\nmax_players = 2\r\nport = 1\r\n[fleet]\r\nsave = "worlds\\\\duel.db"\r\n',
    "kinds/bans.toml": "version = 1",
    "kinds/._duel.toml": "\0",
    "kinds/notes.txt": "",
  });
  const request = { workshop: join(folder, "workshop"), kinds: join(folder, "kinds") };
  const { kinds, diagnostics } = await readNodeConfig(request, new URL("https://a.example.com/one/"));
  expect([...kinds.keys()]).toEqual(["duel"]);
  expect(kinds.get("duel")).toMatchObject({
    description: { name: "duel" },
    loaded: { config: { session: { name: "duel" } } },
    network: { password: "ours", maxPlayers: 2, port: 7480, origins: ["https://a.example.com"] },
    fleet: { emptySeconds: 5, save: join(folder, "kinds/worlds/duel.db") },
  });
  expect(diagnostics.map(({ code, line }) => [code, line])).toEqual([
    ["no-effect", 6],
    ["node-key", 3],
  ]);
});

test.each([
  [{}, "There is no kind of session in"],
  [{ "Friday Races.toml": "" }, "to friday-races.toml"],
  [{ "race.toml": "", "race/server.toml": "" }, "are both the kind race"],
  [
    { "a.toml": '[fleet]\nsave = "x.db"', "b.toml": '[fleet]\nsave = "./x.db"' },
    "The kinds a and b both have the save",
  ],
  [{ "race.toml": "[fleet]\nempty_second = 1" }, 'did you mean "empty_seconds"'],
])("a folder of kinds with %j stops the start", async (files, message) => {
  await expect(readNodeConfig({ workshop: folderWith(), kinds: folderWith(files) }, undefined)).rejects.toThrow(
    message,
  );
});

test("load is a node's share of its own limit, and then its players", () => {
  const node = (id: string, rooms: number, free: number, players = 0) =>
    ({ id, rooms, free, players, draining: false, kinds: { race: {} } }) as unknown as NodeRecord;
  const nodes = [node("small", 1, 1), node("full", 0, 0), node("busy", 4, 12, 50), node("large", 4, 12, 3)];
  expect(chooseNodes({ nodes, rooms: [], pins: {} }, "race")).toMatchObject([
    { id: "large" },
    { id: "busy" },
    { id: "small" },
  ]);
});

test("a world that no node has the file of is opened nowhere", () => {
  const nodes = [{ free: 1, kinds: { home: { saved: true } }, made: ["home"], makeable: [] } as unknown as NodeRecord];
  expect(String(chooseNodes({ nodes, rooms: [], pins: {} }, "home"))).toContain("No node that is up has");
});

test("a kind that nobody offers is answered with those that are offered", () => {
  const nodes = [{ kinds: { race: {} } }, { kinds: { race: {}, duel: {} } }] as unknown as NodeRecord[];
  expect(String(chooseNodes({ nodes, rooms: [], pins: {} }, "rcae"))).toContain('Choose "duel" or "race".');
});

test("a world with no folder stops a node that is alone, and is left to the others by one that is not", () => {
  const home = { id: "home", fleet: { save: join(folderWith(), "no such", "home.db") } } as never;
  const logs: string[] = [];
  const open = (isAlone: boolean) => new WorldFiles([home], isAlone, (line) => logs.push(line));
  expect(() => open(true)).toThrow("there is no folder");
  expect(open(false)).toMatchObject({ held: new Set(), makeable: [] });
  expect(logs.join()).toMatch(/cannot write in .*no such/);
});

test("only the node that a message is sealed for can open it, and its size does not tell a password's", () => {
  const [a, b, other] = [new NodeKey(), new NodeKey(), new NodeKey()];
  const sealed = a.seal(b.publicKey, { password: "sésame" });
  expect(b.open(sealed)).toEqual({ password: "sésame" });
  expect(() => other.open(sealed)).toThrow();
  expect(Buffer.from(sealed.data, "base64").includes("password")).toBe(false);
  expect(a.seal(b.publicKey, { password: "x".repeat(100) }).data).toHaveLength(sealed.data.length);
});

test("a Redis address is read whole, and neither it nor its faults show the password", () => {
  const { options, shown, redact } = readRedisAddress("rediss://ada:p%40ss@db.example.com/3");
  const tls = { servername: "db.example.com" };
  expect(options).toEqual({ host: "db.example.com", port: 6379, db: 3, username: "ada", password: "p@ss", tls });
  expect([shown, redact("ERR with args: p@ss")]).toEqual(["db.example.com:6379", "ERR with args: ***"]);
  for (const typed of [
    "hunter2@db",
    "redis://:hunter2/x@db",
    "redis://:hunter2%@db",
    "redis://db?password=hunter2",
    "",
  ]) {
    expect(() => readRedisAddress(typed)).toThrow(/^The Redis address must be like (?!.*hunter2)/);
  }
});

test("a player is the same in every room of a node, and another at another node", () => {
  const at = (url: string) => tokenForHost("0123456789abcdef", new URL(url));
  expect(at("https://a.example.com/one/rooms/race-1/")).toBe(at("https://a.example.com/one/rooms/home/"));
  expect(at("https://a.example.com/one/rooms/home/")).not.toBe(at("https://a.example.com/two/rooms/home/"));
});

test("the packages that are missing are named in one command, at their versions", () => {
  const root = folderWith({
    "package.json": JSON.stringify({
      peerDependencies: { "@absent/one": "1.2.3", "absent-two": "4.5.6", here: "1.0.0" },
    }),
    "node_modules/here/index.js": "",
  });
  expect(() => requirePackages("It", ["here"], root)).not.toThrow();
  expect(() => requirePackages("It", ["@absent/one", "here", "absent-two"], root)).toThrow(
    /run: npm install --save-exact @absent\/one@1.2.3 absent-two@4.5.6$/,
  );
});
