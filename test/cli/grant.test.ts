import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { addGrants } from "../../host/features/grants/add-grants.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const ASKS = '[asks]\nmoderate = "To filter \\u001b[2Jchat"\nchange_entities_of = "To tidy"\n[wants]\n"ada:game" = "*"';

test("install, list and check show what a mod asks for, until grant has written it", () => {
  const cwd = folderWith();
  const modyard = (...args) =>
    spawnSync(process.execPath, [resolve("bin/modyard.js"), ...args], { cwd, encoding: "utf8" });
  expect(modyard("grant", "addons:chat-filter")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("comes with Modyard"),
  });
  modyard("pack", "ada:filter", "--workshop", workshopWith(mod("ada:filter", ASKS)));
  for (const command of [["install", "ada-filter-1.0.0.zip"], ["list"], ["check"]]) {
    const { stdout, status } = modyard(...command);
    expect(stdout).toMatch(/asks for moderate, which lets it .*"To filter \\u001b\[2Jchat"/);
    expect(stdout).toContain("asks for change_entities_of, which lets it change the entities of ada:game");
    expect([stdout.includes("modyard grant ada:filter"), status]).toEqual([true, 0]);
  }

  const file = join(cwd, "workshop/server.toml");
  expect(modyard("grant", "ada:filtre")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('did you mean "ada:filter"?'),
  });
  expect(existsSync(file)).toBe(false);
  writeFileSync(file, "[session\n");
  expect([modyard("grant", "ada:filter").status, readFileSync(file, "utf8")]).toEqual([1, "[session\n"]);

  const before = '\ufeff# Mine\r\n[session]\r\nname = "Ours" # shown\r\n';
  writeFileSync(file, before, "utf16le");
  expect(modyard("grant", "ada:filter").stdout).toContain("Granted in workshop/server.toml: ada:filter has moderate");
  const after = `${before}\r\n[[grants]]\r\nmod = "ada:filter"\r\nchange_entities_of = [ "ada:game" ]\r\nmoderate = true\r\n`;
  expect(readFileSync(file, "utf16le")).toBe(after);
  expect(JSON.parse(modyard("grant", "ada:filter", "--json").stdout).granted).toEqual({});
  expect(readFileSync(file, "utf16le")).toBe(after);
  expect(modyard("check").stdout + modyard("list").stdout).not.toContain("asks for");
});

test.each([
  "",
  "# Only a comment",
  '[[grants]]\nmod = "a:b"\n[limits]\ncpu_ms = 4',
  'grants = [ # kept\n{ mod = "a:b" }]',
  "grants=[]",
])("a grant is added to %j, and the rest stays", (text) => {
  const added = addGrants(text, new Map([["c:d", [{ grant: "move_players", reason: "" }]]]));
  const [{ grants: old = [], ...rest }, { grants, ...now }] = [parse(text), parse(added)];
  expect(grants).toEqual(expect.arrayContaining([...old, { mod: "c:d", move_players: true }]));
  expect([grants.length, now, added.match(/#.*/g)]).toEqual([old.length + 1, rest, text.match(/#.*/g)]);
});
