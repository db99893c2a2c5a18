import { expect, test } from "vitest";
import { DevPages } from "../../host/server/dev/dev-pages.ts";

test("news that a paused page has missed is sent again until it gets through, and then no more", () => {
  const sent: boolean[] = [];
  let paused = true;
  const session = { tick: 0, seats: new Map([[0, { send: () => sent.push(!paused) && !paused }]]) };
  const pages = new DevPages(session, undefined, undefined);
  const state = { diagnostics: [], resetTarget: null, staleInits: [] };
  for (; session.tick < 9; session.tick++) {
    paused = session.tick < 5;
    pages.sendState(state);
  }
  expect(sent).toEqual([false, false, true]);
});
