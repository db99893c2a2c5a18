import { rmSync } from "node:fs";
import { join as joinPath } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { tokenForHost } from "../../host/node-peer/host-address.ts";
import { joinSession } from "../../host/node-peer/index.ts";
import { playerIdOf } from "../../host/server/peers/hello.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { modyardIn } from "../support/command.ts";
import { startFleetNode } from "../support/fleet.ts";
import { newProfile, PATIENCE, until } from "../support/page.ts";
import { folderWith, mod } from "../support/workshop.ts";

const NAME = "<img src=x> & co";
const NAMED = `[session]\nname = "${NAME}"\n`;

async function loneNode(files: Record<string, string>, kinds?: string) {
  const workshop = folderWith(files);
  const node = await startFleetNode(["--workshop", workshop, ...(kinds ? ["--kinds", joinPath(workshop, kinds)] : [])]);
  onTestFinished(async () => void (await node.signal("SIGINT")));
  return { node, workshop };
}

test("with no Redis a node works alone and makes a new world once, and modyard join creates, lists and joins", async () => {
  const home = '[fleet]\nsave = "home.db"\nempty_seconds = 0';
  const { node, workshop } = await loneNode({ ".kinds/default.toml": NAMED, ".kinds/home.toml": home }, ".kinds");
  process.env.MODYARD_HOME = folderWith();
  const join = (...args: string[]) => modyardIn(workshop)("join", node.url, "--workshop", workshop, ...args);
  const { url } = JSON.parse(join("--create", "default", "--json").stdout);
  const room = url.split("/").at(-2);
  expect(url).toBe(`${node.url}rooms/${room}/`);
  expect(join("--list").stdout).toContain(`  ${room}  0/256  ${NAME}, on modyard:greybox/map/flat, with modyard:`);
  expect(join("--room", "none")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("That session has closed"),
  });

  const visitor = await joinSession(node.url, { room: "home" });
  const save = joinPath(workshop, ".kinds/home.db");
  expect(modyardIn(workshop)("save", "rollback", "0", "--save", save).status).toBe(0);
  await expect.poll(() => JSON.stringify(node.logs), PATIENCE).toContain("Rolled the world back to tick 0");
  await visitor.leave();
  await expect.poll(() => JSON.stringify(node.logs), PATIENCE).toContain("its world is kept in");
  rmSync(save);
  expect((await node.post("kinds/home")).reason).toContain("no longer on its node");
});

test("an admin has the console in a room's chat, except for a reload", async () => {
  const token = "the token of an admin";
  const id = playerIdOf(tokenForHost(token, new URL("http://localhost/")));
  const { node } = await loneNode({ ...mod("a:kites"), "server.toml": `[session]\nadmins = ["${id}"]` });
  const heard = [];
  const admin = await joinSession(node.url, { token, name: "ada", onEvent: ({ text }) => heard.push(text) });
  const answers = {
    "/disable a:kites": "Disabled a:kites",
    "/enable a:kites": "Enabled a:kites",
    "/reset a:kites": "Reset a:kites",
    "/reload": "restart the node",
    "/profile": "busiest mod first",
    "/players": "  ada  ",
  };
  for (const [line, answer] of Object.entries(answers)) {
    admin.chat(line);
    await expect.poll(() => heard.join("\n"), PATIENCE).toContain(answer);
  }
  await admin.leave();
});

describeInBrowser("the lobby's page", () => {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  test("asks for a password once, shows names as text, and leads into a game that a reload rejoins and a drain speaks to", async () => {
    const { node } = await loneNode(
      {
        "server.toml": "[fleet]\ndrain_seconds = 1",
        ".kinds/open.toml": NAMED,
        ".kinds/shut.toml": '[network]\npassword = "sesame"',
      },
      ".kinds",
    );
    const page = await (
      await newProfile(browser, { expectedErrors: /ERR_(CONNECTION|SOCKET|EMPTY)|status of (410|503)/ })
    ).newPage();
    await page.goto(`${node.url}rooms/gone/?name=ada&quality=low`);
    await expect.poll(() => page.textContent("#refusal"), PATIENCE).toContain("has closed");
    await page.goto(`${node.url}?name=ada&quality=low`);
    const bot = await joinSession(node.url, { name: "<i>bot</i>" });
    await expect.poll(() => page.textContent("#rooms"), PATIENCE).toContain("<i>bot</i>");
    expect(await page.textContent("#rooms h3")).toBe(NAME);
    expect(await page.locator("main img, main i").count()).toBe(0);

    await page.click("#rooms button");
    await page.waitForURL(`${bot.url}?name=ada&quality=low`);
    await until(page, ({ predicting }) => predicting);
    const ids = bot.players().map(({ id }) => id);
    expect(ids).toHaveLength(2);
    await page.reload();
    await until(page, ({ predicting }) => predicting);
    expect(bot.players().map(({ id }) => id)).toEqual(ids);

    await page.goto(`${node.url}?quality=low`);
    await page.click('[aria-label="Create shut"]');
    await page.fill("#password", "sesame");
    await page.press("#password", "Enter");
    await page.waitForURL(/rooms\/shut-\w+\/\?quality=low$/);
    await expect.poll(() => page.textContent("#session"), PATIENCE).toBe("shut");
    expect(await page.isVisible("#password")).toBe(false);
    expect(await page.evaluate("sessionStorage.length")).toBe(0);
    await page.press("#name", "Enter");
    await page.waitForSelector("#dialog", { state: "hidden" });

    const status = node.signal("SIGTERM");
    await expect.poll(() => page.textContent("#ending"), PATIENCE).toMatch(/ends (in 1 s|now)\. The lobby may/);
    expect(await status).toBe(0);
  }, 120_000);
});
