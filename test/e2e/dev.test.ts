import { expect, onTestFinished, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { devOf } from "../support/dev.ts";
import { joinAs, newProfile, PATIENCE, until } from "../support/page.ts";
import { box, script } from "../support/session.ts";
import { mod, workshopWith, writeFiles } from "../support/workshop.ts";

const wall = (z: number, more = "") =>
  mod(
    "a:wall",
    `[[declares.component]]\nid = "health"\nfields = { current = 9, max = 9 }\n${box("wall", [4, 4, 1], "components = { health = { current = 5 } }")}${more}`,
    script(`export function init() { Entity.spawn("wall", { position: [0, 2, ${z}] }).setId("<b>north"); }`),
  );

describeInBrowser("modyard dev in Chromium", () => {
  test("the page shows errors, what is under the aim and the profile, and F8 reruns an edited init", async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const workshop = workshopWith(wall(5));
    const { url } = await devOf(workshop);
    const page = await joinAs(await newProfile(browser), url, "ada");
    await page.getByText("Colliders").waitFor();
    await page.keyboard.press("F3");
    await page.locator(".dev-aim").getByText("<b>north").waitFor();
    await page.locator(".dev-aim").getByText("current = 5, max = 9").waitFor();
    await page.keyboard.press("F3");
    await page.keyboard.press("F4");
    await page.locator(".dev-profile").getByText("a:wall").waitFor();

    writeFiles(workshop, wall(5, "solidd = true"));
    await page.locator("#diagnostics").getByText("unknown-key").waitFor();
    writeFiles(workshop, wall(8, "contact = true"));
    await page.getByText("Reset a:wall to run its new init").waitFor();
    expect(await page.locator("#diagnostics").isVisible()).toBe(false);
    await page.keyboard.press("F8");
    await until(page, ({ entities }) =>
      entities.some(({ archetype, position }) => archetype.endsWith("wall") && position[2] === 8),
    );
  });

  test("a fault is one card at its hook's line, and the page says what a broken mod holds up", async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const gems = (hook: string) => mod("b:gems", "", `export function init() {}\n\n${hook}`);
    const workshop = workshopWith(wall(5), gems(""));
    const { url, loop } = await devOf(workshop);
    const page = await joinAs(await newProfile(browser), url, "ada");
    const places = () => expect.poll(() => page.locator("#diagnostics .place").allTextContents(), PATIENCE);

    writeFiles(workshop, gems("export function on_tick() { for (;;); }"));
    await page.getByText("b:gems is disabled: it overran").waitFor();
    await places().toEqual([`${workshop}/b/gems/server.ts:3:17`]);
    writeFiles(workshop, gems('\nexport function on_tick() { throw "oops"; }'));
    await places().toEqual([`${workshop}/b/gems/server.ts:4:17`]);
    expect(loop.hosting.session.disabled.size).toBe(0);

    await page.setViewportSize({ width: 800, height: 600 });
    await page.keyboard.press("F4");
    // It fails if anything lies over the button.
    await page.locator(".dev-profile button").first().click({ trial: true });

    writeFiles(workshop, gems("export function ("));
    await page.getByText("script-error").waitFor();
    await page.keyboard.press("F8");
    await page.getByText("b:gems was not reset").waitFor();
    writeFiles(workshop, { "a/wall/mod.toml": wall(5, "contact = true")["a/wall/mod.toml"] });
    await page.getByText("this edit of a:wall is not running yet").waitFor();
    writeFiles(workshop, gems(""));
    await places().toEqual([]);
  });
});
