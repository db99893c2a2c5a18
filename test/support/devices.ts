import type { Page } from "playwright-core";

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const BUTTONS = "A B X Y LB RB LT RT View Start L3 R3 up down left right".split(" ");

/** Real touch events, through Chromium's own input pipeline. Fingers are known by number. */
export async function fingersOn(page: Page) {
  const session = await page.context().newCDPSession(page);
  const down = new Map<number, { id: number; x: number; y: number }>();
  const send = (type, touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  return {
    /** Puts the finger down, or moves it. */
    async at(id: number, x: number, y: number) {
      const type = down.has(id) ? "touchMove" : "touchStart";
      await send(type, [...down.set(id, { id, x, y }).values()]);
    },
    async lift(id: number) {
      await send("touchEnd", [down.get(id)]);
      down.delete(id);
    },
  };
}

/** Chromium cannot emulate a gamepad, so this replaces `getGamepads`. Each change resolves once the page has read it. */
export async function fakeGamepad(page: Page) {
  await page.evaluate(`{
    window.pad = { mapping: "standard", axes: [0, 0, 0, 0], buttons: Array.from({ length: 17 }, () => ({ pressed: false })) };
    navigator.getGamepads = () => (window.onPadRead?.(), [null, window.pad]);
  }`);
  const change = (code: string) => page.evaluate(`new Promise((resolve) => { ${code}; window.onPadRead = resolve; })`);
  return {
    sticks: (...axes: number[]) => change(`pad.axes = [${axes}]`),
    unplug: () => change("pad = null"),
    /** Each button is down for exactly one frame, so that a slow machine makes none repeat. */
    async tap(...names: string[]) {
      for (const name of names) {
        const button = `pad.buttons[${BUTTONS.indexOf(name)}]`;
        await page.evaluate(`(async () => {
          for (${button}.pressed of [true, false]) await new Promise((resolve) => (window.onPadRead = resolve));
        })()`);
      }
    },
  };
}
