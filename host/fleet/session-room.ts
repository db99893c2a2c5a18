import { setTimeout as sleep } from "node:timers/promises";
import type { Room } from "@colyseus/core";
import { plainText } from "../formats/plain-text.ts";
import type { HostedRoom } from "./hosted-room.ts";
import { LobbyError } from "./lobby-error.ts";
import type { Membership, NodeContext } from "./membership.ts";
import type { Sealed } from "./node-key.ts";
import type { Caller } from "./rooms.ts";

export const ROOM_TYPE = "modyard-session";

/** What one node asks of another through `createRoom`. */
export interface RoomRequest {
  readonly node: string;
  readonly kind: string;
  readonly caller: Sealed<Caller>;
  readonly creator: string;
}

const START_WAIT_MS = 500;

export type TicketAnswer =
  "starting" | { readonly ticket: Sealed<string> } | { readonly status: number; readonly reason: string };

/** A Colyseus room that has no state and no clients, and stands for one of our sessions. */
export function defineSessionRoom({ colyseus, rooms, key, log }: NodeContext, membership: Membership): new () => Room {
  function asRefusal(error: unknown): LobbyError {
    if (error instanceof LobbyError) return error;
    log({ level: "error", message: plainText(`A session could not be opened: ${(error as Error).message}`) });
    return new LobbyError(503, "The session could not be opened. Whoever runs the fleet finds why in its log.");
  }

  return class extends colyseus.Room {
    override autoDispose = false;
    /** There is no state to patch, but with no rate at all Colyseus would tick its clock 60 times a second. */
    override patchRate = 3_600_000;
    #room: HostedRoom | undefined;

    /** Does not wait for the session to start: after two seconds, the asking node would open a room of its own. */
    override async onCreate({ node, kind, caller: sealed, creator }: RoomRequest): Promise<void> {
      try {
        if (node !== membership.id) throw new LobbyError(503, "Its node does not answer. Try again shortly.");
        const caller = key.open(sealed);
        if (rooms.worlds.makeable.includes(kind)) {
          // A caller who could not join must not decide where the world is kept.
          rooms.checkRequest(kind, caller);
          await membership.pinNewWorld(kind);
        }
        this.#room = rooms.open(kind, caller);
        membership.list(this, this.#room, creator);
      } catch (error) {
        throw new colyseus.ServerError(colyseus.ErrorCode.MATCHMAKE_UNHANDLED, asRefusal(error).packed);
      }
    }

    async ticketFor(caller: Sealed<Caller>): Promise<TicketAnswer> {
      if (await Promise.race([this.#room?.settled, sleep(START_WAIT_MS, true)])) return "starting";
      try {
        return { ticket: key.seal(caller.from, await rooms.ticketFor(this.#room?.id ?? "", key.open(caller))) };
      } catch (error) {
        const { status, message } = asRefusal(error);
        return { status, reason: message };
      } finally {
        // Publish now, so that whoever has a ticket finds the room in the list.
        this.#room?.onChange?.();
      }
    }
  };
}
