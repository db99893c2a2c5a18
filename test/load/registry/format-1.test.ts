import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mockRegistry } from "../../support/registry/mock-registry.ts";
import { npmUser } from "../../support/registry/npm-user.ts";
import { folderWith } from "../../support/workshop.ts";

// Never make these files again: they stand for packages on registries, and lock files that people already have.
const read = (name) => readFileSync(join(import.meta.dirname, "format-1", name));

test("a package of format 1 is installed from a lock file of format 1, and is added", async () => {
  const registry = await mockRegistry({ bytes: read("kites.tgz"), manifest: JSON.parse(`${read("kites.json")}`) });
  const clone = npmUser(folderWith({ "workshop/modyard.lock": read("modyard.lock") }), registry.url);
  const player = npmUser(folderWith(), registry.url);
  for (const report of await Promise.all([clone.json("install"), player.json("add", "ada:kites")])) {
    expect(report).toMatchObject({ status: 0, mods: [{ id: "ada:kites", version: "1.0.0" }], diagnostics: [] });
    expect(report.asks).toHaveProperty("ada:kites");
  }
  expect(readFileSync(join(clone.workshop, "ada/kites/größe.txt"), "utf8")).toBe("wind");
});
