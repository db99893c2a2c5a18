import type { Diagnostic, Fault } from "../../../formats/diagnostic.ts";
import { DATA_LIMITS } from "./data-limits.ts";

/** The faults in one mod's spawn data. */
export class FaultLog {
  readonly diagnostics: Diagnostic[] = [];
  readonly #counts = { error: 0, warning: 0 };

  get errors(): number {
    return this.#counts.error;
  }

  /** No further error is shown, so none is worth a search for the nearest name. */
  get isFull(): boolean {
    return this.#counts.error >= DATA_LIMITS.faultsPerMod;
  }

  add(fault: Fault, place: (fault: Fault) => Diagnostic): void {
    const severity = fault.severity ?? "error";
    const count = ++this.#counts[severity];
    if (count <= DATA_LIMITS.faultsPerMod) this.diagnostics.push(place(fault));
    if (count !== DATA_LIMITS.faultsPerMod + 1) return;
    const message = `the mod's data has more ${severity}s than the ${DATA_LIMITS.faultsPerMod} shown`;
    this.diagnostics.push(place({ severity, code: "too-many-faults", message, hint: "mend those, then check again" }));
  }
}
