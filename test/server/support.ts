import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { load } from "../../host/load/load.ts";
import { bundledWorkshop } from "../../host/runtime/package-paths.ts";
import { listen } from "../../host/server/http/listen.ts";
import { PROTOCOL_VERSION } from "../../host/wire/handshake.ts";

export const SOON = { timeout: 20_000, interval: 5 };
/** With this, a test says where a peer is from with `from`. */
export const PROXIED = { proxies: ["127.0.0.1"] };

let bundled: ReturnType<typeof load> | undefined;

/** A real listener before a session that only notes what it is told, so that a test decides what is sent and when. */
export async function gateWith(network = {}, { loaded = undefined, env = {} } = {}) {
  bundled ??= load({ workshop: bundledWorkshop, mods: [] });
  const [inputs, logs, seats] = [[], [], new Map()];
  const session = {
    loaded: loaded ?? (await bundled),
    tick: 0,
    join({ id, name, send }) {
      const seat = { peer: inputs.length, id, name, send };
      seats.set(name, seat);
      inputs.push({ kind: "join", name });
      return seat;
    },
    leave: ({ name }) => inputs.push({ kind: "leave", name }),
    input: (input) => inputs.push(input),
    log: (_, message) => logs.push(message),
  };
  const config = { ...session.loaded.config.network, port: 0, banFile: null, ...network };
  const listener = await listen(session, config, { env });
  onTestFinished(() => listener.close());

  async function open({ from = "", headers = {}, ...options } = {}) {
    const forwarded = from ? { "x-forwarded-for": from } : {};
    const socket = new WebSocket(`${listener.url}play`, { headers: { ...headers, ...forwarded }, ...options });
    const [told, packets] = [[], []];
    socket.on("message", (data, isBinary) => (isBinary ? packets.push(data) : told.push(JSON.parse(String(data)))));
    const closed = new Promise((resolve) => socket.on("close", resolve));
    onTestFinished(() => socket.terminate());
    await once(socket, "open");
    return { socket, told, packets, closed };
  }

  /** Says hello, and waits for the answer. */
  async function greet(name: string, fields = {}, options = {}) {
    const peer = await open(options);
    const mods = session.loaded.content.mods.map(({ id, version, hash }) => ({ id, version, hash, files: [] }));
    const token = `the secret token of ${name}`;
    peer.socket.send(JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, name, token, mods, ...fields }));
    await once(peer.socket, "message");
    return { ...peer, answer: peer.told[0] };
  }

  /** Sends the path exactly as it is written. */
  async function get(path: string, headers = {}, method = "GET") {
    const asking = request({ host: "127.0.0.1", port: listener.port, path, headers, method, agent: false }).end();
    const [response] = await once(asking, "response");
    return { status: response.statusCode, headers: response.headers, body: Buffer.concat(await response.toArray()) };
  }

  const kinds = () => inputs.map(({ kind }) => kind);
  const until = (kind: string) => expect.poll(kinds, SOON).toContain(kind);
  return { listener, session, inputs, kinds, until, logs, seats, open, greet, get };
}

/** Resolves once the host has handled all that this peer has sent. */
export async function sync({ socket }) {
  socket.ping();
  await once(socket, "pong");
}
