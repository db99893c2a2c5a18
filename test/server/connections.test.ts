import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { CONNECTIONS_PER_PLAYER } from "../../host/server/http/web-server.ts";
import { subnetOf } from "../../host/server/peers/addresses.ts";
import { BanList } from "../../host/server/peers/bans.ts";
import { MAX_MESSAGE_BYTES, MESSAGE_RATE } from "../../host/server/peers/client-connection.ts";
import { cleanName } from "../../host/server/peers/hello.ts";
import { MAX_BACKLOG_BYTES } from "../../host/server/peers/packet-sender.ts";
import { Section } from "../../host/wire/packet.ts";
import { folderWith, writeFiles } from "../support/workshop.ts";
import { gateWith, PROXIED, SOON, sync } from "./support.ts";

const moves = (count: number) => Buffer.concat(Array(count).fill(Buffer.of(1, 1, 0, 127, 127, 0, 0, 0, 0)));
const refused = (words: string) => expect.objectContaining({ type: "refused", reason: expect.stringContaining(words) });
const welcome = expect.objectContaining({ type: "welcome" });

describe("the hello", () => {
  test("one that is malformed, of another version or with a short token is refused with a sentence", async () => {
    const { greet, inputs } = await gateWith();
    expect((await greet("a", { protocol: 99, mods: 1 })).answer).toEqual(
      refused("this peer version 99. The host must"),
    );
    expect((await greet("a", { token: "short" })).answer).toEqual(refused("at least 16"));
    for (const fields of [{ name: 5 }, { token: null }, { mods: [null] }, { mods: {} }, { type: "" }, { password: [] }])
      expect((await greet("a", fields)).answer).toEqual(refused("not Modyard's protocol"));
    expect(inputs).toEqual([]);
  });

  test.each([
    ["  Ada \t Lovelace\n", "Ada Lovelace"],
    ["<b>ada</b> & 'co'", "<b>ada</b> & 'co'"],
    ["\u001b[2Ja\u202eb\u200bc\ud800", "[2Jabc"],
    ["Zoe\u0308", "Zoë"],
    ["👩‍🚀", "👩‍🚀"],
    ["😀".repeat(40), "😀".repeat(32)],
    [`x${"\u0336".repeat(30)}`, `x${"\u0336".repeat(4)}`],
    ["\u3164\u200d", "Player"],
  ])("the name %j becomes %j", (typed, cleaned) => expect(cleanName(typed)).toBe(cleaned));

  test("a second connection with the same token takes over, even in a full session, and an id is no token", async () => {
    const { greet, inputs, logs } = await gateWith({ maxPlayers: 1 });
    const first = await greet("ada");
    const { playerId } = first.answer;
    expect(logs).toEqual([`ada joined from 127.0.0.1, with the id ${playerId}.`]);
    expect((await greet("eve", { token: playerId })).answer).toEqual(refused("full"));
    expect((await greet("ada2", { token: "the secret token of ada" })).answer.playerId).toBe(playerId);
    await first.closed;
    expect(first.told[1]).toEqual(refused("somewhere else"));
    expect(inputs.map(({ kind, name }) => `${kind} ${name}`)).toEqual(["join ada", "leave ada", "join ada2"]);
  });

  test("a connection that never finishes its request or its hello is closed", async () => {
    const { listener, open, logs } = await gateWith({ handshakeSeconds: 0.5 });
    const stalled = ["", "GET / HTTP/1.1\r\nHost: 127"].map((start) => {
      const socket = connect(listener.port, "127.0.0.1").resume();
      socket.write(start);
      return once(socket, "close");
    });
    await Promise.all([...stalled, (await open()).closed]);
    expect(logs).toEqual([expect.stringContaining("No hello came")]);
  });

  test("only so many refusals are logged, and the next line counts the rest", async () => {
    const { get, logs, session } = await gateWith();
    for (let count = 0; count < 100; count++) await get("/", { host: "other.example" });
    expect(logs.length).toBeLessThan(70);
    session.tick += 60;
    await get("/", { host: "other.example" });
    const counted = logs.map((line) => 1 + Number(/\((\d+) earlier/.exec(line)?.[1] ?? 0));
    expect(counted.reduce((sum, count) => sum + count)).toBe(101);
  });
});

describe("connections", () => {
  test("a hundred bots join from this machine by default", async () => {
    const { greet, listener } = await gateWith();
    await Promise.all(Array.from({ length: 100 }, (_, bot) => greet(`bot ${bot}`)));
    expect(listener.players()).toHaveLength(100);
  });

  test("one address has only so many players, an IPv6 network is one address, and a forged hop is ignored", async () => {
    const { greet } = await gateWith({ ...PROXIED, maxPlayersPerAddress: 1 });
    const answerFrom = async (from: string) => (await greet(from, {}, { from })).answer;
    for (const from of ["192.0.2.1", "192.0.2.2", "2001:db8::1"]) expect(await answerFrom(from)).toEqual(welcome);
    for (const from of ["192.0.2.9, 192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2:5000", "[2001:db8:0:0:5::2]:80"])
      expect(await answerFrom(from), from).toEqual(refused("max_players_per_address"));
    expect(subnetOf("2001:DB8:1:2:3:4:5:6")).toBe("2001:db8:1:2::/64");
  });

  test("X-Forwarded-For counts for nothing unless a listed proxy sent it", async () => {
    const { greet, listener } = await gateWith();
    await greet("ada", {}, { from: "192.0.2.1" });
    expect(listener.players()).toMatchObject([{ name: "ada", address: "127.0.0.1" }]);
  });

  test("one address has only so many connections, and gets them back as they close", async () => {
    const { listener, get } = await gateWith({ maxPlayersPerAddress: 1, handshakeSeconds: 60 });
    const idle = Array.from({ length: CONNECTIONS_PER_PLAYER }, () => connect(listener.port, "127.0.0.1"));
    onTestFinished(() => idle.forEach((socket) => void socket.destroy()));
    await Promise.all(idle.map((socket) => once(socket, "connect")));
    await expect(get("/")).rejects.toThrow();
    idle[0].destroy();
    await expect.poll(async () => (await get("/")).status, SOON).toBe(200);
  });

  test("an address that joins and leaves without end is made to wait", async () => {
    const { open } = await gateWith(PROXIED);
    const churn = async () => {
      for (let count = 0; count < 1000; count++) (await open({ from: "192.0.2.1" })).socket.terminate();
    };
    await expect(churn()).rejects.toThrow("429");
    await open({ from: "192.0.2.2" });
  });
});

describe("what a peer sends", () => {
  test.each([
    ["an unknown tag", Buffer.of(99), "no message with the tag 99"],
    ["text", "hello again", "only the hello is text"],
    ["a long message", moves(2000), `over ${MAX_MESSAGE_BYTES} bytes`],
  ])("%s ends the connection, and reaches no simulation", async (_, message, words) => {
    const { greet, kinds } = await gateWith();
    const ada = await greet("ada");
    ada.socket.send(message);
    ada.socket.send(moves(1));
    await ada.closed;
    expect(ada.told[1]).toEqual(refused(words));
    expect(kinds()).toEqual(["join", "leave"]);
  });

  test("a huge hello is not read", async () => {
    const { open, logs } = await gateWith();
    const { socket, closed } = await open();
    socket.on("error", () => {}).send("x".repeat(2 ** 20));
    await closed;
    expect(logs).toEqual([expect.stringContaining("Max payload size exceeded")]);
  });

  test("an hour of moves passes when the ticks pass too, and a flood does not", async () => {
    const { greet, session, kinds } = await gateWith();
    const ada = await greet("ada");
    for (let sent = 0; sent < 216_000; sent += 1800) {
      ada.socket.send(moves(1800));
      await sync(ada);
      session.tick += 1800;
    }
    expect(kinds()).not.toContain("leave");
    for (let sent = 0; sent < 3 * MESSAGE_RATE.burst; sent += 1000) ada.socket.send(moves(1000));
    // On a slow machine, heartbeats come before the refusal.
    await ada.closed;
    expect(ada.told.at(-1)).toEqual(refused("far more than a player could"));
  });
});

describe("what a peer reads", () => {
  const packet = (section: number, size: number) => Buffer.alloc(size, section).fill(0, 0, 1);
  async function reader(network = {}) {
    const gate = await gateWith(network);
    const ada = await gate.greet("ada");
    const step = (...packets: Buffer[]) => {
      gate.session.tick++;
      for (const each of packets) gate.seats.get("ada").send(each);
    };
    return { ...gate, ada, step };
  }

  test("a peer that falls behind is paused at a bounded backlog, and goes on from a reset once it has caught up", async () => {
    const { ada, step, kinds, until } = await reader();
    for (let count = 0; count < 500; count++) step(packet(Section.cell, 100_000));
    expect(kinds()).toEqual(["join", "pause"]);
    await until("resume");
    expect(Buffer.concat(ada.packets).length).toBeLessThanOrEqual(MAX_BACKLOG_BYTES + 200_000);
    ada.packets.length = 0;
    for (const section of [Section.cell, Section.reset, Section.self]) step(packet(section, 10));
    await sync(ada);
    expect(ada.packets.map((bytes) => bytes[1])).toEqual([Section.reset, Section.self]);
  });

  test("the step in which a peer is paused still reaches it, since its chat is nowhere else", async () => {
    const { ada, step, kinds, until } = await reader();
    let steps = 0;
    for (; !kinds().includes("pause"); steps++) step(packet(Section.cell, 100_000), packet(Section.notice, 10));
    await until("resume");
    expect(ada.packets).toHaveLength(2 * steps);
  });

  test("a large view, or a long step, is no reason to pause a peer", async () => {
    const { ada, step, kinds } = await reader();
    const view = packet(Section.reset, 5 * MAX_BACKLOG_BYTES);
    step(view);
    step(...Array(30).fill(packet(Section.cell, 100_000)));
    await sync(ada);
    expect(kinds()).toEqual(["join"]);
    expect(ada.packets).toHaveLength(31);
    expect(ada.packets[0].equals(view)).toBe(true);
  });

  test("a peer that reads slowly stays through many timeouts, however much is made for it", async () => {
    const { ada, step, kinds } = await reader({ timeoutSeconds: 0.6 });
    ada.socket.on("ping", () => ada.socket.pause());
    for (let round = 0; round < 80; round++) {
      step(packet(Section.reset, 4 * MAX_BACKLOG_BYTES));
      ada.socket.resume();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    expect(kinds()).toContain("pause");
    expect(kinds()).not.toContain("leave");
  });

  test("a peer that reads nothing is dropped, whatever it sends", async () => {
    const { ada, until, logs } = await reader({ timeoutSeconds: 0.3 });
    ada.socket.on("error", () => {}).pause();
    const forging = setInterval(() => ada.socket.pong(Buffer.alloc(8)), 10);
    await until("leave").finally(() => clearInterval(forging));
    expect(logs.at(-1)).toBe("ada was dropped. The peer read nothing for 0.3 s.");
  });
});

describe("kicks and bans", () => {
  test("a kicked player is told why and may come back; namesakes need an id", async () => {
    const { greet, listener } = await gateWith();
    const ada = await greet("ada");
    listener.kick("ADA", "calm down");
    await ada.closed;
    expect(ada.told[1]).toEqual(refused("calm down"));
    expect((await greet("ada")).answer).toEqual(welcome);
    await greet("ada", { token: "another long secret" });
    expect(() => listener.kick("ada")).toThrow(ada.answer.playerId);
    expect(() => listener.kick("bob")).toThrow('Nobody here is "bob"');
  });

  test("a ban holds the player's id and address, lasts through a restart, and keeps what was edited by hand", async () => {
    const folder = folderWith();
    const network = { ...PROXIED, banFile: join(folder, "bans.toml") };
    const first = await gateWith(network);
    const [eve, local] = [await first.greet('e"ve', {}, { from: "192.0.2.1" }), await first.greet("local")];
    writeFiles(folder, { "bans.toml": '\ufeff[[ban]]\r\naddress = "198.51.100.0/24"\r\n' });
    first.listener.ban('e"ve', "griefing");
    expect(first.listener.ban("local")).toEqual({ id: local.answer.playerId, name: "local" });
    await eve.closed;
    expect(eve.told[1]).toEqual(refused("banned from this session: griefing"));

    const { greet, get, listener } = await gateWith(network);
    expect((await greet('e"ve', {}, { from: "192.0.2.2" })).answer).toEqual(refused("griefing"));
    expect((await greet("new", {}, { from: "192.0.2.1" })).answer).toEqual(refused("griefing"));
    expect((await get("/session.json", { "x-forwarded-for": "198.51.100.7" })).status).toBe(403);
    expect(listener.unban("192.0.2.1")).toMatchObject([{ name: 'e"ve' }]);
    expect((await greet('e"ve', {}, { from: "192.0.2.1" })).answer).toEqual(welcome);
    expect(new BanList(network.banFile).all).toHaveLength(2);
  });

  test.each([
    ["version = 2", "newer Modyard"],
    ['[[ban]]\naddress = "eve"', "bans.toml:2:11"],
    ['[[ban]]\nname = "eve"', "give it an id or an address"],
  ])("the list %j stops the start, and is left as it is", async (text, words) => {
    const banFile = join(folderWith({ "bans.toml": text }), "bans.toml");
    await expect(gateWith({ banFile })).rejects.toThrow(words);
    expect(readFileSync(banFile, "utf8")).toBe(text);
  });
});
