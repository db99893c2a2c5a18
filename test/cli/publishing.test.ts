import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { treeOf } from "../load/sharing/support.ts";
import { mockRegistry } from "../support/registry/mock-registry.ts";
import { npmUser } from "../support/registry/npm-user.ts";
import { packageOf, ranges } from "../support/registry/package-of.ts";
import { startVerdaccio } from "../support/registry/verdaccio.ts";
import { folderWith, mod, writeFiles } from "../support/workshop.ts";

let registry: Awaited<ReturnType<typeof startVerdaccio>>;
beforeAll(async () => {
  registry = await startVerdaccio();
});
afterAll(() => registry.close());

const packumentOf = async (name) => (await fetch(registry.url + name.replace("/", "%2f"))).json();

function authorOf(files, url = registry.url, settings = [registry.login]) {
  const author = npmUser(folderWith(), url, settings);
  writeFiles(author.workshop, files);
  return author;
}

test("a game and an add-on are published, found, added to an empty folder, and played", async () => {
  const script = 'import { word } from "words";\nexport function init() { console.log(word); }';
  const { json, modyard, home } = authorOf({
    ...mod("ada:game", 'description = "Fly kites"\n[declares]\nroles = ["gamemode"]', script, {
      ...{ "README.md": "# Kites", ".env": "SECRET=1", "node_modules/words/LICENSE": "MIT" },
      "node_modules/words/package.json": '{ "name": "words", "scripts": { "postinstall": "exit 1" } }',
      "node_modules/words/index.js": 'export const word = "wind";',
    }),
    ...mod(
      "ada:hats",
      `${ranges("needs", { "ada:game": "^1" })}[asks]\nmoderate = "To hide rude hats"`,
      "export function init() {}",
    ),
  });
  expect((await modyard("publish", "ada:hats", "--dry-run")).stdout).toMatch(
    /^Would publish ada:hats 1.0.0 .*\n {2}mod.toml\n/,
  );
  expect(await packumentOf("@ada/modyard-hats")).toHaveProperty("error");
  expect(await json("publish", "ada:hats")).toMatchObject({
    published: true,
    diagnostics: [{ code: "unpublished-need" }],
  });
  const game = await json("publish", "ada:game");
  expect(game).toMatchObject({ status: 0, leftOut: [".env"], packages: ["words"], diagnostics: [] });

  const { readme, versions } = await packumentOf("@ada/modyard-game");
  expect(readme).toBe("# Kites");
  expect(versions["1.0.0"]).toMatchObject({ description: "Fly kites", dist: { integrity: game.integrity } });
  expect(JSON.stringify(versions)).not.toContain(home);
  expect((await packumentOf("@ada/modyard-hats")).versions["1.0.0"].modyard).toEqual({
    ...{ format: 1, id: "ada:hats", needs: { "ada:game": "^1" }, wants: {}, conflicts: {}, sdk: "*" },
    asks: [{ grant: "moderate", reason: "To hide rude hats" }],
  });

  const player = npmUser(folderWith(), registry.url);
  expect((await player.json("search", "KITES")).mods).toEqual([
    { id: "ada:game", version: "1.0.0", description: "Fly kites" },
  ]);
  const { stdout, stderr } = await player.modyard("add", "ada:game", "ada:hats");
  expect(stderr).toContain("100% of 2 mods");
  expect(stdout).toMatch(/Installed ada:game 1.0.0.*ada:hats asks for moderate.*modyard grant ada:hats/s);
  expect(existsSync(join(player.workshop, "server.toml"))).toBe(false);
  expect(JSON.stringify(treeOf(player.workshop))).not.toMatch(/SECRET|127\.0\.0\.1/);
  const played = await player.json("host", "--ticks", "2");
  expect(played.mods.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "modyard:greybox running",
    "ada:game running",
    "ada:hats running",
  ]);
  expect(played.logs).toContainEqual(expect.objectContaining({ message: "wind" }));
});

test("--registry beats a scope's registry, a prerelease is tagged next, and npm's refusal is passed on", async () => {
  const other = await mockRegistry();
  const files = { "bob/wind/mod.toml": '[mod]\nversion = "2.0.0-beta.1"' };
  const { json, modyard } = authorOf(files, other.url, [`@bob:registry=${other.url}`, registry.login]);
  expect(await json("publish", "bob:wind", "--registry", registry.url)).toMatchObject({
    status: 0,
    registry: registry.url,
  });
  expect((await packumentOf("@bob/modyard-wind"))["dist-tags"]).toMatchObject({ next: "2.0.0-beta.1" });
  expect((await modyard("publish", "bob:wind", "--registry", registry.url)).stderr).toContain(
    `  ${registry.url}\n  hint: raise the version`,
  );
  expect(other.requests).toEqual([]);
  expect(await modyard("publish", "bob:wind")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/ENEEDAUTH.*publish-failed/s),
  });
});

test("access is public unless npm's settings say otherwise", async () => {
  const mock = await mockRegistry();
  mock.intercept = (_, response) => response.req.method === "PUT" && response.end("{}");
  for (const [settings, access] of [
    [[], "public"],
    [["access=restricted"], "restricted"],
  ]) {
    const { modyard } = authorOf(mod("ada:kites"), mock.url, [`//${mock.host}/:_authToken=x`, ...settings]);
    expect((await modyard("publish", "ada:kites")).stderr).toContain(`${access} access`);
  }
});

test("a mod with an error, or with a version that npm would change, is not published", async () => {
  const { json } = authorOf({ ...mod("cy:bad", "", "export {"), "cy/built/mod.toml": '[mod]\nversion = "1.0.0+5"' });
  expect((await json("publish", "cy:bad")).status).toBe(1);
  expect((await json("publish", "cy:built")).diagnostics).toMatchObject([{ code: "bad-version" }]);
  expect(await packumentOf("@cy/modyard-bad")).toHaveProperty("error");
});

test("a private mod needs a login, which stays out of the lock file", async () => {
  await registry.upload(packageOf("private:plans@1.0.0"));
  expect((await npmUser(folderWith(), registry.url).json("add", "private:plans")).diagnostics).toMatchObject([
    { code: "registry-denied" },
  ]);
  const { json, workshop } = npmUser(folderWith(), registry.url, [registry.login]);
  expect((await json("add", "private:plans")).status).toBe(0);
  expect(readFileSync(join(workshop, "modyard.lock"), "utf8")).not.toContain(registry.token);
});
