import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fingerprintSource } from "../../scripts/build/fingerprint.ts";
import { collectNotices } from "../../scripts/build/notices.ts";
import { writeOutputs } from "../../scripts/build/write-outputs.ts";

function scratch() {
  const root = mkdtempSync(join(tmpdir(), "modyard-build-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return root;
}

test("a source file that is added, dated back, renamed or removed makes the build stale, and a doc does not", () => {
  const root = scratch();
  mkdirSync(join(root, "host/wire"), { recursive: true });
  const [a, b] = [join(root, "host/wire/a.ts"), join(root, "host/wire/b.ts")];
  const changes = [() => writeFileSync(a, "1"), () => utimesSync(a, 1, 1), () => renameSync(a, b), () => rmSync(b)];
  for (const change of changes) {
    const before = fingerprintSource(root);
    writeFileSync(join(root, "README.md"), before);
    expect(fingerprintSource(root)).toBe(before);
    change();
    expect(fingerprintSource(root)).not.toBe(before);
  }
});

test("an earlier build's chunks stay for the processes that may load them, and then go", () => {
  const root = scratch();
  const outputs = (...names) => names.map((name) => ({ path: join(root, name), contents: Buffer.from(name) }));
  writeOutputs(outputs("cli.js", "cli-AAAAAAAA.js"), root, 60_000);
  writeOutputs(outputs("cli.js", "cli-BBBBBBBB.js"), root, 60_000);
  expect(readdirSync(root).sort()).toEqual(["cli-AAAAAAAA.js", "cli-BBBBBBBB.js", "cli.js"]);
  writeOutputs(outputs("cli.js", "cli-BBBBBBBB.js"), root, 0);
  expect(readdirSync(root).sort()).toEqual(["cli-BBBBBBBB.js", "cli.js"]);
});

test("each bundled package's licence is quoted once", () => {
  const notices = collectNotices(["host/a.ts", "node_modules/three/a.js", "node_modules/three/b/c.js"]);
  expect(notices.match(/^three [\d.]+ \(MIT\)$/gm)).toHaveLength(1);
  expect(notices).toContain("Permission is hereby granted");
});
