import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { LOG_BURST_SECONDS } from "../../../sdk/rules.ts";

/** The bytes that all mods together may log. Once those are used up, each mod that is logging keeps an equal share. */
export class LogBudget {
  readonly kbPerSecond: number;
  #bytes = Infinity;
  #second = -1;
  /** The bytes used in this second, by mod. */
  readonly #used = new Map<string, number>();
  #loggersBefore = 0;

  constructor(kbPerSecond: number) {
    this.kbPerSecond = kbPerSecond;
  }

  take(mod: string, bytes: number, tick: number): boolean {
    const rate = this.kbPerSecond * 1024;
    const second = Math.floor(tick / TICKS_PER_SECOND);
    if (second !== this.#second) {
      this.#bytes = Math.min(rate * LOG_BURST_SECONDS, this.#bytes + rate * (second - this.#second));
      this.#second = second;
      this.#loggersBefore = this.#used.size;
      this.#used.clear();
    }
    const used = this.#used.get(mod) ?? 0;
    this.#used.set(mod, used);
    if (bytes > this.#bytes && used >= rate / Math.max(this.#loggersBefore, this.#used.size)) return false;
    this.#used.set(mod, used + bytes);
    this.#bytes = Math.max(-rate, this.#bytes - bytes);
    return true;
  }
}
