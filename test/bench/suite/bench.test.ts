import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../support/workshop.ts";
import { atLeast, atMost, figure, ratio, under } from "./lines.ts";
import { Absent, importPeer, summarize } from "./measure.ts";
import { showMarkdown, showRow } from "./report.ts";
import { planMovers, Truth } from "./scene.ts";

const bench = (...args) =>
  spawnSync(process.execPath, [join(import.meta.dirname, "main.ts"), ...args], { encoding: "utf8" });

test.runIf(process.platform === "linux")("a tiny row measures us and its peer, and its report prints again", () => {
  const { stdout, status } = bench("wire", "--scale", "0.005", "--quick", "--json");
  const { rows } = JSON.parse(stdout);
  expect(rows.map(({ title }) => title)).toEqual([expect.stringContaining("all 50 movers")]);
  expect(rows[0].lines.map(({ value, failed }) => failed ?? value > 0)).toEqual(Array(6).fill(true));
  expect(status).toBe(0);

  const file = join(folderWith({ "run.json": stdout }), "run.json");
  expect(bench("--from", file, "--markdown").stdout).toMatch(/^\| +\| Its bytes ÷ Modyard's +\| [\d.]+ × /m);
});

test("a row that does not exist is refused, with those that do", () => {
  const { stderr, status } = bench("tock");
  expect(stderr).toMatch(/no row "tock".* tick, .* recovery/);
  expect(status).toBe(1);
});

test("the report tells a reached target from a missed one, and judges nothing that is absent or failed", async () => {
  const ours = { ms: summarize(Array.from({ length: 200 }, (_, index) => 200 - index)) };
  const absent = await importPeer("@modyard/no-such-peer").catch((error) => error);
  expect(absent).toBeInstanceOf(Absent);
  const lines = [
    under(198, figure("ours", ours, "ms", "ms"), "p99"),
    atLeast(5, ratio("slow", { ms: 500 }, ours, "ms")),
    atMost(2, ratio("gone", ours, { absent: absent.message }, "ms")),
    atMost(2, ratio("broken", { failed: "mover 3 is missing" }, ours, "ms")),
  ];
  expect(lines.map(({ reached }) => reached)).toEqual([false, true, null, null]);
  const row = { name: "row", title: "Title", lines };
  expect(showRow(row).split("\n")).toEqual([
    "row: Title",
    "           Median   p99      Target          Reached",
    "  ours     100 ms   198 ms   p99 under 198   NO",
    "  slow     5 ×               at least 5      yes",
    "  gone     absent            at most 2",
    "  broken   failed            at most 2",
    "  To measure what is absent: npm install @modyard/no-such-peer",
    "  Failed: mover 3 is missing",
    "",
  ]);
  expect(showMarkdown({ machine: "a mock", rows: [row] })).toMatch(/\| ours +\| 100 ms \| 198 ms \|/);
});

test("movers go at 2 to 6 m/s, and one that is a tick behind or missing fails the check", () => {
  const speeds = planMovers(1000).map((plan) => Math.hypot(...plan.slice(3, 6)));
  expect([Math.min(...speeds), Math.max(...speeds)].map((speed) => speed.toFixed(1))).toEqual(["2.0", "6.0"]);
  const [now, before] = [90, 89].map((tick) => new Truth(9).at(tick));
  const from = (lagging) => (index) => (index === lagging ? before : now).positions.subarray(index * 3);
  now.check(from(-1));
  expect(() => now.check(from(4), 0.01)).toThrow(/mover 4 is .* from where it ought to be/);
  expect(() => now.check(() => undefined)).toThrow("mover 0 is missing");
});
