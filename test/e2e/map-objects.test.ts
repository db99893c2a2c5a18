import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { STREET, town } from "../features/maps/objects/support.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { joinAs, newProfile, snapshot, until } from "../support/page.ts";
import { workshopWith } from "../support/workshop.ts";

const SCRIPT = `${STREET}
defineMapObject("hut", {
  fields: z.strictObject({ words: linesField(), tilt: angleField({ default: 0 }) }),
  build: () => ({ collider: { shape: box({ size: [3, 2, 2] }), offset: [0, 1, 0] } }),
  view({ fields }) {
    console.log("drawing");
    return [
      { shape: box({ size: [3, 2, 2] }), offset: [0, 1, 0], color: "#e8dcc0" },
      { shape: prism({ size: [3.4, 1, 2.6] }), offset: [0, 2.5, 0], color: "#a04030" },
      { text: fields.words, offset: [0, 1.4, 1], size: 0.4, width: 2.8, color: "#222" },
      { scene: "balloon.glb", offset: [2, 2, 1] },
      Array.from({ length: 300 }, () => ({ shape: sphere({ radius: 0.05 }), offset: [Math.random() * 3 - 1.5, 0.05, 1 + Math.random()], color: "#f4d" })),
    ];
  },
});
defineMapObject("sad", { build: () => ({ bounds: { size: [1, 1, 1] } }), view() { throw new Error("no paint"); } });`;

describeInBrowser("map objects in Chromium", () => {
  test("views are worked out once, when a page asks, and it draws them and walks into their colliders", async () => {
    const lamps = [-4, -2, 2, 4].map((x) => [`lamp${x}`, { kind: "lamppost", position: [x, 7] }]);
    const props = {
      ...Object.fromEntries(lamps),
      hut: { kind: "hut", position: [0, 8], yaw: Math.PI + 0.3, fields: { words: ["<b>Inn</b>", "Beds and ale"] } },
      rail: { kind: "fence", position: [-1, -2], end: [1, -2] },
      sad: { kind: "sad", position: [3, 0.5, 5] },
    };
    const files = { "balloon.glb": readFileSync(join(packageRoot, "workshop/tutorial/balloons/balloon.glb")) };
    const workshop = workshopWith(town(SCRIPT, props, '[declares]\nscenes = ["balloon.glb"]', files));
    const warnings = [];
    const onLog = ({ level, message }) => level === "warn" && warnings.push(message);
    const host = await startHost({ workshop, map: "green", port: 0, onLog });
    onTestFinished(() => host.close());
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    expect(warnings).toEqual([]);

    const page = await joinAs(await newProfile(browser), host.url, "ada");
    await until(page, ({ lights }) => lights > 0);
    const seen = await snapshot(page);
    expect(seen.entities).toContainEqual(expect.objectContaining({ archetype: "a:town/object/hut", drawn: true }));
    expect(seen.lights).toBeLessThanOrEqual(4);
    expect(seen.triangles).toBeGreaterThan(300 * 20);
    expect(seen.drawCalls).toBeLessThan(100);
    await fetch(new URL("views.json", host.url));
    expect(warnings).toEqual([
      expect.stringContaining('"hut" logs for the prop "hut": drawing'),
      expect.stringMatching(/"sad" fails.*no paint \(at \S+\/a\/town\/server.ts:\d+/),
    ]);

    await page.keyboard.down("s");
    await until(page, ({ position }) => position[2] < -1.5);
    const { tick } = await snapshot(page);
    await until(page, (now, then) => now.tick > then + 30, tick);
    expect((await snapshot(page)).position[2]).toBeGreaterThan(-1.8);
  });
});
