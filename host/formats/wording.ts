import { TICKS_PER_SECOND } from "../../sdk/abi.ts";

const LONGEST_QUOTE = 120;

/** A user's text in quotes, cut short when it is long. */
export function quote(text: string): string {
  return `"${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text}"`;
}

/** `"a", "b" or "c"`. */
export function quoteAll(words: Iterable<string>, conjunction: "and" | "or"): string {
  const quoted = [...words].map(quote);
  const last = quoted.pop() ?? "";
  return quoted.length === 0 ? last : `${quoted.join(", ")} ${conjunction} ${last}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function megabytes(bytes: number): string {
  return `${Math.ceil((bytes / 2 ** 20) * 10) / 10} MB`;
}

export function seconds(ticks: number): string {
  return `${Number((ticks / TICKS_PER_SECOND).toFixed(2))} s`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
