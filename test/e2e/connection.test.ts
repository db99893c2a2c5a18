import { expect, test } from "vitest";
import { describeInBrowser } from "../support/browser.ts";
import { hostOf, shareBrowser } from "../support/browser-host.ts";
import { chat, joinAs, lanProxy, PATIENCE, snapshot, until } from "../support/page.ts";
import { mod } from "../support/workshop.ts";

const shop = mod(
  "a:shop",
  "",
  `export function on_join({ player }) { player.showPanel("shop", { title: "Shop", items: [{ button: "buy", label: "Buy" }] }); }
   export function on_chat({ text }) { console.log(text); }
   export function on_ui({ button }) { console.log(button); }`,
);
const eventually = (read) => expect.poll(read, PATIENCE);
const idOf = async (page) => (await snapshot(page)).playerId;

describeInBrowser("the page's connection", () => {
  const profile = shareBrowser();

  test("a link that falls silent is noticed, a request that hangs is given up, and nothing typed is lost unseen", async () => {
    const { url, logs } = await hostOf(shop);
    const proxy = await lanProxy(url);
    const page = await joinAs(await profile({ expectedErrors: /WebSocket|ERR_/ }), proxy.address, "ada");
    await page.keyboard.press("Enter");
    await page.keyboard.insertText("into the void");
    proxy.asked.length = 0;
    proxy.fallSilent();
    await page.keyboard.press("Enter");
    await page.getByText("The host has stopped answering. Reconnecting").waitFor();
    await page.locator(".unsent").getByText("into the void").waitFor({ state: "attached" });
    expect(await page.locator(".panel").evaluate((panel) => [panel.inert, getComputedStyle(panel).opacity])).toEqual([
      true,
      "0.5",
    ]);
    await chat(page, "while away");
    await page.getByText("To be sent once you are back").waitFor({ state: "attached" });

    await eventually(() => proxy.asked).toContain("/session.json");
    proxy.recover();
    await eventually(() => logs).toEqual(["while away"]);
    expect(await page.getByText("To be sent once you are back").count()).toBe(0);
    await page.getByRole("button", { name: "Buy" }).click();
    await eventually(() => logs).toEqual(["while away", "buy"]);
  });

  test("going Back leaves the session at once, and Forward joins it again as the same player", async () => {
    const { url, listener } = await hostOf();
    const page = await (await profile({ expectedErrors: /404/ })).newPage();
    await page.goto(`${url}healthz`);
    await page.goto(`${url}?name=ada&quality=low`);
    await until(page, ({ predicting }) => predicting);
    const id = await idOf(page);
    await page.evaluate("window.kept = true; history.back()");
    await eventually(() => listener.players()).toEqual([]);
    await page.evaluate("history.forward()");
    await eventually(() => listener.players()).toMatchObject([{ id }]);
  });

  test("a page that comes Forward after another tab has taken its seat is a player of its own", async () => {
    const { url, listener } = await hostOf();
    const browser = await profile({ expectedErrors: /404/ });
    const page = await browser.newPage();
    await page.goto(`${url}healthz`);
    await page.goto(`${url}?name=ada&quality=low`);
    await until(page, ({ predicting }) => predicting);
    const id = await idOf(page);
    await page.evaluate("window.kept = true; history.back()");
    await eventually(() => listener.players()).toEqual([]);
    expect(await idOf(await joinAs(browser, url, "bob"))).toBe(id);
    await page.bringToFront();
    await page.evaluate("history.forward()");
    await eventually(() => listener.players()).toMatchObject([{ name: "bob", id }, { name: "ada" }]);
    expect(await page.evaluate("window.kept")).toBe(true);
  });

  test("a lost graphics context is told until it is back", async () => {
    const { url } = await hostOf();
    const page = await joinAs(await profile(), url, "ada");
    await page.evaluate('(window.gl = world.getContext("webgl2").getExtension("WEBGL_lose_context")).loseContext()');
    await page.getByText("graphics off").waitFor();
    await page.evaluate("gl.restoreContext()");
    await page.getByText("graphics off").waitFor({ state: "hidden" });
  });

  test("tabs that open at once are two players, and no name ever gets another's id", async () => {
    const { url, listener } = await hostOf();
    const browser = await profile();
    const visit = async (...names) => {
      const pages = await Promise.all(names.map(() => browser.newPage()));
      await Promise.all(pages.map((page, at) => page.goto(`${url}?name=${names[at]}&quality=low`)));
      await eventually(() => listener.players()).toHaveLength(names.length);
      const ids = names.map((name) => listener.players().find((player) => player.name === name).id);
      for (const page of pages) await page.goto("about:blank");
      await eventually(() => listener.players()).toEqual([]);
      return ids;
    };
    await visit("first");
    const [ada, bob] = await visit("ada", "bob");
    const [cy] = await visit("cy");
    expect(new Set([ada, bob, cy]).size).toBe(3);
    expect(await visit("bob", "ada")).toEqual([bob, ada]);
  }, 120_000);

  test("a ban by id holds for a tab under another name", async () => {
    const { url, listener } = await hostOf();
    const browser = await profile();
    const ada = await joinAs(browser, url, "ada");
    const bob = await joinAs(browser, url, "bob");
    listener.ban(await idOf(bob));
    for (const page of [ada, bob]) await page.getByText("You are banned").waitFor();
    const eve = await browser.newPage();
    await eve.goto(`${url}?name=eve&quality=low`);
    await eve.getByText("You are banned").waitFor();
    expect(listener.players()).toEqual([]);
  });

  test("what a player goes on typing after a kick is neither a name nor a join", async () => {
    const { url, listener } = await hostOf();
    const page = await joinAs(await profile(), url, "ada");
    await page.keyboard.press("Enter");
    await page.keyboard.type("I was just");
    listener.kick("ada");
    await page.getByText("removed you").waitFor();
    await page.keyboard.type(" saying\n");
    expect(await page.getByLabel("Your name").inputValue()).toBe("ada");
    await page.getByRole("button", { name: "Play" }).click();
    await eventually(() => listener.players()).toMatchObject([{ name: "ada" }]);
  });
});
