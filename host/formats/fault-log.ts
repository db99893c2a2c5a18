import type { Diagnostic, Fault } from "./diagnostic.ts";

/** The limit for errors, and separately for warnings. More would only hide the first ones. */
export const MOST_FAULTS_PER_FILE = 200;

/** Collects diagnostics up to a limit, then adds one that says there are more. */
export class FaultLog {
  readonly diagnostics: Diagnostic[] = [];
  readonly counts = { error: 0, warning: 0 };
  readonly #subject: string;

  /** `subject` begins the message at the limit: "… more errors than the 200 shown". */
  constructor(subject = "there are") {
    this.#subject = subject;
  }

  get hasErrors(): boolean {
    return this.counts.error > 0;
  }

  /** Whether further errors are dropped. Callers can then skip the search for a spelling suggestion. */
  get isFull(): boolean {
    return this.counts.error >= MOST_FAULTS_PER_FILE;
  }

  /** `place` is called only for a fault that is shown, because finding a place can be slow. */
  add({ severity = "error" }: Fault, place: () => Diagnostic): undefined {
    const count = ++this.counts[severity];
    if (count <= MOST_FAULTS_PER_FILE) this.diagnostics.push(place());
    if (count !== MOST_FAULTS_PER_FILE + 1) return;
    const message = `${this.#subject} more ${severity}s than the ${MOST_FAULTS_PER_FILE} shown`;
    this.diagnostics.push({ ...place(), code: "too-many-faults", message, hint: "mend those, then check again" });
  }
}
