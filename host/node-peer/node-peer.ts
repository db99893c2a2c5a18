import { randomBytes } from "node:crypto";
import { WebSocket } from "ws";
import { checkBoolean, checkKeys, checkVector, describe, describeAll } from "../../sdk/checks.ts";
import { checkValues, withoutDisabled } from "../../sdk/forms.ts";
import { fieldsOf, hasButton, type UiView } from "../../sdk/ui.ts";
import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { familyName, isDerived } from "../content/props.ts";
import { type Connection, connect, type PeerSocket, socketAddress, TicketNeeded } from "../peer/connection.ts";
import { checkOffer, fetchOffer, type HostAccess, withTimeout } from "../peer/download.ts";
import { JoinRefused } from "../peer/join-refused.ts";
import { renewTicket } from "../peer/lobby.ts";
import { Mirror } from "../peer/mirror.ts";
import { PeerLevels } from "../peer/peer-levels.ts";
import type { MirroredEntity } from "../peer/read-fields.ts";
import { CHARACTER } from "../physics/character-size.ts";
import { findDifferences } from "../server/peers/content-check.ts";
import type { Offer } from "../wire/handshake.ts";
import { AVATAR_ARCHETYPE, type Notice } from "../wire/packet.ts";
import { type Aim, type PeerMessage, wrapAngle } from "../wire/peer-messages.ts";
import { findById } from "./find-by-id.ts";
import { listForHello, loadPeerContent, type PeerContent, type Sources } from "./peer-content.ts";

interface NodePeerOptions extends Sources {
  readonly name: string;
  /** Sent unchanged, not derived for each host. */
  readonly token?: string | undefined;
  readonly password?: string | undefined;
  readonly ticket?: string | undefined;
  /** Gives up the join, or ends the connection, with its reason. */
  readonly signal?: AbortSignal | undefined;
  /** A host that answers no ping for this long is gone. Left out, the peer waits forever. */
  readonly timeoutMs?: number;
  readonly onNotice?: (notice: Notice) => void;
  /** The host has begun to send the world from the start. */
  readonly onReset?: () => void;
}

const CLOSE_GRACE_MS = 2000;

/** A joined peer in a Node program. The harness and `joinSession` are both made of it. */
export class NodePeer {
  readonly mirror: Mirror;
  readonly levels = new PeerLevels({ warn: (text) => this.#warn(text) });
  /** Resolves when the connection is over: with null after `leave`, or with what ended it. */
  readonly closed: Promise<Error | null>;
  /** Resolves once the whole of the first view is here. */
  readonly arrived: Promise<void>;
  /** The latest offer. */
  offer: Offer;
  /** The bytes of all packets so far. */
  bytesReceived = 0;
  aim: Aim = { yaw: 0, pitch: 0 };
  /** The direction of the last `walk`. */
  heading: readonly [x: number, z: number] = [0, 0];
  /** The harness lets go of the controls before its next step, unless a `walk` comes first. */
  isLettingGo = false;

  readonly #options: NodePeerOptions;
  readonly #host: HostAccess;
  readonly #socket: WebSocket;
  /** Aborts when the peer is no longer joined. `closed` resolves with its reason. */
  readonly #over = new AbortController();
  #content: PeerContent;
  #connection: Connection | undefined;
  /** Messages are handled in order. Packets that follow an offer wait here until its content is ready. */
  #turn: Promise<void> = Promise.resolve();
  #sequence = 0;
  #hasFaced = false;
  /** The last `OwnState.turned` that the aim has followed. Null when the aim is right as it is. */
  #turned: number | null = null;

  private constructor(host: HostAccess, options: NodePeerOptions, offer: Offer, content: PeerContent) {
    this.offer = offer;
    this.#options = options;
    this.#host = { ...host, signal: this.#over.signal };
    this.#content = content;
    let arrive = (): void => {};
    this.arrived = new Promise((resolve) => {
      arrive = resolve;
    });
    this.mirror = new Mirror((name) => isDerived(name) || (this.#content.archetypes?.has(name) ?? true), {
      notice: (notice) => {
        if (notice.type === "teleported" && notice.yaw !== null) this.#face(notice.yaw);
        if (notice.type === "levels") this.levels.follow(host, notice);
        else options.onNotice?.(notice);
      },
      reset: () => {
        this.#turned = null;
        options.onReset?.();
      },
      updated: () => {
        const turned = this.mirror.own?.turned ?? 0;
        this.aim = { ...this.aim, yaw: wrapAngle(this.aim.yaw + (turned - (this.#turned ?? turned))) };
        const yaw = this.#hasFaced ? undefined : this.mirror.yawOf(this.playerId);
        if (yaw !== undefined) this.#face(yaw);
        this.#turned = turned;
      },
      arrived: arrive,
    });
    this.#socket = new WebSocket(socketAddress(host.address), { perMessageDeflate: false });
    const abort = (): void => this.#end(options.signal?.reason);
    options.signal?.addEventListener("abort", abort);
    this.closed = new Promise<void>((resolve) => this.#socket.on("close", () => resolve())).then(async () => {
      options.signal?.removeEventListener("abort", abort);
      await this.#turn;
      return this.#over.signal.reason;
    });
    if (options.timeoutMs) this.#watchForSilence(options.timeoutMs);
  }

  /** Resolves at the host's welcome, which comes before the first packet. A refusal is a `JoinRefused`. */
  static async join(url: string, options: NodePeerOptions): Promise<NodePeer> {
    const host = { address: url, password: options.password, signal: options.signal };
    let offer = await fetchOfferInTime(host, options.timeoutMs);
    let { ticket } = options;
    for (let tries = 1; ; tries++) {
      const content = await loadPeerContent(host, offer, options);
      options.signal?.throwIfAborted();
      const peer = new NodePeer(host, options, offer, content);
      try {
        await peer.#sayHello(ticket);
        return peer;
      } catch (error) {
        if (error instanceof TicketNeeded && tries < 3) {
          ticket = await renewTicket(host);
          continue;
        }
        if (!(error instanceof JoinRefused) || error.details.length === 0) throw error;
        // If the host reloaded between the offer and the hello, try again with the new offer.
        const latest = tries < 3 ? await fetchOffer(host).catch(() => offer) : offer;
        if (isSameOffer(latest, offer)) throw new JoinRefused(error.reason, [...error.details, ...content.faults]);
        offer = latest;
      }
    }
  }

  get playerId(): string {
    return this.#connection?.playerId ?? "";
  }

  get isJoined(): boolean {
    return !this.#over.signal.aborted;
  }

  /** The position of the player's feet. */
  get position(): Vec3 {
    return this.mirror.own?.position ?? ZERO;
  }

  /** What is in view, oldest first, without the avatars of players who have no body. */
  entities(): MirroredEntity[] {
    return [...this.mirror.entities.values()]
      .filter(({ archetype }) => archetype !== AVATAR_ARCHETYPE)
      .map((entity) => (isDerived(entity.archetype) ? { ...entity, archetype: familyName(entity.archetype) } : entity))
      .sort((a, b) => a.uid - b.uid);
  }

  lookAt(point: Vec3): void {
    const height = CHARACTER.eyeHeight + (this.mirror.own?.lift ?? 0);
    const [x, y, z] = vec.sub(point, vec.add(this.position, [0, height, 0]));
    this.aim = { yaw: Math.atan2(x, z), pitch: Math.atan2(y, Math.hypot(x, z)) };
  }

  /** The player keeps walking this way until the next call. Returns the move's sequence number. */
  walk(x: number, z: number, jump = false): number {
    this.heading = [x, z];
    this.isLettingGo = false;
    this.send({ type: "move", sequence: ++this.#sequence, x, z, jump, hold: true, ...this.aim });
    return this.#sequence;
  }

  /** Aims, and returns the messages of a press and its release. `id` may be qualified: `author:mod/dash`. */
  actionMessages(id: string, options: unknown): PeerMessage[] {
    const { at, pressed } = checkKeys(options, "the options", ["at", "pressed"]);
    const action = this.#findAction(id);
    if (at !== undefined) this.lookAt(checkVector(at, "at"));
    const edges = pressed === undefined ? [true, false] : [checkBoolean(pressed, "pressed")];
    return edges.map((edge) => ({ type: "action", action, pressed: edge, ...this.aim }));
  }

  /** `id` may be qualified: `author:mod/shop`. */
  findView(id: string): { readonly mod: string; readonly id: string; readonly view: UiView } | undefined {
    return findById(id, [...this.mirror.views.values()], "a HUD or a panel");
  }

  /** Throws for a click that a player could not make. A null button closes the panel. */
  click(id: string, button: string | null, given: unknown = {}): void {
    const shown = this.findView(id);
    if (!shown) throw new Error(`${this.#options.name} is not being shown a HUD or a panel called ${describe(id)}.`);
    const { items } = shown.view;
    if (button !== null && !hasButton(items, button))
      throw new Error(`${describe(id)} has no enabled button ${describe(button)}.`);
    const fields = fieldsOf(items);
    const values = withoutDisabled(fields, checkValues(fields, given));
    this.send({ type: "ui", mod: shown.mod, view: shown.id, button: button ?? "", values });
  }

  #findAction(id: string): number {
    const actions = this.mirror.world?.actions ?? [];
    const found = findById(id, actions, "an action");
    if (found) return actions.indexOf(found);
    const known =
      actions.length > 0
        ? `There are ${describeAll(actions.map((each) => each.id))}.`
        : "Add a [[declares.action]] to mod.toml.";
    throw new Error(`No mod declares the action ${describe(id)}. ${known}`);
  }

  send(...messages: Parameters<Connection["send"]>): void {
    this.#connection?.send(...messages);
  }

  /** Resolves once the host has all that the peer has sent, and the peer has all that the host sent before that. */
  async sync(): Promise<void> {
    const socket = this.#socket;
    if (socket.readyState === WebSocket.OPEN) {
      await new Promise<void>((resolve) => {
        const done = (): void => {
          socket.off("pong", done).off("close", done);
          resolve();
        };
        socket.on("pong", done).on("close", done).ping();
      });
    }
    await this.#turn;
    await this.levels.settled();
  }

  /** What has ended the connection, unless the peer has left by itself. */
  get endedBy(): Error | null {
    return this.#over.signal.reason ?? null;
  }

  async leave(): Promise<void> {
    this.#end(null);
    await this.closed;
  }

  async #sayHello(ticket: string | undefined): Promise<void> {
    const { name, token = randomBytes(24).toString("hex"), password } = this.#options;
    const mods = listForHello(this.#content.mods, this.offer);
    const hello = { name, token, mods, ...(password && { password }), ...(ticket && { ticket }) };
    this.#connection = await connect(this.#socket as PeerSocket, hello, {
      packet: (bytes) =>
        this.#enqueue(() => {
          this.bytesReceived += bytes.length;
          this.mirror.apply(bytes);
        }),
      offer: (offer) => this.#enqueue(() => this.#follow(checkOffer(offer))),
      notice: (text) => this.#enqueue(() => this.#options.onNotice?.({ type: "say", mod: "", text })),
      closed: (error) => this.#enqueue(() => this.#end(error)),
    }).catch((error: Error) => {
      this.#end(error);
      throw this.#over.signal.reason;
    });
    for (const fault of this.#content.faults) this.#warn(`Your copy of a mod has an error. ${fault}`);
  }

  /** Handles a reload. The peer stays joined, and is warned if its own copies no longer match. */
  async #follow(offer: Offer): Promise<void> {
    if (isSameOffer(offer, this.offer)) return;
    this.offer = offer;
    this.#content = await loadPeerContent(this.#host, offer, this.#options);
    for (const difference of findDifferences(offer, this.#content.mods)) {
      this.#warn(`The host has reloaded its mods, and yours now differ. ${difference}`);
    }
  }

  /** Adopts the host's yaw. Each message says where the player looks, so the next would otherwise undo the turn. */
  #face(yaw: number): void {
    this.#hasFaced = true;
    this.#turned = null;
    this.aim = { ...this.aim, yaw };
  }

  #enqueue(work: () => void | Promise<void>): void {
    this.#turn = this.#turn.then(() => (this.isJoined ? work() : undefined)).catch((error: Error) => this.#end(error));
  }

  #warn(text: string): void {
    this.#options.onNotice?.({ type: "warning", text });
  }

  /** Counts checks and not time, so that a program that stalls does not blame the host. */
  #watchForSilence(timeoutMs: number): void {
    const checks = 6;
    let silent = 0;
    const socket = this.#socket;
    const timer = setInterval(() => {
      if (++silent > checks) this.#end(new Error(`The host has been silent for ${timeoutMs / 1000} s.`));
      else if (socket.readyState === WebSocket.OPEN && silent > 1) socket.ping();
    }, timeoutMs / checks);
    for (const event of ["message", "ping", "pong"]) socket.on(event, () => (silent = 0));
    socket.on("close", () => clearInterval(timer));
  }

  #end(error: Error | null): void {
    if (!this.isJoined) return;
    this.#over.abort(error);
    this.levels.close();
    this.#socket.close();
    const timer = setTimeout(() => this.#socket.terminate(), CLOSE_GRACE_MS);
    void this.closed.then(() => clearTimeout(timer));
  }
}

async function fetchOfferInTime(host: HostAccess, timeoutMs: number | undefined): Promise<Offer> {
  if (!timeoutMs) return fetchOffer(host);

  const reason = `${host.address} has not answered in ${timeoutMs / 1000} s. Is that a Modyard host's address?`;
  return withTimeout(host, timeoutMs, reason, fetchOffer);
}

function isSameOffer(a: Offer, b: Offer): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
