import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { chat, newProfile, PATIENCE, snapshot, until } from "../support/page.ts";
import { BLUE, layer, MAGENTA, mapOf, RED, sheet, squares, tiledLand } from "../support/tiled-land.ts";
import { workshopWith } from "../support/workshop.ts";

const SCRIPT = `import { levels } from "modyard/sdk";
  export function on_join({ player }) { player.teleport([7.8, 0, 0.5], { yaw: 0.2 }); }
  export function on_chat({ text }) { const [act, id] = text.split(" "); levels[act](id); }`;
const rows = (row: string) => Array(8).fill(row);

describeInBrowser("a world's levels in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** A player stands near (8, 0) and looks along z. */
  async function look(maps, options = {}) {
    const workshop = workshopWith(tiledLand(maps, { script: SCRIPT, ...options }));
    const host = await startHost({ workshop, map: "land", port: 0 });
    onTestFinished(() => host.close());
    const profile = await newProfile(browser);
    const [reader, page] = [await profile.newPage(), await profile.newPage()];
    // Only this quality has antialiasing in software.
    await page.goto(new URL("?name=ada&quality=high", host.url).href);
    await page.evaluate("for (const each of document.querySelectorAll('body > :not(canvas)')) each.style.opacity = 0");
    const drawn = (count) =>
      until(page, (now, count) => now.position[0] > 7 && now.levels.length === count && now.levelsWaiting === 0, count);
    /** The colours of the picture from a little below the horizon, each as `[r, g, b]`. */
    const colors = async () => {
      const png = await page.screenshot({ clip: { x: 120, y: 250, width: 240, height: 110 } });
      return reader.evaluate(
        async (bytes) => {
          const context = new OffscreenCanvas(240, 110).getContext("2d");
          context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
          const { data } = context.getImageData(0, 0, 240, 110);
          return Array.from({ length: data.length / 4 }, (_, at) => [...data.subarray(at * 4, at * 4 + 3)]);
        },
        [...png],
      );
    };
    /** Those that fill more than a speck, by their strong channels: "rg" is yellow. */
    const hues = async () => {
      const all = (await colors()).map((color) => [..."rgb"].filter((_, at) => color[at] > 128).join(""));
      return [...new Set(all)].filter((hue) => all.filter((each) => each === hue).length > 300).sort();
    };
    return { page, drawn, colors, hues };
  }

  test("a floor across four levels is of one colour, with no line at a border or between tiles, and is drawn once", async () => {
    const quarters = [0, 8].flatMap((x) => [-4, 4].map((z) => [mapOf(rows("11111111")), x, z]));
    const { page, drawn, colors } = await look(quarters);
    await drawn(4);
    const all = await colors();
    const spread = (channel) => Math.max(...all.map((color) => Math.abs(color[channel] - all[0][channel])));
    expect([all[0][1] > 128, Math.max(...[0, 1, 2].map(spread))]).toEqual([
      true,
      expect.toSatisfy((most) => most <= 2),
    ]);

    // Without a GPU the page draws only when something has changed.
    const { frame } = await snapshot(page);
    for (let waited = 0; waited < 20; waited++) await page.evaluate("new Promise(requestAnimationFrame)");
    expect((await snapshot(page)).frame).toBe(frame);
  });

  test("an image layer and a tile object show, less their transparent colour, and a tile animates", async () => {
    const frames = [0, 1].map((tile) => `<frame tileid="${tile}" duration="700"/>`).join("");
    const body = `${layer("Deco", rows("5".repeat(16)))}
      <imagelayer offsetx="144" offsety="64"><image source="rug.png" trans="ff00ff"/></imagelayer>
      <objectgroup><object gid="4" x="112" y="96" width="16" height="32"/></objectgroup>`;
    const tileset = sheet(`<tile id="0"><animation>${frames}</animation></tile>`, {}, { trans: "ff00ff" });
    const files = { "rug.png": squares(16, [RED, MAGENTA], [RED, MAGENTA]) };
    const { drawn, hues } = await look([[mapOf(rows("1".repeat(16)), body, tileset), 0, 0]], { files });
    await drawn(1);
    for (const floor of ["g", "b", "g"]) await expect.poll(hues, PATIENCE).toEqual([floor, "r", "rg"]);
  });

  test("a tile that hangs over a border comes and goes with its own level", async () => {
    const tileset = `${sheet()}<tileset firstgid="7"><tile id="0"><image source="pond.png"/></tile></tileset>`;
    const pond = '<objectgroup><object gid="7" x="112" y="16" width="32" height="80"/></objectgroup>';
    const maps = [
      [mapOf(rows("1".repeat(16))), 0, 0],
      [mapOf(rows("1".repeat(16)), pond, tileset), 0, 8],
    ];
    const { page, drawn, hues } = await look(maps, {
      toml: "load_radius = 0",
      files: { "pond.png": squares(1, [BLUE]) },
    });
    for (const [order, count, wanted] of [
      ["load", 2, ["b", "g"]],
      ["unload", 1, ["g"]],
    ]) {
      await drawn(3 - count);
      await chat(page, `${order} 1.tmx`);
      await drawn(count);
      await expect.poll(hues, PATIENCE).toEqual(wanted);
    }
  });
});
