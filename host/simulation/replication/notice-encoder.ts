import type { ModHost } from "../../sandbox/mod-host.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import { type Notice, type RosterEntry, writeNotice } from "../../wire/packet.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { QueuedNotice, Shown } from "./outbox.ts";

/** Makes the sections that travel as JSON. */
export class NoticeEncoder {
  readonly #host: ModHost;
  readonly #out = new ByteWriter();
  readonly #entries = new Map<WorldPlayer, Uint8Array>();
  #last: { readonly notice: Notice; readonly queued: QueuedNotice } | undefined;

  constructor(host: ModHost) {
    this.#host = host;
  }

  /** A notice that goes to one player after another is encoded once. */
  queued(notice: Notice): QueuedNotice {
    if (this.#last?.notice === notice) return this.#last.queued;
    const queued = {
      bytes: this.#encode(notice),
      payer: ("mod" in notice ? this.#host.named(notice.mod)?.index : undefined) ?? HOST,
      tick: this.#host.world.tick,
      order: (this.#last?.queued.order ?? 0) + 1,
      dropsWhenLate: notice.type === "sound" || notice.type === "burst",
    };
    this.#last = { notice, queued };
    return queued;
  }

  /** Encodes the current state of what is shown, for this player. */
  shown(to: WorldPlayer, payer: number, shown: Shown): Uint8Array {
    if (typeof shown === "function") return this.#encode(shown(to));
    if (typeof shown === "string") {
      const view = to.ui.get(payer)?.get(shown) ?? null;
      return this.#encode({ type: "ui", mod: this.#host.mods[payer]?.id ?? "", id: shown, view });
    }
    const entry = this.#entries.get(shown) ?? this.roster([shown]);
    this.#entries.set(shown, entry);
    return entry;
  }

  roster(changed: Iterable<WorldPlayer>): Uint8Array {
    const players: RosterEntry[] = [];
    const left: string[] = [];
    for (const player of changed) {
      const { id, number, name, entity, character, seat } = player;
      const { table } = this.#host.world;
      const seated = seat && { seat: { uid: table.uid(seat.slot), offset: seat.offset } };
      const [color, animation] = [player.setting("color"), player.setting("animation")];
      if (character)
        players.push({
          id,
          number,
          name,
          color,
          entity: table.uid(entity),
          ...seated,
          ...(animation && { animation }),
        });
      else left.push(id);
    }
    return this.#encode({ type: "roster", players, left });
  }

  endSend(): void {
    if (this.#entries.size > 0) this.#entries.clear();
  }

  #encode(notice: Notice): Uint8Array {
    this.#out.length = 0;
    writeNotice(this.#out, notice);
    return this.#out.subarray().slice();
  }
}
