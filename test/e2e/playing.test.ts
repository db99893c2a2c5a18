import { expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { playerIdOf } from "../../host/server/peers/hello.ts";
import { describeInBrowser } from "../support/browser.ts";
import { hostOf, shareBrowser } from "../support/browser-host.ts";
import { chat, joinAs, PATIENCE, snapshot, until } from "../support/page.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const eventually = (read) => expect.poll(read, PATIENCE);
const withActions = (...keys) =>
  mod(
    "a:keys",
    keys.map((key) => `[[declares.action]]\nid = "on-${key}"\nkey = "${key}"\n`).join(""),
    "export function on_action({ action, pressed }) { if (pressed) console.log(action); }",
  );

/** A key's event as any layout gives it. Resolves with whether the page kept it from the browser. */
const send = (page, type, init) =>
  page.evaluate(
    ([type, init]) =>
      !document.body.dispatchEvent(new KeyboardEvent(type, { bubbles: true, cancelable: true, ...init })),
    [type, init],
  );

/** The pairs of these elements that cover each other, as far as each is not cut off. */
const overlaps = (page, selector) =>
  page.locator(selector).evaluateAll((all) => {
    const boxes = all
      .map((each) => [each.id || each.textContent, each.getBoundingClientRect()])
      .filter(([, box]) => box.width * box.height > 0);
    return boxes.flatMap(([name, a], at) =>
      boxes
        .slice(at + 1)
        .filter(([, b]) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        .map(([other]) => `${name} / ${other}`),
    );
  });

describeInBrowser("playing in the page", () => {
  const profile = shareBrowser();

  test("an admin's chat completes the host's commands, and shows their answers", async () => {
    const workshop = workshopWith(mod("a:kites", '[[declares.command]]\nid = "reset"'));
    const token = "the token of an admin";
    const host = await startHost({ workshop, port: 0, config: { session: { admins: [playerIdOf(token)] } } });
    onTestFinished(host.close);
    const browser = await profile();
    const players = JSON.stringify([{ token, name: "ada", takenUntil: 0 }]);
    await browser.addInitScript(`if (location.host) localStorage["modyard.seats.v1"] = ${JSON.stringify(players)}`);
    const page = await joinAs(browser, host.url, "ada");
    await page.keyboard.press("Enter");
    await page.keyboard.insertText("/");
    expect(await page.locator("#chat-help b").allTextContents()).toEqual(expect.arrayContaining(["//reset", "/help"]));
    await page.keyboard.insertText("dis");
    await page.keyboard.press("Tab");
    await page.keyboard.insertText("a:kites");
    await page.keyboard.press("Enter");
    await eventually(() => page.locator("#chat-log").textContent()).toContain("host Disabled a:kites");
  });

  test("on AZERTY the key that walks left fires no action, and the card says which keys to press", async () => {
    const { url, logs } = await hostOf(withActions("q", "m"));
    const page = await joinAs(await profile(), url, "ada");
    const { position } = await snapshot(page);
    await send(page, "keydown", { code: "KeyA", key: "q" });
    await until(page, ({ position }, from) => position[0] > from + 0.5, position[0]);
    await send(page, "keyup", { code: "KeyA", key: "q" });
    for (const init of [
      { code: "KeyW", key: "z" },
      { code: "Semicolon", key: "m" },
      { code: "KeyQ", key: "a" },
    ])
      for (const type of ["keydown", "keyup"]) await send(page, type, init);
    await eventually(() => logs).toEqual(["on-m", "on-q"]);
    expect(await page.locator("#controls").textContent()).toMatch(/^ZQSDWalk.*Aon-qMon-m$/);
  });

  test("the browser keeps its shortcuts, and an action on Control gets a letter and cannot close the tab", async () => {
    const { url, logs } = await hostOf(withActions("r", "control"));
    const page = await joinAs(await profile(), url, "ada");
    const asksToLeave = () => page.evaluate('!dispatchEvent(new Event("beforeunload", { cancelable: true }))');
    expect(await page.locator("#controls").textContent()).toMatch(/Ron-rCon-control$/);
    await page.keyboard.press("c");
    expect(await asksToLeave()).toBe(false);
    await send(page, "keydown", { code: "ControlLeft", key: "Control", ctrlKey: true });
    expect(await asksToLeave()).toBe(true);
    expect(await send(page, "keydown", { code: "KeyS", key: "s", ctrlKey: true })).toBe(true);
    expect(await send(page, "keydown", { code: "KeyR", key: "r", ctrlKey: true })).toBe(false);
    expect(await asksToLeave()).toBe(false);
    await chat(page, "done");
    await page.locator("#chat-log").getByText("done").waitFor({ state: "attached" });
    expect(logs).toEqual(["on-control", "on-control"]);
  });

  test("panels lie side by side, and a double click does not reach the one that takes another's place", async () => {
    const source = `
      const show = (player, id) => player.showPanel(id, { title: id, items: [{ button: "buy", label: "Buy " + id }] });
      export function on_join({ player }) { show(player, "a"); show(player, "b"); }
      export function on_ui({ player, view }) { console.log(view); player.hide(view); if (view === "b") show(player, "c"); }
      export function on_chat() { console.log("done"); }`;
    const { url, logs } = await hostOf(mod("a:shop", "", source));
    const page = await joinAs(await profile(), url, "ada");
    await page.getByText("Buy b").hover();
    expect(await overlaps(page, ".panel")).toEqual([]);
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await page.getByText("Buy c").hover();
    }
    await chat(page, "done");
    await eventually(() => logs).toEqual(["b", "done"]);
  });

  test("HUDs at every anchor cover neither each other nor the page's cards, on a small screen or a large one", async () => {
    const source = `export function on_join({ player }) {
      for (const anchor of ["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"])
        player.showHud(anchor, { anchor, items: [{ text: anchor + " with a line of some length in it" }, { bar: 1 }] });
      for (let line = 0; line < 20; line++) player.say("a line of talk that goes on for a good while, as they do");
    }`;
    const { url } = await hostOf(mod("a:huds", "", source));
    const page = await joinAs(await profile(), url, "ada");
    await page.locator("#anchor-bottom-left").getByText("bottom-left").waitFor({ state: "attached" });
    for (const [width, height] of [
      [640, 480],
      [1280, 720],
    ]) {
      await page.setViewportSize({ width, height });
      expect(await overlaps(page, ".anchor, #players, #help, #chat")).toEqual([]);
      const { y, height: tall } = await page.locator("#help").boundingBox();
      expect(y + tall).toBeLessThanOrEqual(height);
    }
    expect(await overlaps(page, ".hud")).toEqual([]);
  });

  test("chat and the list of players say what they leave out, and tell namesakes apart", async () => {
    const source = `export function on_join({ player }) {
      player.showHud("tall", { anchor: "right", items: [1, 2, 3, 4, 5, 6].map((n) => ({ text: "line " + n })) });
    }`;
    const { url } = await hostOf(mod("a:hud", "", source));
    const page = await joinAs(await profile(), url, "ada");
    await page.setViewportSize({ width: 800, height: 600 });
    const bobs = await Promise.all(Array.from({ length: 13 }, () => NodePeer.join(url, { name: "bob" })));
    onTestFinished(() => Promise.all(bobs.map((bob) => bob.leave())));
    await page.locator("#player-list").getByText("and 2 more").waitFor();
    const cutOff = await page.locator("#anchor-right").evaluate((hud) => hud.scrollHeight - hud.clientHeight);
    expect(cutOff).toBeLessThanOrEqual(1);
    for (const bob of bobs) bob.send({ type: "chat", text: "\u202bשלום\u202c" });
    await eventually(() => page.locator("#chat-log p").allTextContents()).toEqual(bobs.map(() => "bob שלום"));
    const colours = await page.locator(".speaker").evaluateAll((all) => all.map(({ style }) => style.color));
    expect(new Set(colours).size).toBe(13);

    await page.keyboard.press("/");
    await page.getByText("No mod here has commands.").waitFor();
    await page.getByLabel("Chat").fill("x".repeat(503));
    await page.keyboard.press("Enter");
    await page.getByText("Too long by 3").waitFor();
    expect(await page.getByLabel("Chat").inputValue()).toHaveLength(503);
  });

  test("audio is started from within a key's or a click's event, as Safari demands", async () => {
    const { url } = await hostOf();
    const browser = await profile();
    await browser.addInitScript(`
      Object.defineProperty(AudioContext.prototype, "state", { get: () => "suspended" });
      AudioContext.prototype.resume = async () => void (window.resumed ??= []).push(window.event?.type);`);
    const page = await joinAs(browser, url, "ada");
    await page.keyboard.press("x");
    await page.mouse.click(240, 200);
    expect(await page.evaluate("resumed")).toEqual(["keydown", "click"]);
  });
});
