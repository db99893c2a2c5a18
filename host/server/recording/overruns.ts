import type { LogEntry } from "../../sandbox/context.ts";

/** The host's words for a mod that passed a limit on time or memory, or that ended the simulation. */
const OVERRUN =
  /\b(it (ran for more than|went over its|keeps using|overran)|kept the host busy|(hung|crashed) the simulation|took too much memory)\b/;

/** Whether a line comes from a measurement of time or memory, and not from what a script did. */
export function isOverrun({ level, message }: LogEntry): boolean {
  return level === "error" && OVERRUN.test(message);
}
