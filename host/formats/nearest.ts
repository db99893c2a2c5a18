import { distance } from "fastest-levenshtein";
import { quote } from "./wording.ts";

const LONGEST_TYPO = 200;

/**
 * The known name that `typed` was most likely meant to be, if any is close. Case and separators do not count, and
 * a full name such as "author:mod/event/hit" is the best match for its bare id.
 */
export function nearest(typed: string, known: Iterable<string>): string | undefined {
  if (typed.length > LONGEST_TYPO) return undefined;
  const wanted = bareLetters(typed);
  let best: string | undefined;
  let bestCost = Number.POSITIVE_INFINITY;
  for (const name of known) {
    if (name.includes(":") && name.endsWith(`/${typed}`)) return name;
    const letters = bareLetters(name);
    const cost = distance(wanted, letters);
    const shorter = Math.min(wanted.length, letters.length);
    const isClose =
      cost <= Math.min(3, Math.max(1, Math.floor(Math.max(wanted.length, letters.length) / 3))) ||
      (cost === 2 && sorted(wanted) === sorted(letters)) ||
      (shorter >= 4 && (letters.startsWith(wanted) || wanted.startsWith(letters)));
    if (isClose && cost < bestCost) [best, bestCost] = [name, cost];
  }
  return best;
}

/** A hint that offers the nearest name, or `otherwise` when none is close. */
export function didYouMean(typed: string, known: Iterable<string>, otherwise: string): string {
  const name = nearest(typed, known);
  return name === undefined ? otherwise : `did you mean ${quote(name)}?`;
}

export function bareLetters(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}

function sorted(letters: string): string {
  return [...letters].sort().join("");
}
