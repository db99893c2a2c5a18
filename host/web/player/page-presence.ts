/**
 * A page that the browser keeps for its Back and Forward buttons is frozen with its sockets open, unless it closes them.
 * The result resolves once the page is being shown, with a signal that aborts when the player leaves it.
 */
export function watchPresence(): () => Promise<AbortSignal> {
  let visit = new AbortController();
  let shown = Promise.resolve(visit.signal);
  addEventListener("pagehide", () => {
    const left = visit;
    visit = new AbortController();
    shown = new Promise((resolve) => addEventListener("pageshow", () => resolve(visit.signal), { once: true }));
    left.abort(new Error("You left the page."));
  });
  return () => shown;
}
