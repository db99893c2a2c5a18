import { expect, test } from "vitest";
import { fixedAt, GAME, setCamera } from "../features/cameras/support.ts";
import { describeInBrowser } from "../support/browser.ts";
import { hostOf, shareBrowser } from "../support/browser-host.ts";
import { near } from "../support/lab.ts";
import { chat, joinAs, PATIENCE, snapshot, until } from "../support/page.ts";

describeInBrowser("cameras in the page", () => {
  const profile = shareBrowser();

  test("third person shows the body, stops at a wall and presses under the crosshair, and a far camera sees", async () => {
    const { url, logs } = await hostOf(GAME);
    const ada = await joinAs(await profile(), url, "ada");
    await chat(
      ada,
      `/game player.teleport([0, 0, 0], { yaw: 0 }); ${setCamera({ mode: "third", distance: 20 })};
       Entity.spawn("button", { position: [0, 2.25, 2] }).setId("high");
       Entity.spawn("wall", { position: [0, 2, -17], scale: [4, 4, 1] }); Entity.spawn("wall", { position: [900, 0, 5] })`,
    );
    await until(ada, ({ camera, entities }) => camera.position[2] < -16 && entities.some((each) => each.animation));
    expect((await snapshot(ada)).camera.position).toEqual(near([0, 2.25, -16.35], 1));
    await ada.getByText("Use").first().waitFor();
    await ada.keyboard.press("e");
    await expect.poll(() => logs.join(), PATIENCE).toContain('pressed "high"');
    await ada.keyboard.down("d");
    await until(ada, ({ entities }) => entities.some(({ animation }) => animation === "walk"));
    await ada.keyboard.up("d");

    await chat(ada, `/game ${setCamera({ ...fixedAt(900), fov: 40 })}`);
    await until(ada, ({ camera, entities }) => camera.fov === 40 && entities.length === 1);
    expect((await snapshot(ada)).camera.position).toEqual([900, 5, 0]);
    expect(await ada.locator("#crosshair").isVisible()).toBe(false);
    await ada.setViewportSize({ width: 195, height: 422 });
    await until(ada, ({ camera }) => Math.round(camera.fov) === 56);
    await ada.setViewportSize({ width: 480, height: 360 });
    await until(ada, ({ camera }) => camera.fov === 40);

    await chat(ada, "/game player.camera = null");
    await until(ada, ({ camera, entities }) => camera.fov > 40 && entities.length === 3);
    expect((await snapshot(ada)).entities.filter(({ drawn }) => !drawn)).toHaveLength(1);
    expect(await ada.locator("#crosshair").isVisible()).toBe(true);
  }, 150_000);
});
