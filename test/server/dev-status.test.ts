import { expect, test } from "vitest";
import { DevStatus } from "../../host/server/dev/dev-status.ts";

function cardsAfter(...messages: string[]) {
  const status = new DevStatus();
  for (const message of messages)
    status.noteLog({ mod: "a:m", level: "error", message, tick: 0, fault: true }, { id: "a:m", folder: "a/m" });
  return status.state.diagnostics;
}

test("faults with no place have a card each, and one that repeats with other figures has one", () => {
  const busy = (ms: number) => `its entities keep the host busy for ${ms} ms a tick`;
  const greedy = "it keeps using more than its 4 ms of CPU a tick";
  const thrown = "Error: no (at a/m/server.ts:1:40, in on_tick)";
  const cards = cardsAfter(busy(57), busy(112), greedy, thrown);
  expect(cards.map(({ message }) => message)).toEqual([busy(57), greedy, thrown].map((text) => `a:m: ${text}`));
});

test("throws at one place are one card, which also says why the mod was disabled", () => {
  const thrown = (word: string) => `Error: ${word} (at a/m/server.ts:3:9, in on_tick)`;
  expect(cardsAfter(thrown("one"), thrown("two"), "a:m is disabled: it hung the simulation")).toMatchObject([
    { file: "a/m/server.ts", line: 3, hint: expect.stringContaining("a:m is disabled: it hung the simulation") },
  ]);
});
