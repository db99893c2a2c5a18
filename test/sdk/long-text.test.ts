import { expect, test } from "vitest";
import { sessionOf, takeLogs } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

test("a line of chat of 500 characters arrives whole, and the writer of a longer one is told", async () => {
  const session = await sessionOf(mod("a:b", "", "export function on_chat({ text }) { console.log(text.length); }"));
  const ada = await session.join("ada");
  await ada.chat("€".repeat(500));
  await ada.chat("x".repeat(5000));
  expect(takeLogs(session)).toEqual(["500"]);
  expect(ada.messages).toEqual([`ada: ${"€".repeat(500)}`, "That was not sent: a line can have 500 characters."]);
});

test("a line of the log that is cut says so", async () => {
  const source =
    'export function init() { console.log("x".repeat(4000)); console.log("x".repeat(4001)); throw new Error("y".repeat(9993)); }';
  expect(takeLogs(await sessionOf(mod("a:b", "", source)))).toEqual([
    "x".repeat(4000),
    expect.stringMatching(/^x{3900,}… \(cut: it has 4001 characters\)$/),
    expect.stringMatching(/y… \(cut: it has 10000 characters\) \(at /),
  ]);
});
