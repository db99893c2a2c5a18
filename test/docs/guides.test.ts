import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { joinSession } from "../../host/node-peer/index.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { startSession } from "../../host/testing/index.ts";
import { describeInBrowser } from "../support/browser.ts";
import { shareBrowser } from "../support/browser-host.ts";
import { editorErrors } from "../support/command.ts";
import { joinAs, PATIENCE, snapshot } from "../support/page.ts";
import { readPage } from "../support/pages.ts";
import { mockRegistry } from "../support/registry/mock-registry.ts";
import { npmEnvironment } from "../support/registry/npm-user.ts";
import { startVerdaccio } from "../support/registry/verdaccio.ts";
import { runProgram } from "../support/running-command.ts";
import { writeFiles } from "../support/workshop.ts";
import { newReader, openingOf, sectionOf } from "./follow-guide.ts";

const DUNGEON_LEVELS = join(packageRoot, "workshop/games/dungeon/levels");

/** A reader who has made the tutorial's mod, which the guides for authors add to. */
function newAuthor() {
  const reader = newReader();
  reader.modyard(["new", "ada:gems"]);
  return { ...reader, mod: join(reader.home, "workshop/ada/gems") };
}

/** A `visit` in which a player joins and does this. */
const asPlayer =
  (play, options = {}) =>
  async (url, answer) => {
    const heard = [];
    const player = await joinSession(url, { name: "ada", onEvent: ({ text }) => heard.push(text), ...options });
    await play(player, { heard, answer });
    await player.leave();
  };
const seen = (player, archetype) => player.entities().filter((each) => each.archetype.endsWith(`/${archetype}`));
const soon = (read) => expect.poll(read, PATIENCE);

test("every guide in the index has its example run here", () => {
  const guides = [...readPage("docs/README.md").matchAll(/^\d+\. .*\((.+)\)$/gm)].map(([, page]) => page);
  const tests = readPage("test/docs/guides.test.ts");
  expect(guides).toContain("tutorial.md");
  expect(guides.filter((page) => !tests.includes(`("docs/${page}"`))).toEqual([]);
});

test("the README's crate jumps when a player presses it", async () => {
  const { home, follow, modyard } = newReader();
  await follow(openingOf("README.md"));
  expect(modyard(["check"])).toContain("0 errors, 0 warnings");
  const session = await startSession({ workshop: join(home, "workshop") });
  const ada = await session.join("ada");
  await session.step(120);
  const height = () => seen(ada, "crate")[0].position[1];
  const atRest = height();
  await ada.use([0, 0.9, 3]);
  await session.step(20);
  await session.close();
  expect(height()).toBeGreaterThan(atRest + 0.5);
});

test("the tutorial works as written, from an empty folder to a tested mod", { timeout: 180_000 }, async () => {
  const { home, follow } = newReader();
  const visit = asPlayer((ada) => expect(seen(ada, "gem")).toHaveLength(3));
  await follow(readPage("docs/tutorial.md"), { visit });
  expect(editorErrors(join(home, "workshop/ada/gems"))).toEqual([]);
});

test("the guide to editing shows a saved script in the running game", async () => {
  const { mod, follow } = newAuthor();
  const visit = asPlayer(async (ada) => {
    appendFileSync(join(mod, "server.ts"), "GEMS.far = [0, 1, 16];");
    await soon(() => seen(ada, "gem")).toHaveLength(4);
  });
  await follow(openingOf("docs/dev-loop.md"), { visit });
});

test("the guide to testing has a test that passes", async () => {
  expect(await newAuthor().follow(openingOf("docs/testing.md"))).toMatch(/Tests +2 passed/);
});

test("the guide to models spawns a model and lists its parts", async () => {
  const { mod, follow, modyard } = newAuthor();
  cpSync(join(packageRoot, "workshop/tutorial/balloons/balloon.glb"), join(mod, "balloon.glb"));
  const visit = asPlayer((ada) => expect(seen(ada, "balloon")).toHaveLength(1));
  expect(await follow(openingOf("docs/models.md"), { visit })).toContain("cap");
  expect(modyard(["check"])).toContain("0 errors, 0 warnings");
});

test("the guide to maps makes a map that is checked, played and given a prop", async () => {
  const { home, mod, follow } = newAuthor();
  const visit = asPlayer((ada) => expect([ada.position[0], ada.position[2]]).toEqual([0.5, 1.5]));
  await follow(openingOf("docs/maps.md"), { visit });
  expect(existsSync(join(home, "island.png"))).toBe(true);
  await follow(sectionOf("docs/maps.md", "Add props from the command line"));
  expect(readFileSync(join(mod, "maps/island.json"), "utf8")).toContain('"crate"');
});

test("the guide to props has a lamp that tells its height", async () => {
  const visit = asPlayer(async (ada, { heard }) => {
    ada.use([-2, 1.6, 0]);
    await soon(() => heard).toContain("corner is 4 m tall");
  });
  await newAuthor().follow(openingOf("docs/map-objects.md"), { visit });
});

test("the guide to spawning brings boars", async () => {
  const visit = asPlayer((ada) => soon(() => seen(ada, "boar").length).toBeGreaterThan(0));
  await newReader().follow(openingOf("docs/spawn-data.md"), { mod: "workshop/ada/wild", visit });
});

test("the guide to worlds turns the dungeon's chests into gems", async () => {
  const { mod, follow } = newAuthor();
  cpSync(DUNGEON_LEVELS, join(mod, "levels"), { recursive: true });
  const visit = asPlayer(async (ada) => {
    await soon(() => ada.levels().length).toBeGreaterThan(1);
    await soon(() => seen(ada, "gem").length).toBeGreaterThan(3);
  });
  await follow(openingOf("docs/worlds.md"), { visit });
});

test("the guide to changing a mod halves a bite for players who stand together, and the README shows that add-on", async () => {
  const registry = await mockRegistry();
  const { home, follow, modyard } = newReader((home) => npmEnvironment(home, registry.url));
  const guide = openingOf("docs/changing-mods.md");
  expect(await follow(guide, { visit: asPlayer(() => {}) })).toMatch(/ada:buddies +priority 0/);
  expect(modyard(["check"])).toContain("0 errors, 0 warnings");
  expect(editorErrors(join(home, "workshop/ada/buddies"))).toEqual([]);
  const shown = sectionOf("README.md", "Why Modyard").match(/^```.*?^```/gms);
  expect(shown.map((block) => guide.includes(block))).toEqual([true, true]);

  const session = await startSession({ workshop: join(home, "workshop") });
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  await bob.teleport(ada.position);
  const health = async () =>
    (await session.getComponent(ada, "health")).current + (await session.getComponent(bob, "health")).current;
  await session.stepUntil(async () => (await health()) < 200, { every: 5 });
  expect((200 - (await health())) % 10).toBe(5);
  await session.close();
});

test("the guide to replays records a session, replays it and tests it", async () => {
  const visit = asPlayer((ada) => ada.walkTo([2.5, 0, 6]));
  expect(await newAuthor().follow(openingOf("docs/replay.md"), { visit })).toMatch(/Replayed.*Tests +2 passed/s);
});

test("the guide to sharing packs, installs and uninstalls a mod", async () => {
  const { home, follow } = newAuthor();
  expect(await follow(openingOf("docs/sharing.md"))).toMatch(/Installed ada:gems/);
  expect(existsSync(join(home, "friend/ada/gems"))).toBe(false);
});

test("the guide to publishing publishes a game and an add-on, and plays both from an empty folder", async () => {
  const registry = await startVerdaccio();
  onTestFinished(registry.close);
  const [publishing, playing] = openingOf("docs/publishing.md").split("In an empty folder");
  const author = newReader((home) => npmEnvironment(home, registry.url, [registry.login]));
  author.modyard(["new", "ada:gems"]);
  await author.follow(publishing);
  const { follow, modyard } = newReader((home) => npmEnvironment(home, registry.url));
  const visit = asPlayer((ada) => expect(seen(ada, "gem")).toHaveLength(3));
  expect(await follow(playing, { visit })).toMatch(/Turns the gems red.*Installed ada:rubies.*nothing to update/s);
  expect(modyard(["explain", "ada:gems/archetype/gem"])).toContain("workshop/ada/rubies/mod.toml");
});

test("the guide to the levels library loads a level's chests", async () => {
  const { home, follow } = newReader();
  cpSync(DUNGEON_LEVELS, join(home, "levels"), { recursive: true });
  expect(await follow(openingOf("docs/levels-library.md"), { mod: "" })).toContain("open: false");
});

test("the guide to hosting admits only those who know the password, and its program runs", async () => {
  const { follow } = newAuthor();
  await follow(openingOf("docs/hosting.md"), {
    async visit(url) {
      await expect(joinSession(url)).rejects.toThrow(/password/);
      await (await joinSession(url, { password: "correct horse" })).leave();
    },
  });
  expect(await follow(sectionOf("docs/hosting.md", "From a program"), { mod: "" })).toContain("http://");
});

test("the guide to saves leaves the files that it names", async () => {
  const { home, follow } = newAuthor();
  await follow(openingOf("docs/saves.md"), { visit: asPlayer(() => {}) });
  expect(readdirSync(join(home, "workshop"))).toEqual(expect.arrayContaining(["world.db", "world.db.1.bak"]));
  expect(readdirSync(home)).toContain("other.db");
});

test("the guide to snapshots inspects a world, backs it up and rolls it back", async () => {
  const { home, follow } = newReader();
  const workshop = join(home, "workshop");
  writeFiles(workshop, { "ada/shop/mod.toml": '[mod]\nversion = "1.0.0"' });
  const session = await startSession({ workshop, save: join(workshop, "world.db") });
  await session.step(10 * 60 * 60).finally(() => session.close());
  expect(await follow(sectionOf("docs/snapshots.md", "Commands"))).toMatch(
    /after 10m of play.*Backed up to .*monday\.db.*Rolled the world back to tick 0.*Rolled ada:shop back to tick 0/s,
  );
});

test("the guide to embedding keeps a leaderboard in the program's own database, across restarts", async () => {
  const { home, follow, modyard } = newReader();
  const [guide, command] = openingOf("docs/embedding.md").split(/^node (\S+)\n/m);
  expect(await follow(`${guide}\`\`\`\n`, { mod: "" })).toContain('call "leaderboard"');
  expect(modyard(["check"])).toContain("0 errors, 0 warnings");
  modyard(["types"]);
  expect(editorErrors(join(home, "workshop/ada/dice"))).toEqual([]);
  for (const [name, board] of Object.entries({ ada: /^ada: \d+$/, bob: /^(?=.*ada: \d+)(?=.*bob: \d+)/ })) {
    const { child, exited, answer } = runProgram([command], { cwd: home });
    const [url] = await answer("", /http:\S+(?= to play)/);
    const roll = async (player, { heard }) => {
      player.chat("/roll");
      await soon(() => heard).toContainEqual(expect.stringMatching(board));
    };
    await asPlayer(roll, { name })(url, answer);
    child.kill("SIGINT");
    expect(await exited).toEqual([0, null]);
  }
});

test("the guide to fleets opens a lobby with both kinds", async () => {
  await newReader().follow(openingOf("docs/deployment.md"), {
    async visit(url) {
      const { kinds } = await (await fetch(new URL("lobby.json", url))).json();
      expect(kinds).toMatchObject([
        { id: "duel", maxPlayers: 2 },
        { id: "home", saved: true },
      ]);
    },
  });
});

test("the guide to joining prints a session's messages, and its bot walks", async () => {
  const { follow, serve } = newAuthor();
  await serve(["host"], async (url) => {
    const printed = await follow(openingOf("docs/joining.md").replaceAll("http://127.0.0.1:7480/", url), { mod: "" });
    expect(printed).toContain("Welcome, Player!");
    const [, z] = /, ([\d.]+) \]/.exec(printed);
    expect(Number(z)).toBeCloseTo(2, 0);
  });
});

describeInBrowser("the guides that need a browser", () => {
  const newProfile = shareBrowser();

  test("the guide to playing joins a game", async () => {
    const profile = await newProfile();
    await newAuthor().follow(openingOf("docs/playing.md"), {
      async visit(url) {
        const page = await joinAs(profile, url, "ada");
        expect(await snapshot(page)).toMatchObject({ playing: true });
        await page.close();
      },
    });
  });

  test("the guide to the builder paints and saves a new map", async () => {
    const { mod, follow } = newAuthor();
    const page = await (await newProfile()).newPage();
    await page.setViewportSize({ width: 1160, height: 640 });
    const file = join(mod, "maps/meadow.json");
    await follow(openingOf("docs/map-builder.md"), {
      async visit(url) {
        await page.goto(url);
        await page.getByRole("button", { name: "sand", exact: true }).click();
        await page.locator("#plan").click();
        await page.getByRole("button", { name: "Save", exact: true }).click();
        await soon(() => existsSync(file)).toBe(true);
        await page.close();
      },
    });
    expect(readFileSync(file, "utf8")).toContain('"sand"');
  });
});
