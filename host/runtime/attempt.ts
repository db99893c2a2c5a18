/** Returns what `act` returns, or undefined if it throws. For work whose failure needs no report. */
export function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

/** Whether `act` runs without throwing. */
export function succeeds(act: () => unknown): boolean {
  return attempt(() => [act()]) !== undefined;
}

/** `JSON.parse` for text from outside. Returns undefined when it is not JSON. */
export function tryParseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}
