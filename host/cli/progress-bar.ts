import { megabytes } from "../formats/wording.ts";
import type { Progress } from "../peer/download.ts";

const WIDTH = 24;

/** On standard error: one line that is redrawn in a terminal, and a line for each quarter anywhere else. */
export class ProgressBar {
  #shownStep = -1;
  #lineIsOpen = false;

  show({ done, total }: Progress): void {
    const { stderr } = process;
    const share = total === 0 ? 1 : done / total;
    const step = Math.floor(share * (stderr.isTTY ? 100 : 4));
    if (step === this.#shownStep) return;
    this.#shownStep = step;
    const bar = "#".repeat(Math.floor(share * WIDTH)).padEnd(WIDTH, "-");
    const line = `Fetching [${bar}] ${`${Math.floor(share * 100)}%`.padStart(4)} of ${megabytes(total)}`;
    this.#lineIsOpen = stderr.isTTY && share < 1;
    stderr.write(`${stderr.isTTY ? "\r" : ""}${line}${this.#lineIsOpen ? "" : "\n"}`);
  }

  /** Ends the line of a bar that was cut short. */
  end(): void {
    if (this.#lineIsOpen) process.stderr.write("\n");
    this.#lineIsOpen = false;
  }
}
