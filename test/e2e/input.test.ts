import { expect, test } from "vitest";
import { describeInBrowser } from "../support/browser.ts";
import { hostOf, shareBrowser } from "../support/browser-host.ts";
import { fakeGamepad, fingersOn, PHONE } from "../support/devices.ts";
import { chat, joinAs, PATIENCE, snapshot, until } from "../support/page.ts";
import { script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const eventually = (read) => expect.poll(read, PATIENCE);
/** The form changes five times a second, and its fields shift. The HUD shows `player.input`. */
const GAME = mod(
  "a:game",
  [
    ["dash", "q"],
    ["form", "f"],
  ]
    .map(([id, key]) => `[[declares.action]]\nid = "${id}"\nkey = "${key}"\n`)
    .join(""),
  script(`
  const show = (player, count) => player.showPanel("hero", { title: "Update " + count, items: [
    ...(count % 2 ? [{ row: [] }] : []),
    { row: [{ input: "name", label: "Nickname" }] },
    { slider: "size", label: "Size", max: 10, value: 5 },
    { select: "kind", label: "Kind", options: ["elf", "orc"] },
    { checkbox: "brave", label: "Brave" },
    { input: "clock", label: "Clock", value: String(count), disabled: true },
    { button: "ok", label: "OK" },
  ] });
  export function on_action({ player, action, pressed }) {
    if (pressed && action === "form") { state.open = true; show(player, 0); }
    else if (pressed) console.log(action);
  }
  export function on_tick({ tick }) {
    for (const player of Player.all()) {
      if (state.open && tick % 12 === 0) show(player, tick / 12);
      const { forward, right } = player.input;
      player.showHud("input", { anchor: "bottom", items: [{ text: forward.toFixed(1) + " " + Math.abs(right).toFixed(1) }] });
      if (player.position[1] > 0.5 && !state.jumped) { state.jumped = true; console.log("jumped"); }
    }
  }
  export function on_chat({ text }) { console.log(text); }
  export function on_ui({ player, button, values: { clock, ...values } }) {
    state.open = false;
    player.hide("hero");
    console.log(button, ...Object.values(values));
  }`),
);

const holding = (page, text) => eventually(() => page.locator("#anchor-bottom").textContent()).toBe(text);
const centerOf = async (locator) => {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2] as const;
};
async function twoUpdates(page) {
  const count = async () => Number((await page.locator(".panel h2").textContent()).split(" ")[1]);
  const first = await count();
  await eventually(count).toBeGreaterThan(first + 1);
}

describeInBrowser("forms, devices and the menu", () => {
  const profile = shareBrowser();

  test("a form works by keyboard through the mod's updates, and the menu's settings are remembered", async () => {
    const { url, logs } = await hostOf(GAME);
    const page = await joinAs(await profile(), url, "ada");
    const { keyboard, mouse } = page;
    const press = async (...keys) => {
      for (const key of keys) await keyboard.press(key);
    };
    const { position } = await snapshot(page);
    for (const key of ["e", "f"]) await keyboard.down(key);
    await page.getByLabel("Nickname").waitFor();
    // A key that is still held repeats.
    for (const key of ["e", "f"]) await keyboard.down(key);
    for (const key of ["e", "f"]) await keyboard.up(key);
    await keyboard.type("wasd q");
    await press("ArrowLeft");
    await twoUpdates(page);
    await keyboard.type("<i>");
    await press("Tab", "ArrowRight", "Tab", "ArrowDown", "Tab", "Space");
    await twoUpdates(page);
    await press("Tab", "Enter");
    await eventually(() => logs).toEqual(["ok wasd <i>q 6 orc true"]);
    expect(await snapshot(page)).toMatchObject({ position, yaw: 0, pitch: 0 });

    await page.locator(".panel").waitFor({ state: "detached" });
    await press("f");
    const [x, y] = await centerOf(page.getByLabel("Size"));
    await mouse.move(x, y);
    await mouse.down();
    await twoUpdates(page);
    await mouse.move(x + 200, y);
    await mouse.up();
    await page.getByLabel("Nickname").press("Enter");
    await eventually(() => logs.at(-1)).toBe("ok  10 elf false");

    const menu = page.getByRole("dialog", { name: "Menu" });
    await page.locator(".panel").waitFor({ state: "detached" });
    await mouse.click(240, 200);
    await page.locator("body.locked").waitFor({ state: "attached" });
    await press("f");
    await page.locator("body:not(.locked) .panel").waitFor();
    await press("Escape");
    await eventually(() => logs.at(-1)).toBe("null");
    await page.locator(".panel").waitFor({ state: "detached" });
    await press("Enter", "Escape");
    expect(await menu.isVisible()).toBe(false);
    await mouse.click(240, 200);
    await page.locator("body.locked").waitFor({ state: "attached" });
    // This is all that a page sees of a real Escape while the mouse is locked.
    await page.evaluate("document.exitPointerLock()");
    await menu.waitFor();

    await page.getByLabel("Field of view").fill("90");
    await page.getByLabel("Volume").fill("40");
    await page.getByLabel("Look sensitivity").fill("2");
    for (const label of ["Invert up and down", "Reduce motion"]) await page.getByLabel(label).check();
    await page.getByLabel("Graphics quality").selectOption("medium");
    await eventually(() => page.locator("#world").getAttribute("width")).toBe("480");
    await page.getByLabel("Graphics quality").selectOption("low");
    await page.getByRole("button", { name: "Forward: W" }).press("Enter");
    await press("q");
    await page.getByRole("button", { name: "dash: W" }).waitFor();
    await press("Escape");
    await menu.waitFor({ state: "hidden" });
    await press("Escape");
    await page.getByRole("button", { name: "Leave" }).click();
    await page.getByRole("button", { name: "Play" }).click();
    await until(page, ({ predicting, camera, volume }) => predicting && camera.fov === 90 && volume === 0.4);
    expect(await page.locator("html").getAttribute("class")).toBe("reduced-motion");
    expect(await page.locator("#controls").textContent()).toMatch(/^QASDWalk.*Wdash/);
    await keyboard.down("q");
    await holding(page, "1.0 0.0");
    await press("w");
    await chat(page, "done");
    await eventually(() => logs.slice(3)).toEqual(["dash", "done"]);
    await page
      .locator("#world")
      .evaluate((canvas) =>
        canvas.dispatchEvent(new MouseEvent("mousemove", { bubbles: true, buttons: 1, movementY: 100 })),
      );
    expect((await snapshot(page)).pitch).toBeCloseTo(0.44);
  }, 180_000);

  test("fingers walk, look and press at once, and a gamepad takes over, panels and menu included", async () => {
    const { url, logs } = await hostOf(GAME);
    const page = await joinAs(await profile(PHONE), url, "ada");
    const button = (name) => page.getByRole("button", { name, exact: true });
    const fingers = await fingersOn(page);
    await fingers.at(0, 90, 700);
    await fingers.at(0, 90, 675);
    await holding(page, "0.5 0.0");
    await fingers.at(0, 90, 600);
    await fingers.at(1, 300, 400);
    await fingers.at(1, 200, 400);
    await until(page, ({ yaw, position }) => Math.abs(yaw - 0.5) < 0.01 && position[0] > 0.5);
    await fingers.lift(1);
    for (const [name, logged] of [
      ["dash", "dash"],
      ["Jump", "jumped"],
    ]) {
      await fingers.at(1, ...(await centerOf(button(name))));
      await fingers.lift(1);
      await eventually(() => logs.at(-1)).toBe(logged);
    }
    await holding(page, "1.0 0.0");
    await fingers.lift(0);
    await holding(page, "0.0 0.0");
    await button("Chat").tap();
    await page.keyboard.type("hello\n");
    await eventually(() => logs).toEqual(["dash", "jumped", "hello"]);
    await button("Menu").tap();
    await button("Resume").tap();

    for (const [width, height] of [
      [390, 844],
      [844, 390],
    ]) {
      await page.setViewportSize({ width, height });
      const boxes = await Promise.all(
        (await page.locator(".hud, #players, #stick, #touch button, #touch-bar button").all()).map((each) =>
          each.boundingBox(),
        ),
      );
      for (const a of boxes) {
        expect(Math.min(a.x, a.y, width - a.x - a.width, height - a.y - a.height)).toBeGreaterThan(0);
        expect(
          boxes.filter(
            (b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
          ),
        ).toEqual([a]);
      }
    }

    await page.setViewportSize({ width: 844, height: 260 });
    await button("form").tap();
    await page.getByLabel("Size").scrollIntoViewIfNeeded();
    const [x, y] = await centerOf(page.getByLabel("Size"));
    const scrolled = () => page.locator(".panel > .item-column").evaluate((items) => items.scrollTop);
    const before = await scrolled();
    for (let step = 0; step < 6; step++) await fingers.at(0, x + 100, y - step * 15);
    // The finger rests, or the panel would coast, and the next tap would only stop that.
    await twoUpdates(page);
    await fingers.lift(0);
    await eventually(scrolled).toBeGreaterThan(before);
    expect(await page.getByLabel("Size").inputValue(), "a swipe that scrolls leaves the slider").toBe("5");
    await button("Close").tap();
    await eventually(() => logs.splice(3)).toEqual(["null"]);
    await page.setViewportSize({ width: 844, height: 390 });

    const pad = await fakeGamepad(page);
    await pad.sticks(0.1, -0.1, 0.1, 0);
    expect((await snapshot(page)).yaw).toBeCloseTo(0.5);
    await pad.sticks(0.71, -0.71, 0, -1);
    await holding(page, "1.0 1.0");
    await until(page, ({ pitch }) => pitch > 0.2);
    await pad.sticks(0, 0, 0, 0);
    expect(await page.locator("#controls").textContent()).toMatch(/AJumpXUse.*YdashBform$/);
    expect(await button("Jump").isVisible()).toBe(false);
    await pad.tap("Y", "B");
    await page.getByLabel("Nickname").focus();
    await pad.tap("A", "right", "A", "B", "down", "left", "down", "right", "down", "A", "down", "A");
    await eventually(() => logs.slice(3)).toEqual(["dash", "ok w 4 orc true"]);
    await pad.tap("Start", "down", "down", "down", "down", "left", "B");
    await until(page, ({ volume }) => volume === 0.95);
    await pad.sticks(0, -1, 0, 0);
    await holding(page, "1.0 0.0");
    await pad.unplug();
    await holding(page, "0.0 0.0");
  }, 180_000);
});
