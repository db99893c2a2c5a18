// One fleet, which these cases take through each fault in turn: they depend on their order.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { type JoinSessionOptions, joinSession, type Peer } from "../../host/node-peer/index.ts";
import { connect, type PeerSocket, SessionEnded, socketAddress, TicketNeeded } from "../../host/peer/connection.ts";
import { fetchOffer } from "../../host/peer/download.ts";
import { modyardIn } from "../support/command.ts";
import { COUNTER, describeWithRedis, freePort, type Node, startFleetNode, startRedis } from "../support/fleet.ts";
import { childrenOf, isRunning } from "../support/processes.ts";
import { mod, writeFiles } from "../support/workshop.ts";

const SECRET = "s3cret/of@redis";
const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

describeWithRedis("three nodes on one Redis", () => {
  const folder = mkdtempSync(join(tmpdir(), "modyard-fleet-"));
  const modyard = modyardIn(folder);
  const everyNode: Node[] = [];
  const peers: Peer[] = [];
  let redisPort: number;
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let [a, b, c] = [] as Node[];
  let [ada, bob, cyd] = [] as Bot[];
  type Bot = Awaited<ReturnType<typeof bot>>;

  const redisUrl = (password = SECRET) => `redis://:${encodeURIComponent(password)}@127.0.0.1:${redisPort}`;
  const redisCli = (...args: string[]) =>
    execFileSync("redis-cli", ["-p", String(redisPort), "--no-auth-warning", "-a", SECRET, ...args], {
      encoding: "utf8",
    }).trim();
  const roomOf = ({ peer }: Bot) => peer.url.split("/").at(-2) as string;
  const nodeOf = ({ peer }: Bot) => everyNode.findLast(({ url }) => peer.url.startsWith(url)) as Node;
  const listed = async (node: Node) => (await node.lobby()).rooms.map(({ id }) => id);

  async function startNode(name: string, ...args: string[]) {
    const paths = ["--workshop", join(folder, "workshop"), "--kinds", join(folder, name)];
    const node = await startFleetNode([...paths, "--redis", redisUrl(), "--metrics", ...args]);
    everyNode.push(node);
    return node;
  }

  async function bot(url: string, options: JoinSessionOptions) {
    const heard: string[] = [];
    const peer = await joinSession(url, { ...options, onEvent: (event) => "text" in event && heard.push(event.text) });
    peers.push(peer);
    return { peer, heard };
  }

  async function playsOn({ peer, heard }: Bot) {
    const line = `line ${heard.length}`;
    peer.chat(line);
    await until(() => expect(heard).toContain(line));
  }

  /** A bare hello, with nothing to ask for another ticket. */
  async function greet(address: string, token: string, ticket?: string, notice = (_: string) => {}) {
    const { mods } = await fetchOffer({ address });
    const socket = new WebSocket(socketAddress(address));
    const hello = { name: token, token: token.padEnd(16, "."), mods, ...(ticket && { ticket }) };
    await connect(socket as PeerSocket, hello, { packet() {}, closed() {}, notice });
    return socket;
  }

  beforeAll(async () => {
    const kinds = {
      "arena.toml": '[session]\nname = "Arena"\n[network]\nmax_players = 3',
      "brief/server.toml": '[network]\npassword = "open sesame"\n[fleet]\nempty_seconds = 0.3\nseat_seconds = 0.1',
      "home.toml": '[session]\nname = "Home"\n[fleet]\nsave = "home.db"',
    };
    writeFiles(join(folder, "workshop"), {
      ...mod("ada:counter", "", COUNTER),
      "server.toml":
        '[network]\nproxies = ["127.0.0.1"]\n[fleet]\nmax_rooms = 2\nmax_rooms_per_address = 4\ndrain_seconds = 600\nempty_seconds = 600\nseat_seconds = 600',
    });
    for (const name of ["a", "b", "c"]) writeFiles(join(folder, name), kinds);
    writeFiles(join(folder, "c"), { "rare.toml": "" });
    expect(modyard("host", "--config", "b/home.toml", "--save", "b/home.db", "--ticks", "0").status).toBe(0);
    redisPort = await freePort();
    redis = await startRedis(redisPort, SECRET);
    [a, b, c] = await Promise.all(["a", "b", "c"].map((name) => startNode(name)));
  }, 120_000);

  afterAll(async () => {
    await Promise.all(peers.map((peer) => peer.leave()));
    await Promise.all(everyNode.map((node) => node.signal("SIGINT")));
    await redis?.signal("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  });

  test("rooms that are asked of one node go to the least loaded, and bots meet in one through any node", async () => {
    [ada, bob, cyd] = await Promise.all(["ada", "bob", "cyd"].map((name) => bot(a.url, { name, create: "arena" })));
    [ada, bob, cyd] = [a, b, c].map((node) => [ada, bob, cyd].find((each) => nodeOf(each) === node) as Bot);
    expect([ada, bob, cyd].map((each) => each && nodeOf(each).url)).toEqual([a.url, b.url, c.url]);

    const guest = await bot(c.url, { name: "<b>guest</b>", room: roomOf(ada) });
    guest.peer.chat("hello");
    await until(() => expect(ada.heard).toContain("hello"));
    await until(async () =>
      expect((await b.lobby()).rooms.find(({ id }) => id === roomOf(ada))).toEqual({
        ...{ id: roomOf(ada), kind: "arena", name: "Arena", url: ada.peer.url, locked: false, saved: false },
        ...{ map: "modyard:greybox/map/flat", mods: expect.arrayContaining(["ada:counter"]) },
        ...{ players: 2, maxPlayers: 3, names: [ada.peer.name, "<b>guest</b>"] },
        ...{ taken: 2, claims: Array(4).fill(expect.any(String)), salt: expect.any(String), endsIn: null },
      }),
    );
    const anyone = await bot(b.url, {});
    expect(anyone.peer.url).toBe(ada.peer.url);
    await Promise.all([guest.peer.leave(), anyone.peer.leave()]);
  });

  test("a ticket holds a place and is good once, and a peer whose connection drops keeps its seat", async () => {
    const { url } = bob.peer;
    const path = `rooms/${roomOf(bob)}/ticket`;
    await expect(greet(url, "eve")).rejects.toThrow(TicketNeeded);
    const [first, second] = [await a.post(path), await c.post(path)];
    expect(await a.post(path)).toMatchObject({ status: 409, reason: expect.stringContaining("full") });
    await expect(greet(cyd.peer.url, "dan", first.ticket)).rejects.toThrow(TicketNeeded);

    const dropped = await greet(url, "dan", first.ticket);
    await expect(greet(url, "eve", first.ticket)).rejects.toThrow("has been used");
    dropped.terminate();
    await until(() => expect(b.logs.map(({ message }) => message)).toContain("dan left."));
    expect((await a.post(path)).status).toBe(409);
    for (const socket of [await greet(url, "dan"), await greet(url, "eve", second.ticket)]) socket.close();
    await until(async () => expect((await a.post(path)).status).toBe(200));
  });

  test("play has the content check of any host", async () => {
    writeFiles(join(folder, "stale"), mod("ada:other"));
    const joining = joinSession(cyd.peer.url, { workshop: join(folder, "stale") });
    await expect(joining).rejects.toThrow("ada:counter: missing");
  });

  test("a kind with a password tells nothing of itself, opens only for that password, and closes when empty", async () => {
    const { kinds } = await a.lobby();
    expect(kinds.find(({ id }) => id === "brief")).toMatchObject({ locked: true, map: null, mods: [] });
    expect((await a.post("kinds/brief")).status).toBe(401);
    expect((await a.post("kinds/brief", { authorization: "Bearer wrong" })).status).toBe(401);
    const { status, room, url } = await a.post("kinds/brief", { authorization: "Bearer open%20sesame" });
    expect(status).toBe(200);
    await until(() =>
      expect(everyNode.flatMap(({ logs }) => logs)).toContainEqual(
        expect.objectContaining({ room, message: "The session has closed." }),
      ),
    );
    await until(() => expect(redisCli("hlen", "roomcaches")).toBe("3"));
    await expect(joinSession(url)).rejects.toThrow("That session has closed");
  });

  test("a kind goes to a node that offers it, and creating is limited for each node and each address", async () => {
    const rare = await a.post("kinds/rare");
    expect(rare.url.startsWith(c.url)).toBe(true);
    const stranger = { "x-forwarded-for": "192.0.2.7" };
    expect(await b.post("kinds/rare", stranger)).toMatchObject({
      status: 503,
      reason: expect.stringContaining("all the sessions"),
    });
    expect(await b.post("kinds/arena")).toMatchObject({
      status: 429,
      reason: expect.stringContaining("max_rooms_per_address is 4"),
    });
    for (const kind of ["nothing", "__proto__", "constructor"])
      expect((await b.post(`kinds/${kind}`)).status).toBe(410);
    expect((await b.post("kinds/arena", { ...stranger, origin: "https://elsewhere.example" })).status).toBe(403);
    expect((await fetch(`${a.url}matchmake/create/modyard-session`, { method: "POST" })).status).toBe(404);
  });

  test("a saved world opens once, on the node that has its file", async () => {
    const visitors = await Promise.all([bot(a.url, { create: "home" }), bot(c.url, { room: "home" })]);
    expect(visitors.map(({ peer }) => peer.url)).toEqual(Array(2).fill(`${b.url}rooms/home/`));
    await until(() => expect(visitors.flatMap(({ heard }) => heard).sort()).toEqual(["visit 1", "visit 2"]));
    await Promise.all(visitors.map(({ peer }) => peer.leave()));
  });

  test("a node's metrics sum its sessions by kind", async () => {
    await until(async () => {
      const text = await (await fetch(`${b.url}metrics`)).text();
      for (const line of [
        'modyard_peers{kind="arena"} 1',
        'modyard_sessions{kind="home"} 1',
        'modyard_sessions{kind="brief"} 0',
        'modyard_peers{kind="brief"} 0',
        "modyard_fleet_matchmaking_up 1",
      ]) {
        expect(text.split("\n")).toContain(line);
      }
    });
  });

  test("without Redis sessions go on and the lobby says why it cannot help; an empty Redis is told everything again", async () => {
    const before = await listed(a);
    expect(before).toHaveLength(5);
    await redis.signal("SIGKILL");
    for (const answer of [
      await a.ask("lobby.json"),
      await b.post("kinds/arena"),
      await c.post(`rooms/${roomOf(ada)}/ticket`),
    ]) {
      expect(answer).toMatchObject({ status: 503, reason: expect.stringContaining("cannot reach Redis") });
    }
    expect(await a.ask("healthz")).toEqual({ status: "ok", matchmaking: false });
    await Promise.all([ada, bob, cyd].map(playsOn));
    await (await bot(ada.peer.url, { name: "by its own address" })).peer.leave();

    redis = await startRedis(redisPort, SECRET);
    for (const node of [a, b, c]) await until(async () => expect(await listed(node)).toEqual(before));
    expect(redisCli("hget", "modyard:worlds", "home")).toBe(b.url);
    await (await bot(c.url, { room: roomOf(ada) })).peer.leave();
  });

  test("a killed node's rooms leave the list and its processes end, while the others play on", async () => {
    const children = (["simulation", "saves"] as const).flatMap((program) => childrenOf(c.pid, program));
    expect(children).toHaveLength(4);
    await c.signal("SIGKILL");
    expect((await cyd.peer.closed)?.message).toContain("lost");
    await until(async () => expect(await listed(a)).toEqual([roomOf(ada), roomOf(bob), "home"].sort()));
    expect((await a.post(`rooms/${roomOf(cyd)}/ticket`)).status).toBe(410);
    await Promise.all([ada, bob].map(playsOn));
    await until(() => expect(children.filter(isRunning)).toEqual([]));
    await until(() => expect([redisCli("hlen", "roomcaches"), redisCli("hlen", "modyard:nodes")]).toEqual(["3", "2"]));
  });

  test("a draining node takes nothing new, tells its players, and ends when they have gone", async () => {
    const last = await bot(a.url, { room: "home" });
    const { ticket } = await a.post("rooms/home/ticket");
    const status = b.signal("SIGTERM");
    for (const { heard } of [bob, last])
      await until(() => expect(heard.join()).toMatch(/shutting down, and this session ends in (600|59\d) s/));
    const told: string[] = [];
    const late = await greet(last.peer.url, "late", ticket, (text) => void told.push(text));
    await until(() => expect(told).toEqual([expect.stringMatching(/shutting down, and this session ends in \d+ s/)]));
    expect((await fetch(`${b.url}healthz`)).status).toBe(503);
    await until(async () => {
      const { rooms, kinds } = await a.lobby();
      const ending = rooms.filter(({ endsIn }) => endsIn !== null);
      expect(ending.map(({ id, players }) => [id, players])).toEqual([
        [roomOf(bob), 1],
        ["home", 2],
      ]);
      expect(kinds.find(({ id }) => id === "home")?.unavailable).toContain("is shutting down");
    });
    expect((await a.post(`rooms/${roomOf(bob)}/ticket`)).reason).toContain("shutting down");
    const { url } = await b.post("kinds/arena");
    expect(url.startsWith(a.url)).toBe(true);
    await playsOn(bob);
    late.close();
    await Promise.all([bob.peer.leave(), last.peer.leave()]);
    expect(await status).toBe(0);
    expect(redisCli("hlen", "modyard:nodes")).toBe("1");
  });

  test("a world whose node is down says so, is not opened from a copy, and comes back with its node as it was", async () => {
    copyFileSync(join(folder, "b/home.db"), join(folder, "c/home.db"));
    c = await startNode("c");
    expect(c.logs.map(({ message }) => message).join()).toContain(`The world home is pinned to ${b.url}`);
    const down = "The node that holds this world is down";
    expect((await a.lobby()).kinds.find(({ id }) => id === "home")?.unavailable).toContain(down);
    for (const node of [a, c]) await expect(joinSession(node.url, { create: "home" })).rejects.toThrow(down);
    expect(existsSync(join(folder, "a/home.db"))).toBe(false);

    b = await startNode("b", "--port", new URL(b.url).port);
    const back = await bot(c.url, { room: "home" });
    await until(() => expect(back.heard).toEqual(["visit 5"]));
    expect(await b.signal("SIGINT")).toBe(0);
    expect(await back.peer.closed).toBeInstanceOf(SessionEnded);
  });

  test("a wrong password for Redis stops the start, and no password ever reaches a log", async () => {
    const refusal = await startFleetNode(["--workshop", join(folder, "workshop")], {
      MODYARD_REDIS: redisUrl("s3cret-but-wrong"),
    }).catch(String);
    expect(refusal).toMatch(/Cannot use Redis at 127.0.0.1:\d+: WRONGPASS/);
    const logs = everyNode.flatMap((node) => node.logs);
    expect(JSON.stringify([logs, refusal])).not.toMatch(/s3cret|sesame/);
    expect(logs.filter(({ level }) => level === "error" || level === "stderr")).toEqual([]);
  });
});
