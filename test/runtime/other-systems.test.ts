// What Windows and macOS need, as far as it shows on Linux.
import { spawn } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { basename, join, win32 } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterEach, expect, test, vi } from "vitest";
import { removePath } from "../../host/runtime/remove-path.ts";
import { SaveFile } from "../../host/saves/save-file.ts";
import { isUnwatched } from "../../host/server/dev/edit-watcher.ts";
import { sessionOf } from "../support/session.ts";
import { folderWith } from "../support/workshop.ts";

vi.mock("node:child_process", async (original) => {
  const module = await original();
  return { ...module, spawn: vi.fn(module.spawn) };
});
afterEach(() => void vi.restoreAllMocks().unstubAllEnvs());

test("each child process gets an overlapped channel, without which Windows deadlocks", async () => {
  vi.stubEnv("MODYARD_CONFINEMENT", "off");
  await sessionOf([], { save: join(folderWith(), "world.db") });
  const channels = vi
    .mocked(spawn)
    .mock.calls.map(([, args, { stdio }]) => [basename(args.find((arg) => /^[^-].*\.js$/.test(arg))), stdio[3]]);
  expect(channels.sort()).toEqual(["loader.js", "saves.js", "simulation.js"].map((name) => [name, "overlapped"]));
});

test("the watcher knows the host's own files in the forms that Windows gives them", () => {
  const watched = { workshop: "C:\\Mods", config: "C:\\.my\\a.toml", own: ["C:\\Mods\\ada\\dev.db"] };
  const passed = [
    "C:/Mods/ada/dev.db",
    "c:/mods/ada/dev.db-journal",
    "C:\\Mods\\ada\\dev.db.1.bak",
    "C:/Mods/world.db",
    "C:/Mods/a/b/.modyard/types.d.ts",
    "C:/Mods/a/b/tsconfig.json",
  ];
  const kept = ["C:/.my/a.toml", "C:/Mods/server.toml", "C:/Mods/ada/dev.dbx", "C:/Mods/a/b/server.ts"];
  expect([...passed, ...kept].filter((path) => isUnwatched(path, watched, win32))).toEqual(passed);
});

test("removing a folder takes names that are not ASCII, follows no link, and minds no path that is not there", () => {
  const root = folderWith({ "模组/速/ก.思": "", "模组/é": "", "kept/file": "" });
  symlinkSync(join(root, "kept"), join(root, "模组/link"));
  for (const name of ["模组", "模组", "kept/file/below"]) removePath(join(root, name));
  expect(readdirSync(root, { recursive: true })).toEqual(["kept", "kept/file"]);
});

test("each write to a save asks for the full sync that macOS needs", () => {
  const { exec } = DatabaseSync.prototype;
  const commits = [];
  vi.spyOn(DatabaseSync.prototype, "exec").mockImplementation(function (sql) {
    if (sql === "COMMIT") commits.push(this.prepare("PRAGMA fullfsync").get().fullfsync);
    exec.call(this, sql);
  });
  const save = new SaveFile(join(folderWith(), "world.db"), true);
  for (const key of ["made", "changed"]) save.write([["a", key, Uint8Array.of(1)]], "");
  save.close();
  expect(commits).toEqual([1, 1]);
});

test("under Windows' CPU clock a busy call is charged in full, and is not taken for a stall", async () => {
  const grain = 15.625;
  let now = 0;
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  vi.resetModules();
  const { startStopwatch } = await import("../../host/sandbox/stopwatch.ts");
  vi.spyOn(performance, "now").mockImplementation(() => now);
  vi.spyOn(process, "threadCpuUsage").mockImplementation((since) => ({
    user: Math.floor(now / grain) * grain * 1000 - (since?.user ?? 0),
    system: 0,
  }));
  for (const ms of [2, 10, 15, 30, 31, 47]) {
    for (let began = 0; began < grain; began++) {
      now = began;
      const elapsed = startStopwatch();
      now += ms;
      expect(elapsed()).toBe(ms);
    }
  }
});
