import { expect, test } from "vitest";
import { vec } from "../../sdk/vectors.ts";
import { describeInBrowser } from "../support/browser.ts";
import { hostOf, shareBrowser } from "../support/browser-host.ts";
import { chat, joinAs, snapshot, until } from "../support/page.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const CAROUSEL = mod(
  "a:carousel",
  `${box("arm", [8, 0.2, 1])}[[declares.command]]\nid = "ride"`,
  script(`
  export function on_tick({ tick }) { Entity.ensure("arm", "arm", { position: [0, 0.1, 8], yaw: tick / 60 }); }
  export function on_chat({ player }) { player.sit(Entity.byId("arm"), [3, 0.1, 0]); }`),
);

describeInBrowser("seats in the page", () => {
  const profile = shareBrowser();

  test("a rider's view turns with the seat, a late joiner draws them on it, and E gets them off", async () => {
    const { url } = await hostOf(CAROUSEL);
    const ada = await joinAs(await profile(), url, "ada");
    await chat(ada, "/ride");
    await ada.getByText("Get off").waitFor();
    const bob = await joinAs(await profile(), url, "bob");
    for (let look = 0; look < 3; look++) {
      const [{ position, yaw, tick }, { entities }] = [await snapshot(ada), await snapshot(bob)];
      const onArm = [3 * Math.cos(yaw), 0.2, 8 - 3 * Math.sin(yaw)];
      expect(vec.distance(position, onArm)).toBeLessThan(0.4);
      const fromAxis = entities.map((entity) => vec.distance(entity.position, [0, 0.2, 8]));
      expect(fromAxis).toContainEqual(expect.closeTo(3, 3));
      await until(ada, (now, then) => now.tick > then + 20, tick);
    }
    await ada.keyboard.press("e");
    await ada.getByText("Get off").waitFor({ state: "hidden" });
  }, 150_000);
});
