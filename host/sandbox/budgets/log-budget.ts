import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { LOG_BURST_SECONDS } from "../../../sdk/rules.ts";

export type LogBudget = ReturnType<typeof logBudget>;

/** The bytes that all mods together may log. Once those are used up, each mod that is logging keeps an equal share. */
export function logBudget(kbPerSecond: number) {
  const rate = kbPerSecond * 1024;
  /** The bytes used in this second, by mod. */
  const usedBy = new Map<string, number>();
  let left = Infinity;
  let lastSecond = -1;
  let loggersBefore = 0;

  return (mod: string, bytes: number, tick: number): boolean => {
    const second = Math.floor(tick / TICKS_PER_SECOND);
    if (second !== lastSecond) {
      left = Math.min(rate * LOG_BURST_SECONDS, left + rate * (second - lastSecond));
      lastSecond = second;
      loggersBefore = usedBy.size;
      usedBy.clear();
    }
    const used = usedBy.get(mod) ?? 0;
    usedBy.set(mod, used);
    if (bytes > left && used >= rate / Math.max(loggersBefore, usedBy.size)) return false;
    usedBy.set(mod, used + bytes);
    left = Math.max(-rate, left - bytes);
    return true;
  };
}
