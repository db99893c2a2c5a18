import type { LogLevel } from "../abi.ts";
import { LOG_BURST_SECONDS, logLine } from "../rules.ts";
import { perCall, session } from "./session.ts";

const MAX_DEPTH = 4;
const MAX_ITEMS = 50;

const written = perCall(() => ({ lines: 0 }));

export function createConsole(): object {
  const writer =
    (level: LogLevel) =>
    (...values: unknown[]) => {
      const current = session();
      // Sends one line more than the host accepts, so that the host notices and warns.
      if (written().lines++ > current.boot.limits.logLinesPerSecond * LOG_BURST_SECONDS) return;
      const text = values.map((value) => (typeof value === "string" ? value : show(value))).join(" ");
      current.commands.push(["log", level, logLine(text)]);
    };
  return {
    log: writer("info"),
    info: writer("info"),
    debug: writer("debug"),
    warn: writer("warn"),
    error: writer("error"),
  };
}

/** A value on one line, much as Node would print it. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null) return String(value);
  if (depth >= MAX_DEPTH) return "…";

  function list<T>(items: Iterable<T>, each: (item: T) => string): string {
    const shown: string[] = [];
    for (const item of items) if (shown.push(shown.length < MAX_ITEMS ? each(item) : "…") > MAX_ITEMS) break;
    return shown.join(", ");
  }
  const inner = (item: unknown): string => show(item, depth + 1);
  if (Array.isArray(value)) return `[${list(value, inner)}]`;
  if (value instanceof Set) return `Set { ${list(value, inner)} }`;
  if (value instanceof Map) return `Map { ${list(value, ([key, item]) => `${inner(key)} => ${inner(item)}`)} }`;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (typeof value.toString === "function" && value.toString !== Object.prototype.toString) return String(value);
  const entries = list(Object.entries(value), ([key, item]) => `${key}: ${inner(item)}`);
  return entries === "" ? "{}" : `{ ${entries} }`;
}
