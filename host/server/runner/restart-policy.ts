import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { Incident } from "./watchdog.ts";

const MAX_BLAMELESS = 3;
const BLAMELESS_MINUTES = 5;

type Decision =
  | { readonly kind: "disable"; readonly mod: string; readonly message: string }
  /** `again` means that this has happened before, so the players' last messages are dropped, not replayed. */
  | { readonly kind: "restart"; readonly again: boolean; readonly message: string }
  | { readonly kind: "end"; readonly message: string };

/** Decides what to do after a simulation crash. Each restart disables a mod or counts toward a limit, so they end. */
export class RestartPolicy {
  readonly #suspects = new Set<string>();
  /** The ticks of the restarts that no mod was blamed for. */
  #blameless: number[] = [];

  decide({ mod, suspect, certain, what, remedy }: Incident, disabled: ReadonlySet<string>, tick: number): Decision {
    const disable = (id: string, reason: string): Decision => {
      const message = `${id} is disabled: ${reason}; ${remedy}. Its data is kept, and the session goes on`;
      return { kind: "disable", mod: id, message };
    };
    if (mod !== null && !disabled.has(mod)) {
      if (certain || this.#suspects.delete(mod)) return disable(mod, `it ${what}`);
      this.#suspects.add(mod);
      const message = `The simulation is restarted. ${mod} may be why, and is disabled if it happens again: it ${what}`;
      return { kind: "restart", again: false, message };
    }
    const recent = this.#blameless.filter((at) => tick - at < BLAMELESS_MINUTES * 60 * TICKS_PER_SECOND);
    this.#blameless = [...recent, tick];
    if (recent.length < MAX_BLAMELESS) {
      const message = `The simulation is restarted, with no mod to blame: something ${what}`;
      return { kind: "restart", again: recent.length > 0, message };
    }
    if (suspect && certain && !disabled.has(suspect))
      return disable(
        suspect,
        `the simulation keeps failing, and this mod is the likeliest cause. The last time, something ${what}`,
      );
    return {
      kind: "end",
      message: `The session has ended: the simulation failed ${MAX_BLAMELESS + 1} times within ${BLAMELESS_MINUTES} minutes, with no mod to blame. The last time, something ${what}. A save is whole as of its last checkpoint. Check that the machine has memory to spare, and try fewer mods with --mods; if that fails too, report it as a bug.`,
    };
  }
}
