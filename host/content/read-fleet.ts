import { integerIn, numberIn } from "../formats/toml/fields.ts";
import { readTable } from "../formats/toml/read-table.ts";
import type { TomlNode } from "../formats/toml/toml-node.ts";
import { pathFrom } from "./read-network.ts";

/** `[fleet]`, which only `modyard fleet` acts on. */
export interface FleetChoices {
  /** The full path of a save file. With one, this kind of session is a single saved world. */
  readonly save: string | null;
  /** How long a session stays open with no players and no reserved seats. */
  readonly emptySeconds: number;
  /** How long a ticket is valid, and how long a disconnected player's seat is kept. */
  readonly seatSeconds: number;
  readonly maxRooms: number;
  /** Null means the default limit for other machines, and no limit for this one. */
  readonly maxRoomsPerAddress: number | null;
  /** How long players may go on after SIGTERM. */
  readonly drainSeconds: number;
}

export function readFleet(node: TomlNode, folder: string): FleetChoices {
  const values = readTable(node, {
    what: "[fleet]",
    fields: {
      save: pathFrom(folder),
      empty_seconds: numberIn(0, 31_536_000),
      seat_seconds: numberIn(0.1, 3600),
      max_rooms: integerIn(0, 10_000),
      max_rooms_per_address: integerIn(1, 10_000),
      drain_seconds: numberIn(0, 86_400),
    },
  });
  return {
    save: values.save ?? null,
    emptySeconds: values.empty_seconds ?? 60,
    seatSeconds: values.seat_seconds ?? 30,
    maxRooms: values.max_rooms ?? 16,
    maxRoomsPerAddress: values.max_rooms_per_address ?? null,
    drainSeconds: values.drain_seconds ?? 20,
  };
}
