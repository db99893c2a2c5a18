import { expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { describeInFirefox, launchFirefox } from "../support/browser.ts";
import { joinAs, snapshot, until } from "../support/page.ts";

describeInFirefox("the player in Firefox", () => {
  test("a page joins, draws, walks to a balloon, pops it and chats", async () => {
    const [browser, host] = await Promise.all([launchFirefox(), startHost({ mods: ["tutorial:balloons"], port: 0 })]);
    onTestFinished(() => Promise.all([browser.close(), host.close()]));
    const page = await joinAs(browser, host.url, "ada");
    await until(page, ({ entities }) =>
      entities.some(({ archetype, drawn }) => drawn && archetype.endsWith("balloon")),
    );
    expect((await snapshot(page)).triangles).toBeGreaterThan(100);
    await page.keyboard.down("w");
    await until(page, ({ focus }) => focus !== 0);
    await page.keyboard.press("e");
    await page.keyboard.up("w");
    await until(page, ({ pops }) => pops === 1);
    await page.keyboard.type("\nhello from Firefox\n");
    await page.waitForSelector("#chat-log .player ::-p-text(hello from Firefox)");
  }, 120_000);
});
