import { existsSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { writeStoredMap } from "../../host/features/maps/file/stored-map.ts";
import { cachedInstall } from "../../host/runtime/cached-install.ts";
import { folderWith, writeFiles } from "../support/workshop.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, renameSync: vi.fn(fs.renameSync), unlinkSync: vi.fn(fs.unlinkSync) };
});
afterEach(() => {
  vi.resetAllMocks();
  vi.unstubAllEnvs();
});

const failWith = (code: string) => () => {
  throw Object.assign(new Error(code), { code, syscall: "any" });
};

test("a draft that cannot be removed does not hide why a map was not written", () => {
  vi.mocked(renameSync).mockImplementation(failWith("ENOSPC"));
  vi.mocked(unlinkSync).mockImplementation(failWith("EIO"));
  expect(writeStoredMap(join(folderWith(), "a.json"), "{}", null).message).toContain("cannot be written (ENOSPC)");
});

test.each([
  [3, false],
  [4, true],
])("a failed install whose file is busy %i times gives its own error; it is left behind: %s", async (times, isLeft) => {
  vi.stubEnv("MODYARD_CACHE", folderWith());
  for (let time = 0; time < times; time++) vi.mocked(unlinkSync).mockImplementationOnce(failWith("EBUSY"));
  let attempt = "";
  const install = async (folder: string) => {
    attempt = folder;
    writeFiles(folder, { part: "" });
    throw new Error("no network");
  };
  await expect(cachedInstall("tool", () => true, install)).rejects.toThrow("no network");
  expect(existsSync(attempt)).toBe(isLeft);
});
