import { megabytes } from "../formats/wording.ts";
import type { Progress } from "../peer/download.ts";

const WIDTH = 24;

/** On standard error: one line that is redrawn in a terminal, and a line for each quarter anywhere else. */
export class ProgressBar {
  readonly #describeTotal: (total: number) => string;
  #shownStep = -1;
  #lineIsOpen = false;

  constructor(describeTotal: (total: number) => string = megabytes) {
    this.#describeTotal = describeTotal;
  }

  show({ done, total }: Pick<Progress, "done" | "total">): void {
    const { stderr } = process;
    const share = total === 0 ? 1 : done / total;
    const step = Math.floor(share * (stderr.isTTY ? 100 : 4));
    if (step === this.#shownStep) return;
    this.#shownStep = step;
    const line = `Fetching ${barOf(share)} of ${this.#describeTotal(total)}`;
    this.#lineIsOpen = stderr.isTTY && share < 1;
    stderr.write(`${stderr.isTTY ? "\r" : ""}${line}${this.#lineIsOpen ? "" : "\n"}`);
  }

  /** Ends the line of a bar that was cut short. */
  end(): void {
    if (this.#lineIsOpen) process.stderr.write("\n");
    this.#lineIsOpen = false;
  }
}

/** A bar that shows only in a terminal, on standard error, and leaves nothing behind. */
export class PassingBar {
  #shown = "";

  show(label: string, share: number): void {
    this.#draw(`${label} ${barOf(share)}`);
  }

  clear(): void {
    this.#draw("");
  }

  #draw(line: string): void {
    const { stderr } = process;
    if (!stderr.isTTY || line === this.#shown) return;
    this.#shown = line;
    stderr.write(`\r${line}`);
    stderr.clearLine(1);
  }
}

function barOf(share: number): string {
  return `[${"#".repeat(Math.floor(share * WIDTH)).padEnd(WIDTH, "-")}] ${`${Math.floor(share * 100)}%`.padStart(4)}`;
}
