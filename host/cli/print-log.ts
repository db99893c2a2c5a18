import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import type { Log } from "../server/start-host.ts";

const QUIET_TICKS = 10 * TICKS_PER_SECOND;
const MAX_REMEMBERED = 1000;

/** Prints the log. An error that comes again and again, as one in `on_tick` does, is printed once in ten seconds. */
export function logPrinter(out: Pick<Console, "log" | "error"> = console): (log: Log) => void {
  const errors = new Map<string, { tick: number; skipped: number }>();
  return ({ mod, level, message, tick }) => {
    const line = `${level === "error" || level === "warn" ? `${level} ` : ""}[${mod || "host"}] ${message}`;
    if (level !== "error") return level === "warn" ? out.error(line) : out.log(line);
    const last = errors.get(line);
    if (last && Math.abs(tick - last.tick) < QUIET_TICKS) return void last.skipped++;
    if (errors.size >= MAX_REMEMBERED) errors.clear();
    errors.set(line, { tick, skipped: 0 });
    out.error(last?.skipped ? `${line} (and ${last.skipped} times since it was last shown)` : line);
  };
}
