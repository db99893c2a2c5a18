import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addOn, extend, game, modelOf, patch, ZOMBIE } from "../patches/support.ts";
import { describeInBrowser } from "../support/browser.ts";
import { shareBrowser } from "../support/browser-host.ts";
import { devOf } from "../support/dev.ts";
import { joinAs, PATIENCE, snapshot, until } from "../support/page.ts";
import { script } from "../support/session.ts";
import { mod, workshopWith, writeFiles } from "../support/workshop.ts";

describeInBrowser("patches in Chromium", () => {
  const newProfile = shareBrowser();

  test("a page draws the patched look, and follows edits of the patch and of its model", async () => {
    const skin = (color: string) =>
      addOn("bob:skin", patch(`scene = "skin.glb"\nmaterial = { color = "${color}" }`), { "skin.glb": modelOf("a") });
    const spawning = (name: string, x: number) =>
      script(`export function init() { Entity.spawn("${name}", { position: [${x}, 1, 4] }); }`);
    const runner = extend("runner", ZOMBIE, 'material = { color = "#2244ff" }');
    const workshop = workshopWith(
      game("", spawning("zombie", 0.7)),
      skin("#aa2222"),
      mod("cy:fast", `[needs]\n"ada:game" = "*"\n${runner}`, spawning("runner", -1.7)),
    );
    // The loader keeps what it has read of a mod only once the files are two seconds old.
    const age = () => Date.now() - statSync(join(workshop, "cy/fast/server.ts")).ctimeMs;
    await expect.poll(age, PATIENCE).toBeGreaterThan(2000);
    const { url } = await devOf(workshop);
    const page = await joinAs(await newProfile(), url, "ada");
    const shows = (colors: string[]) =>
      until(
        page,
        ({ entities }, all) => all.every((color) => entities.some((e) => e.drawn && e.color === color)),
        colors,
      );
    await shows(["#aa2222ff", "#2244ffff"]);

    writeFiles(workshop, skin("#22aa22"));
    await shows(["#22aa22ff", "#2244ffff"]);
    const before = await snapshot(page);
    writeFiles(workshop, { "bob/skin/skin.glb": modelOf("a", "b", "c") });
    await until(page, ({ triangles }, old) => triangles >= old + 48, before.triangles);
  });
});
