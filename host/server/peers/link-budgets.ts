import type { Input } from "../../simulation/link.ts";
import type { Seat } from "./seat.ts";

/** Tells the simulation how many bytes each peer's link can take. */
export class LinkBudgets {
  #lastSent = new WeakMap<Seat, number>();
  #epoch = -1;

  /**
   * Returns the changed budgets, to append to a step's inputs. All are sent again when `epoch` shows that the world has
   * restarted. A joining peer's is sent again too, since the simulation ignores a budget from before the join.
   */
  changes(seats: ReadonlyMap<number, Seat>, inputs: readonly Input[], epoch: number): Input[] {
    if (epoch !== this.#epoch) this.#lastSent = new WeakMap();
    this.#epoch = epoch;
    for (const { kind, peer } of inputs) {
      const seat = kind === "join" ? seats.get(peer) : undefined;
      if (seat) this.#lastSent.delete(seat);
    }
    const changes: Input[] = [];
    for (const seat of seats.values()) {
      const bytes = seat.budget?.();
      if (bytes === undefined || bytes === this.#lastSent.get(seat)) continue;
      this.#lastSent.set(seat, bytes);
      changes.push({ kind: "budget", peer: seat.peer, bytes });
    }
    return changes;
  }
}
