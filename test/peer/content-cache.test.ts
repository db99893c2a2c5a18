import { readdirSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startHost } from "../../host/index.ts";
import { joinSession } from "../../host/node-peer/index.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

async function fetchFrom(id) {
  const host = await startHost({ workshop: workshopWith(mod(id, `# ${id}`)), port: 0, onLog() {} });
  try {
    await (await joinSession(host.url, { fetch: true })).leave();
  } finally {
    await host.close();
  }
}

test("a join that takes the cache past 2 GB drops what was used longest ago, and none of its own files", async () => {
  const home = folderWith();
  vi.stubEnv("MODYARD_CACHE", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = join(home, "content-1");
  await fetchFrom("a:first");
  const first = readdirSync(folder);
  // These take no room on a disk that has sparse files.
  writeFiles(folder, { older: "", newer: "" });
  for (const name of ["older", "newer"]) truncateSync(join(folder, name), 2 ** 30);
  for (const [order, name] of [...first, "older", "newer"].entries()) utimesSync(join(folder, name), order, order);

  await fetchFrom("a:first");
  await fetchFrom("a:second");
  expect(readdirSync(folder)).toEqual(expect.arrayContaining([...first, "newer"]));
  expect(readdirSync(folder)).not.toContain("older");
  expect(readdirSync(folder)).toHaveLength(first.length + 2);
});
