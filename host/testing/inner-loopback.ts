// Confined tests may open no socket, since neither Landlock nor seccomp can tell their ports from another program's.
// vitest runs this before each test file, so that servers in this process are reached through memory instead.
import type { NetConnectOpts, Server, Socket } from "node:net";
import { Duplex } from "node:stream";

const net = process.getBuiltinModule("node:net");
const ADDRESS = "127.0.0.1";
const ports = new Map<Server, number>();
let lastPort = 49_151;

/** One end of a connection, with as much of a socket's interface as HTTP and WebSocket use. */
class FakeSocket extends Duplex {
  readonly remoteAddress = ADDRESS;
  readonly setTimeout = () => this;
  readonly setNoDelay = () => this;
  readonly setKeepAlive = () => this;
  readonly ref = () => this;
  readonly unref = () => this;
  other: FakeSocket | undefined;

  override _read(): void {}

  override _write(chunk: Buffer, _: string, done: () => void): void {
    this.#deliver(Buffer.from(chunk));
    done();
  }

  override _final(done: () => void): void {
    this.#deliver(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#deliver(null);
    done(error);
  }

  /** Delivers asynchronously, as a socket would. */
  #deliver(chunk: Buffer | null): void {
    const { other } = this;
    if (chunk === null) this.other = undefined;
    if (other) setImmediate(() => other.push(chunk));
  }
}

function connect(
  options: NetConnectOpts & { host?: string; port?: number | string },
  onConnect?: () => void,
): FakeSocket {
  const [near, far] = [new FakeSocket({ allowHalfOpen: false }), new FakeSocket({ allowHalfOpen: false })];
  const isLocal = [undefined, ADDRESS, "localhost"].includes(options.host);
  const [server] = [...ports].find(([, port]) => isLocal && port === Number(options.port)) ?? [];
  if (!server) {
    const message = "connect ECONNREFUSED: the tests of an installed mod reach only the sessions that they start";
    return near.destroy(Object.assign(new Error(message), { code: "ECONNREFUSED" }));
  }
  [near.other, far.other] = [far, near];
  if (onConnect) near.once("connect", onConnect);
  setImmediate(() => {
    server.emit("connection", far as Duplex as Socket);
    near.emit("connect");
  });
  return near;
}

const { close } = net.Server.prototype;
Object.assign(net, { connect, createConnection: connect });
Object.assign(net.Server.prototype, {
  listen(this: Server, ...args: unknown[]) {
    ports.set(this, (typeof args[0] === "number" && args[0]) || ++lastPort);
    const last = args.at(-1);
    if (typeof last === "function") this.once("listening", () => last());
    setImmediate(() => this.emit("listening"));
    return this;
  },
  address(this: Server) {
    return ports.has(this) ? { address: ADDRESS, family: "IPv4", port: ports.get(this) } : null;
  },
  close(this: Server, onClose?: () => void) {
    ports.delete(this);
    return close.call(this, () => onClose?.());
  },
});
