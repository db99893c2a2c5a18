import { createHash } from "node:crypto";
import type { WebSocket } from "ws";
import { plainText } from "../formats/plain-text.ts";
import { WireError } from "../wire/bytes.ts";
import { type Hello, type HostMessage, PROTOCOL_VERSION } from "../wire/handshake.ts";
import { readPeerMessages } from "../wire/peer-messages.ts";
import { findDifferences } from "./content-check.ts";
import type { Offering } from "./offer.ts";
import type { Seat, Session } from "./session.ts";

/** Takes a new socket through the handshake, and then carries her messages and packets. */
export function admit(socket: WebSocket, session: Session, offering: () => Offering): void {
  let seat: Seat | undefined;
  const send = (message: HostMessage): void => socket.send(JSON.stringify(message));

  function refuse(name: string, reason: string, details: readonly string[] = []): void {
    session.log("warn", plainText(`${name} was refused. ${[reason, ...details].join(" | ")}`));
    send({ type: "refused", reason, details });
    socket.close();
  }

  function greet(hello: Hello): void {
    const name = plainText(hello.name).slice(0, 32);
    if (hello.protocol !== PROTOCOL_VERSION) {
      refuse(
        name,
        `The host speaks version ${PROTOCOL_VERSION} of the protocol, and this peer version ${hello.protocol}.`,
      );
      return;
    }
    const differences = findDifferences(offering().offer, hello.mods);
    if (differences.length > 0) {
      refuse(name, "The peer's mods differ from the host's. Get the host's copies, or join with --fetch.", differences);
      return;
    }
    const id = createHash("sha256").update(hello.token).digest("hex").slice(0, 20);
    seat = session.join(id, name, (packet) => socket.send(packet));
    send({ type: "welcome", playerId: id });
  }

  socket.on("message", (data: Buffer) => {
    try {
      if (!seat) greet(JSON.parse(data.toString()) as Hello);
      else if (readPeerMessages(data).length > 0) session.input({ kind: "messages", peer: seat.peer, bytes: data });
    } catch (error) {
      refuse(
        seat?.name ?? "A peer",
        `It sent something that is not Modyard's protocol${error instanceof WireError ? `: ${error.message}` : ""}.`,
      );
    }
  });
  socket.on("error", () => socket.terminate());
  socket.on("close", () => seat && session.leave(seat));
}
