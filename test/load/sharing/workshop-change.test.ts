import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findMods } from "../../../host/content/find-mods.ts";
import { readLock } from "../../../host/load/registry/lock-file.ts";
import { writeMod } from "../../../host/load/sharing/receipt.ts";
import { WorkshopChange } from "../../../host/load/sharing/workshop-change.ts";
import { folderWith } from "../../support/workshop.ts";
import { treeOf } from "./support.ts";

const [NOTHING, ALL] = ["ada:a old, ada:b mine, ada:c old; locked: ", "ada:a new, ada:b new; locked: ada:a"];

function seenIn(workshop) {
  const mods = [...findMods(workshop).folders].filter(([id]) => id.startsWith("ada:"));
  const manifests = mods.map(([id, folder]) => `${id} ${readFileSync(join(folder, "mod.toml"))}`);
  return `${manifests.join(", ")}; locked: ${[...readLock(workshop).keys()]}`;
}

test("killed before any one write, a change is seen whole or not at all, and the next one clears up", () => {
  const outcomes = new Set();
  for (let writes = 0, killed = true; killed; writes++) {
    const workshop = folderWith({ "ada/b/mod.toml": "mine", "modyard.lock": "format = 1" });
    for (const name of ["a", "c"]) writeMod(join(workshop, "ada", name), new Map([["mod.toml", Buffer.from("old")]]));
    const run = spawnSync(process.execPath, [join(import.meta.dirname, "killed-change.ts"), workshop, `${writes}`]);
    killed = run.signal === "SIGKILL";
    const seen = seenIn(workshop);
    outcomes.add(`${killed ? "killed" : `exit ${run.status}`}: ${seen}`);

    const next = new WorkshopChange(workshop);
    next.begin();
    next.close();
    expect(seenIn(workshop)).toBe(seen);
    const tree = treeOf(workshop);
    expect(Object.values(tree)).toContain("mine");
    expect(Object.keys(tree).filter((path) => /^\.modyard\/(?!kept)/.test(path))).toEqual([]);
  }
  expect([...outcomes]).toEqual([`killed: ${NOTHING}`, `killed: ${ALL}`, `exit 0: ${ALL}`]);
});
