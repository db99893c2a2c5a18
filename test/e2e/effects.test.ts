import { expect, test } from "vitest";
import { effectsMod } from "../features/effects/support.ts";
import { describeInBrowser } from "../support/browser.ts";
import { hostOf, shareBrowser } from "../support/browser-host.ts";
import { chat, joinAs, snapshot, until } from "../support/page.ts";

const hooks = 'export function init() { Entity.spawn("post", { position: [0, 1, 6], scale: [40, 9, 1] }); }';
const GAME = effectsMod("a:game", { declares: 'roles = ["gamemode"]', hooks });

/** The mean of a screenshot's middle, from 0 to 255. */
async function brightness(page): Promise<number> {
  const png = await page.screenshot({ clip: { x: 180, y: 150, width: 40, height: 20 } });
  return page.evaluate(
    async (bytes) => {
      const context = new OffscreenCanvas(40, 20).getContext("2d");
      context.drawImage(await createImageBitmap(new Blob([Uint8Array.from(bytes)])), 0, 0);
      const { data } = context.getImageData(0, 0, 40, 20);
      return data.reduce((sum, value, index) => sum + (index % 4 === 3 ? 0 : value), 0) / (40 * 20 * 3);
    },
    [...png],
  );
}

describeInBrowser("the environment and effects in the page", () => {
  const profile = shareBrowser();

  test("night falls and lamps light it with no new shader, and mods share the particles and loops", async () => {
    const { url } = await hostOf(GAME, effectsMod("a:other"));
    const ada = await joinAs(await profile(), url, "ada");
    await until(ada, ({ particles, entities }) => particles && entities.length > 1);
    // Without a GPU the page draws only after a change, and the particles' shader is compiled in the next frame.
    await chat(ada, "/game environment.set({ hour: 11 })");
    await until(ada, ({ hour }) => Math.abs(hour - 11) < 0.01);
    await ada.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    const byDay = await brightness(ada);
    const { programs } = await snapshot(ada);
    await chat(ada, "/game environment.set({ hour: 1 })");
    await until(ada, ({ hour }) => Math.abs(hour - 1) < 0.01);
    const byNight = await brightness(ada);
    expect(byNight).toBeLessThan(byDay / 2);
    expect(byNight).toBeGreaterThan(15);

    const options = '{ position: [0, 1, 3], visible: false, particles: "sparks", sound: "hum.wav" }';
    await chat(ada, '/game for (let i = 0; i < 50; i++) Entity.spawn("lamp", { position: [0, 1, 3], visible: false })');
    await until(ada, ({ lights }) => lights === 4);
    await expect.poll(() => brightness(ada), { timeout: 20_000 }).toBeGreaterThan(byNight * 2);
    await chat(ada, `/game for (let i = 0; i < 50; i++) Entity.spawn("post", ${options})`);
    await until(ada, ({ particles, loops }) => particles["a:game"] === 2000 && loops === 8);
    await chat(ada, '/other emit("sparks", { position: [0, 1, 4], count: 300 })');
    await until(ada, ({ particles }) => particles["a:other"] === 300 && particles["a:game"] === 1700);
    await ada.evaluate('document.documentElement.classList.add("reduced-motion")');
    await until(ada, ({ particles }) => particles["a:game"] <= 400);

    await chat(ada, "/game for (const each of Entity.find().slice(1)) each.despawn()");
    await until(ada, ({ lights, loops }) => lights === 0 && loops === 0);
    expect((await snapshot(ada)).programs).toBe(programs);

    await chat(ada, '/game Entity.spawn("lamp", { position: [0, 1, 5], visible: true, label: "Here" })');
    await ada.locator(".label", { hasText: "Here" }).waitFor();
    await chat(ada, "/game environment.set({ fog: { far: 3 } })");
    await ada.locator(".label").waitFor({ state: "detached" });
  }, 150_000);
});
