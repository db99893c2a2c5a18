import { counted } from "../formats/wording.ts";
import type { Log } from "../server/start-host.ts";

const QUIET_MS = 10_000;

/** Prints the log. An error that comes again and again, as one in `on_tick` does, is printed once and then counted. */
export class LogPrinter {
  readonly #out: Pick<Console, "log" | "error">;
  /** For each error line, how often it has repeated since it was last printed. */
  readonly #repeats = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(out: Pick<Console, "log" | "error"> = console) {
    this.#out = out;
  }

  readonly print = ({ mod, level, message }: Omit<Log, "tick">): void => {
    const line = `${level === "error" || level === "warn" ? `${level} ` : ""}[${mod || "host"}] ${message}`;
    const repeats = this.#repeats.get(line);
    if (repeats === undefined) this.#out[level === "error" || level === "warn" ? "error" : "log"](line);
    if (level !== "error") return;
    this.#repeats.set(line, (repeats ?? -1) + 1);
    this.#timer ??= setInterval(this.flush, QUIET_MS).unref();
  };

  /** Prints the counts. It runs by itself every ten seconds; call it once more at the end. */
  readonly flush = (): void => {
    for (const [line, repeats] of this.#repeats) {
      if (repeats === 0) this.#repeats.delete(line);
      else {
        this.#out.error(`${line} (and ${counted(repeats, "more time")})`);
        this.#repeats.set(line, 0);
      }
    }
  };
}
