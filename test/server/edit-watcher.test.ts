import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EditWatcher, isUnwatched } from "../../host/server/dev/edit-watcher.ts";
import { folderWith } from "../support/workshop.ts";

test("a linked mod and a server.toml elsewhere are watched; links within mods, drafts and the save are not", async () => {
  const root = folderWith({
    "workshop/a/plain/mod.toml": "x",
    "linked/mod.toml": "x",
    "far/file": "x",
    "my.toml": "x",
  });
  const [workshop, config] = [join(root, "workshop"), join(root, "my.toml")];
  symlinkSync(join(root, "linked"), join(workshop, "a/linked"));
  symlinkSync(join(root, "far"), join(workshop, "a/plain/out"));
  const watched = { workshop, config, own: [join(root, "work"), join(workshop, "world.db")] };
  const passed = [
    "a/plain/out",
    "a/plain/.server.ts.swp",
    "a/plain/server.ts~",
    "a/plain/node_modules/x",
    "world.db-wal",
  ];
  const kept = ["", "a/linked", "a/plain/mod.toml", "a/plain/gone.glb"];
  expect([...passed, ...kept].filter((path) => isUnwatched(join(workshop, path), watched))).toEqual(passed);

  const watcher = await EditWatcher.open(watched, (error) => expect.unreachable(error.message));
  onTestFinished(() => watcher.close());
  for (const [file, name] of [
    [join(root, "linked/mod.toml"), "mod.toml"],
    [config, "my.toml"],
  ]) {
    writeFileSync(file, "edited");
    let paths = [];
    while (!paths.some((path) => path.endsWith(name))) ({ paths } = await watcher.next());
    expect(paths.filter((path) => path.includes("far"))).toEqual([]);
  }
});
