import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { WebSocket } from "ws";
import type { Vec3 } from "../../../sdk/vectors.ts";
import { vec, ZERO } from "../../../sdk/vectors.ts";
import { loadForPeer } from "../../load/load.ts";
import { CHARACTER } from "../../physics/character-size.ts";
import { AVATAR_ARCHETYPE, type Notice } from "../../wire/packet.ts";
import type { Aim } from "../../wire/peer-messages.ts";
import { type Connection, connect, type PeerSocket, socketAddress } from "../connection.ts";
import { fetchOffer } from "../download.ts";
import { Mirror } from "../mirror.ts";
import type { MirroredEntity } from "../read-fields.ts";

export interface NodePeerOptions {
  readonly name: string;
  readonly workshop?: string | undefined;
  readonly token?: string | undefined;
  readonly password?: string | undefined;
  readonly onNotice?: (notice: Notice) => void;
}

/** A joined peer in a Node program. The harness and `joinSession` are both made of it. */
export class NodePeer {
  readonly mirror: Mirror;
  /** Resolves when the connection is over: with null after `leave`, or with what ended it. */
  readonly closed: Promise<Error | null>;
  /** Resolves with the first packet. */
  readonly arrived: Promise<void>;
  /** Of packets, in all. */
  bytesReceived = 0;
  aim: Aim = { yaw: 0, pitch: 0 };

  readonly #socket: WebSocket;
  readonly #connecting: Promise<Connection>;
  #connection: Connection | undefined;
  #sequence = 0;

  private constructor(
    url: string,
    options: NodePeerOptions,
    mods: Parameters<typeof connect>[1]["mods"],
    hasArchetype: (name: string) => boolean,
  ) {
    let arrive = (): void => {};
    let close = (_: Error | null): void => {};
    this.arrived = new Promise((resolve) => {
      arrive = resolve;
    });
    this.closed = new Promise((resolve) => {
      close = resolve;
    });
    this.mirror = new Mirror(hasArchetype, { notice: (notice) => options.onNotice?.(notice), updated: arrive });
    this.#socket = new WebSocket(socketAddress(url));
    const { name, token = randomBytes(24).toString("hex"), password } = options;
    this.#connecting = connect(
      this.#socket as PeerSocket,
      { name, token, mods, ...(password && { password }) },
      {
        packet: (bytes) => {
          this.bytesReceived += bytes.length;
          this.mirror.apply(bytes);
        },
        closed: close,
      },
    );
  }

  /** Resolves at the host's welcome, which comes before the first packet. */
  static async join(url: string, options: NodePeerOptions): Promise<NodePeer> {
    const offer = await fetchOffer({ address: url, password: options.password });
    const own =
      options.workshop === undefined
        ? null
        : await loadForPeer({ workshop: options.workshop, mods: offer.mods.map(({ id }) => id) });
    const known = own && new Set(own.archetypes.map(({ name }) => name));
    const hashes = new Set(offer.mods.map(({ hash }) => hash));
    const mods = (own ?? offer).mods.map((mod) => (hashes.has(mod.hash) ? { ...mod, files: [] } : mod));
    const peer = new NodePeer(url, options, mods, (name) => known?.has(name) ?? true);
    peer.#connection = await peer.#connecting;
    return peer;
  }

  get playerId(): string {
    return this.#connection?.playerId ?? "";
  }

  /** Feet. */
  get position(): Vec3 {
    return this.mirror.own?.position ?? ZERO;
  }

  /** What is in view, oldest first, without the avatars of players who have no body. */
  entities(): MirroredEntity[] {
    return [...this.mirror.entities.values()]
      .filter(({ archetype }) => archetype !== AVATAR_ARCHETYPE)
      .sort((a, b) => a.uid - b.uid);
  }

  lookAt(point: Vec3): void {
    const [x, y, z] = vec.sub(point, vec.add(this.position, [0, CHARACTER.eyeHeight, 0]));
    this.aim = { yaw: Math.atan2(x, z), pitch: Math.atan2(y, Math.hypot(x, z)) };
  }

  /** She keeps walking this way until she is told another. */
  walk(x: number, z: number, jump = false): void {
    this.send({ type: "move", sequence: ++this.#sequence, x, z, jump, hold: true, ...this.aim });
  }

  send(...messages: Parameters<Connection["send"]>): void {
    this.#connection?.send(...messages);
  }

  /** Resolves once the host has all that she has sent, and she has all that the host sent before that. */
  async sync(): Promise<void> {
    const socket = this.#socket;
    if (socket.readyState !== WebSocket.OPEN) return;
    await new Promise<void>((resolve) => {
      const done = (): void => {
        socket.off("pong", done).off("close", done);
        resolve();
      };
      socket.on("pong", done).on("close", done).ping();
    });
  }

  async leave(): Promise<void> {
    this.#connection?.close();
    if (this.#socket.readyState !== WebSocket.CLOSED) await once(this.#socket, "close");
  }
}
