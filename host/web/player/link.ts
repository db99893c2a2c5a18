import { type Connection, connect, socketAddress, TicketNeeded } from "../../peer/connection.ts";
import { checkOffer, fetchOffer, type HostAccess } from "../../peer/download.ts";
import { JoinRefused } from "../../peer/join-refused.ts";
import { renewTicket } from "../../peer/lobby.ts";
import type { Ending, Offer } from "../../wire/handshake.ts";

export interface Joiner extends HostAccess {
  readonly name: string;
  readonly token: string;
  /** See `Hello.others`. */
  readonly others?: readonly string[];
  /** From a fleet's lobby. */
  readonly ticket?: string | undefined;
}

interface LinkListener {
  /** Gets the offer's content ready. No packet is delivered until it has finished. */
  load(offer: Offer): Promise<void>;
  joined(connection: Connection): void;
  packet(bytes: Uint8Array): void;
  notice?(text: string, ending?: Ending, inChat?: boolean): void;
  /** Called when the connection drops. A retry follows automatically. */
  lost(error: Error): void;
  /** Awaited before each try. Its signal ends that connection. */
  ready?(): Promise<AbortSignal>;
}

/** Two heartbeats can be missed, and the player is told within 5 s all the same. */
const SILENCE_MS = 4000;
const RETRY = { firstMs: 250, mostMs: 5000, forgottenAfterMs: 10_000 } as const;

/** Joins, and joins again whenever the connection drops. It ends only with the host's refusal. */
export async function stayJoined(joiner: Joiner, listener: LinkListener): Promise<JoinRefused> {
  for (let failures = 0; ; failures++) {
    const signal = await listener.ready?.();
    const began = performance.now();
    const error = await playOnce(joiner, listener, signal).catch((thrown: unknown) => asError(thrown));
    if (error instanceof JoinRefused) return error;
    listener.lost(error);
    if (performance.now() - began > RETRY.forgottenAfterMs) failures = 0;
    // Jitter, so that a restarted host does not get all its players in one instant.
    const wait = Math.min(RETRY.mostMs, RETRY.firstMs * 2 ** failures) * (0.6 + 0.4 * Math.random());
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** Resolves or rejects with what ended it. */
async function playOnce(joiner: Joiner, listener: LinkListener, signal: AbortSignal | undefined): Promise<Error> {
  const describe = (): Promise<Offer> => fetchOffer({ ...joiner, stallMs: SILENCE_MS });
  const offer = await describe();
  await listener.load(offer);
  signal?.throwIfAborted();

  let end: (error: Error) => void = () => {};
  const ended = new Promise<Error>((resolve) => {
    end = resolve;
  });
  // One chain keeps the order, and holds the packets that follow an offer until its files are in.
  let begin = (): void => {};
  let queue = new Promise<void>((resolve) => {
    begin = resolve;
  });
  let over = false;
  const inTurn = (work: () => void | Promise<void>): void => {
    queue = queue
      .then(() => (over ? undefined : work()))
      .catch((thrown: unknown) => {
        over = true;
        end(asError(thrown));
      });
  };

  const { name, token, others = [], password } = joiner;
  const mods = offer.mods.map((mod) => ({ ...mod, files: [] }));
  const greet = (ticket: string | undefined): Promise<Connection> =>
    connect(
      new WebSocket(socketAddress(joiner.address)),
      { name, token, others, mods, ...(password ? { password } : {}), ...(ticket ? { ticket } : {}) },
      {
        packet: (bytes) => inTurn(() => listener.packet(bytes)),
        offer: (next) => inTurn(() => listener.load(checkOffer(next))),
        notice: (...args) => listener.notice?.(...args),
        closed: (error) => end(error ?? new Error("The connection was closed.")),
      },
      { silenceMs: SILENCE_MS, signal },
    );
  const greeted = greet(joiner.ticket).catch(async (thrown: unknown) => {
    if (!(thrown instanceof TicketNeeded)) throw thrown;
    return greet(await renewTicket(joiner));
  });
  const connection = await greeted.catch(async (thrown: unknown) => {
    // If the host reloaded between the offer and the hello, throw a plain error, which causes a retry.
    const latest = thrown instanceof JoinRefused ? await describe().catch(() => offer) : offer;
    throw JSON.stringify(latest) === JSON.stringify(offer) ? thrown : new Error("The host's mods have just changed.");
  });
  listener.joined(connection);
  begin();
  const error = await ended;
  over = true;
  connection.close();
  await queue;
  return error;
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
