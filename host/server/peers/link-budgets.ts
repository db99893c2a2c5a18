import type { Input } from "../../simulation/link.ts";
import type { Seat } from "./seat.ts";

/** Keeps the simulation told of what each peer's link has room for. */
export class LinkBudgets {
  #told = new WeakMap<Seat, number>();
  #epoch = -1;

  /**
   * The budgets that have changed, to follow a step's other inputs. All are sent again when `epoch` shows that the world has
   * restarted. So is that of a peer that joins among `inputs`, since the simulation ignores a budget that comes before the join.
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
      const bytes = seat.budget?.();
      if (bytes === undefined || bytes === this.#told.get(seat)) continue;
      this.#told.set(seat, bytes);
      changes.push({ kind: "budget", peer: seat.peer, bytes });
    }
    return changes;
  }
}
