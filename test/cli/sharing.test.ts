import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { extend, modelOf, patch, settings, wants } from "../patches/support.ts";
import { glbOf } from "../support/glb.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const inFolder =
  (cwd) =>
  (...args) =>
    spawnSync(process.execPath, [resolve("bin/modyard.js"), ...args], { cwd, encoding: "utf8" });

test("a mod is packed, installed in a new ./workshop, and uninstalled", () => {
  const modyard = inFolder(folderWith());
  expect(modyard("pack", "ada:kites", "--workshop", workshopWith(mod("ada:kites"))).stdout).toContain(
    "into ada-kites-1.0.0.zip",
  );
  expect(modyard("install", "ada-kites-1.0.0.zip").stdout).toBe("Installed ada:kites 1.0.0 in workshop.\n");
  expect(JSON.parse(modyard("uninstall", "ada:kites", "--json").stdout).mods).toEqual([
    { id: "ada:kites", version: null, previous: "1.0.0" },
  ]);
  const again = modyard("uninstall", "ada:kites", "--json");
  expect([again.status, JSON.parse(again.stdout).diagnostics[0].code]).toEqual([1, "unknown-mod"]);
  expect(modyard("uninstall", "../..").status).toBe(2);
});

test("a mod that patches a wanted mod is packed with its model, and installed, without that mod", () => {
  const modyard = inFolder(folderWith());
  const manifest = wants("ada:game") + patch('scene = "skin.glb"') + extend("runner") + settings("day = 20");
  const workshop = workshopWith(mod("bob:skin", manifest, undefined, { "skin.glb": modelOf("hat") }));
  const { files, diagnostics } = JSON.parse(modyard("pack", "bob:skin", "--workshop", workshop, "--json").stdout);
  expect([files, diagnostics]).toEqual([["mod.toml", "skin.glb"], []]);
  expect(modyard("install", "bob-skin-1.0.0.zip").stdout).toBe("Installed bob:skin 1.0.0 in workshop.\n");
});

test("inspect prints a model's parts as text that a terminal only shows, or as JSON", () => {
  const glb = glbOf([{ name: "a", box: [2, 4, 6], children: [{ name: "\x1b[2J" }] }]);
  const modyard = inFolder(folderWith({ "a.glb": glb, "cut.glb": glb.subarray(0, 99) }));
  expect(modyard("inspect", "a.glb").stdout).toContain("a/\\u001b[2J");
  expect(JSON.parse(modyard("inspect", "a.glb", "--json").stdout)).toMatchObject({
    bounds: { min: [-1, -2, -3], max: [1, 2, 3] },
    triangles: 12,
    parts: ["a", "a/\x1b[2J"],
  });
  expect(modyard("inspect", "cut.glb")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("cut.glb:1:1"),
  });
});

test("pack --with-needs makes one zip of a mod and all that it needs, without the built-in mods", () => {
  const modyard = inFolder(folderWith());
  const needs = (...ids) => `[needs]\n${ids.map((id) => `"${id}" = "*"\n`).join("")}`;
  const game = mod("ada:game", needs("mods:lib", "modyard:greybox"));
  const workshop = workshopWith(mod("bob:skin", needs("ada:game")), game, mod("mods:lib"), mod("ada:other"));
  expect(modyard("pack", "bob:skin", "--with-needs", "--workshop", workshop).stdout).toBe(
    "Packed bob:skin 1.0.0 into bob-skin-1.0.0-with-needs.zip (3 files, 1 KB).\n" +
      "It also has the mods that it needs: ada:game 1.0.0, mods:lib 1.0.0.\n",
  );
  const { mods } = JSON.parse(modyard("install", "bob-skin-1.0.0-with-needs.zip", "--json").stdout);
  expect(mods.map(({ id }) => id)).toEqual(["ada:game", "bob:skin", "mods:lib"]);
  expect(modyard("pack", "ada:game", "--with-needs", "--workshop", workshopWith(game))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("ada:game needs mods:lib *, which is not installed"),
  });
});
