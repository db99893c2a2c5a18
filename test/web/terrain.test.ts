import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { rowsOf } from "../features/maps/support.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { glbOf } from "../support/glb.ts";
import { joinAs, newProfile, snapshot, until } from "../support/page.ts";
import { mod, workshopWith } from "../support/workshop.ts";

/** On each the player starts 3 m up, and a step ahead leads to a wall at z = 3. */
const MAPS = {
  cells: {
    legend: { b: "brick" },
    cells: rowsOf(40, 12, () => "b"),
    heights: rowsOf(40, 12, (_, row) => "000777788z00"[row]),
    water: 2,
  },
  scene: { scene: "yard.glb", spawns: [[0, 0]] },
};
const YARD = glbOf([
  { box: [40, 6, 12], color: "#a8503c" },
  { box: [40, 7, 2], position: [0, 0, 2], color: "#a8503c" },
  { box: [40, 40, 1], position: [0, 0, 3.5], color: "#a8503c" },
]);

describeInBrowser("maps in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test.each(Object.keys(MAPS))("the page draws a map of %s, and predicts walking on it", async (map) => {
    const files = { [`maps/${map}.json`]: JSON.stringify(MAPS[map]), "maps/yard.glb": YARD };
    const host = await startHost({ workshop: workshopWith(mod("ada:park", "", undefined, files)), map, port: 0 });
    onTestFinished(() => host.close());
    const page = await joinAs(await newProfile(browser), host.url, "ada");
    await until(page, ({ position, chunksWaiting }) => Math.abs(position[1] - 3) < 0.001 && !chunksWaiting);

    const picture = await page.screenshot({ clip: { x: 150, y: 120, width: 1, height: 1 } });
    const [red, green, blue] = await page.evaluate(
      async (bytes) => {
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        return [...context.getImageData(0, 0, 1, 1).data];
      },
      [...picture],
    );
    expect(red, "the brick wall fills the view").toBeGreaterThan(Math.max(green, blue) * 1.3);

    await page.keyboard.down("w");
    await until(page, ({ position }) => position[2] > 2.6 && position[1] > 3.49);
    const { tick } = await snapshot(page);
    await until(page, (now, before) => now.tick > before + 30, tick);
    expect((await snapshot(page)).position).toEqual([0, 3.5, 2.69].map((value) => expect.closeTo(value, 1)));
  });
});
