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
