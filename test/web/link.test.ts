import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { stayJoined } from "../../host/web/player/link.ts";
import { PROTOCOL_VERSION } from "../../host/wire/handshake.ts";

const offerOf = (name) => ({
  protocol: PROTOCOL_VERSION,
  name,
  contentCheck: "hash",
  mods: [],
  catalog: "0".repeat(64),
});
const WELCOME = { type: "welcome", playerId: "ada" };
const refusal = (reason) => ({ type: "refused", reason, details: [] });

/** A host that gives each connection the next of `turns`, to bring about orders of events that a real one rarely has. */
async function join(turns, load = async () => {}) {
  const host = { offer: offerOf("first") };
  const server = createServer((_, response) => response.end(JSON.stringify(host.offer))).listen(0, "127.0.0.1");
  const sockets = new WebSocketServer({ server }).on("connection", async (socket) => {
    await once(socket, "message");
    const send = (...all) => {
      for (const message of all)
        socket.send(typeof message === "number" ? Uint8Array.of(message) : JSON.stringify(message));
    };
    turns.shift()({ host, send, socket });
  });
  onTestFinished(() => {
    sockets.close();
    server.close().closeAllConnections();
  });
  await once(server, "listening");
  const log = [];
  const ended = stayJoined(
    { address: `http://127.0.0.1:${server.address().port}/`, name: "ada", token: "secret" },
    {
      async load({ name }) {
        await load(name);
        log.push(name);
      },
      joined: () => log.push("joined"),
      packet: ([byte]) => log.push(byte),
      lost: () => log.push("lost"),
    },
  );
  return { log, ended };
}

test("packets that follow an offer wait for its files", async () => {
  const [files, asked, turn] = [Promise.withResolvers(), Promise.withResolvers(), Promise.withResolvers()];
  const { log, ended } = await join([turn.resolve], async (name) => {
    if (name === "first") return;
    asked.resolve();
    await files.promise;
  });
  const { send, socket } = await turn.promise;
  send(WELCOME, 1, { type: "offer", offer: offerOf("second") }, 2, 3);
  socket.ping();
  await Promise.all([asked.promise, once(socket, "pong")]);
  expect(log).toEqual(["first", "joined", 1]);
  files.resolve();
  await vi.waitFor(() => expect(log).toEqual(["first", "joined", 1, "second", 2, 3]));
  send(refusal("Kicked."));
  expect((await ended).reason).toBe("Kicked.");
});

test("a dropped connection is made again, and a refusal ends that", async () => {
  const drop = ({ send, socket }) => {
    send(WELCOME);
    socket.close();
  };
  const { log, ended } = await join([drop, ({ send }) => send(refusal("Banned."))]);
  expect((await ended).reason).toBe("Banned.");
  expect(log).toEqual(["first", "joined", "lost", "first"]);
});

test("a refusal that comes of a reload between the offer and the hello is tried again", async () => {
  const reload = ({ host, send }) => {
    host.offer = offerOf("second");
    send(refusal("Your mods differ."));
  };
  const { log, ended } = await join([reload, ({ send }) => send(WELCOME, refusal("Kicked."))]);
  expect((await ended).reason).toBe("Kicked.");
  expect(log).toEqual(["first", "lost", "second", "joined"]);
});
