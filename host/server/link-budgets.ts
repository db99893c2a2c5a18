import type { Input } from "../simulation/link.ts";
import type { Seat } from "./session.ts";

/** Keeps the simulation told of what each peer's link has room for. */
export class LinkBudgets {
  #told = new WeakMap<Seat, number>();
  #epoch = -1;

  /**
   * The budgets that have changed, to follow a step's other inputs. A world that has begun anew, which `epoch` tells, has heard
   * of none. Nor has a peer that joins among `inputs`: its join may be played again in a recovery, or be a later step's.
   */
  changes(seats: ReadonlyMap<number, Seat>, inputs: readonly Input[], epoch: number): Input[] {
    if (epoch !== this.#epoch) this.#told = new WeakMap();
    this.#epoch = epoch;
    for (const { kind, peer } of inputs) {
      const seat = kind === "join" ? seats.get(peer) : undefined;
      if (seat) this.#told.delete(seat);
    }
    const changes: Input[] = [];
    for (const seat of seats.values()) {
      const bytes = seat.room?.();
      if (bytes === undefined || bytes === this.#told.get(seat)) continue;
      this.#told.set(seat, bytes);
      changes.push({ kind: "budget", peer: seat.peer, bytes });
    }
    return changes;
  }
}
