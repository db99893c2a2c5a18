import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { openBuilder } from "../support/builder.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const SCRIPT = `
import { angleField, box, colorField, defineMapObject, linesField } from "modyard/sdk";
import * as z from "zod/mini";
const build = () => ({ collider: { shape: box({ size: [0.4, 2, 0.4] }), offset: [0, 1, 0] } });
defineMapObject("lamp", { category: "<i>lights</i>", help: "<img src=x> A lamp.", build, fields: z.strictObject({
  height: z._default(z.number().check(z.gte(2), z.lte(5)), 3),
  lit: z._default(z.boolean(), true),
  metal: z._default(z.enum(["iron", "brass"]), "iron"),
  owner: z._default(z.string(), ""),
  words: linesField(),
  glow: colorField({ default: "#ffb46b" }),
  lean: angleField({ default: null }),
}) });
defineMapObject("fence", { placement: "line", snap: 1, build });
defineMapObject("bed", { placement: "rectangle", build });`;

const SIDE = 16;
const MAP = `{
\t"description":   "Mine",
\t"legend": { "g": "grass" },
\t"cells": [\n${Array(SIDE)
  .fill(`\t\t"${"g".repeat(SIDE)}"`)
  .join(",\n")}\n\t],
\t"spawns": [[0.0, 6.50]],
\t"props": {
\t\t"stray": { "kind": "box", "position": [40, 0] }
\t}
}
`.replaceAll("\n", "\r\n");

describeInBrowser("the map builder", () => {
  test("an author paints, places, inspects, undoes and saves, beside a change on disk", {
    timeout: 180_000,
  }, async () => {
    const workshop = workshopWith(mod("ada:farm", "", SCRIPT, { "maps/yard.json": MAP }));
    const path = join(workshop, "ada/farm/maps/yard.json");
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const { command, page, button, field, says, drag } = await openBuilder(browser, workshop, SIDE);

    await page.getByRole("button", { name: /stray.*has no ground/ }).click();
    await says("#inspector", "A plain box.");
    await page.keyboard.press("Delete");
    await button("Whole map").click();

    const sceneBefore = await page.locator("#scene").screenshot();
    await drag("sand", -6.5, -6.5, -3.5, -6.5);
    await drag("pond", 5.5, -6.5);
    await drag("fence", -6.2, 3.1, -1.8, 2.9);
    await drag("bed", 2, 2, 6, 4);
    await drag("marker", -5, 6);
    await drag("lamp", 0.1, -0.9);
    await says("#inspector", "A lamp.");
    await field("name").fill("lamp by the gate");
    await field("height").fill("9");
    await field("lit").click();
    await field("metal").selectOption("brass");
    await field("owner").fill("<b>Ada</b>");
    await field("words").fill("one\ntwo");
    await page.locator("[type=color]").fill("#102030");
    await page
      .locator(".dial")
      .last()
      .click({ position: { x: 36, y: 19 } });
    await drag("Select", 0, -1, -3.1, -1.9);
    await page.keyboard.press("r");
    await drag(null, -2, 3, -1, 5);
    await page.keyboard.press("Control+z");
    await drag(null, -2, 3, 0, 3);
    expect(await page.locator("#inspector img, #choices i:not(.icon)").count()).toBe(0);
    expect((await page.locator("#scene").screenshot()).equals(sceneBefore)).toBe(false);

    // Three levels are a wall, so nobody can walk to the lamp.
    await button("level").click();
    await field("Level").fill("6");
    await field("Brush size").fill("4");
    await drag(null, -3, -2);
    await button("Check").click();
    await page.getByRole("button", { name: /"lamp by the gate".*no character can walk/ }).click();
    await says("#inspector", "<img src=x> A lamp.");
    await button("Undo").click();
    await button("Undo").click();
    await button("Redo").click();
    await button("Check").click();
    await page.locator("#verdict.good").waitFor();

    const leaving = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    await (await leaving).dismiss();

    const theirs = MAP.replace("Mine", "Ours");
    writeFileSync(path, theirs);
    await page.keyboard.press("Control+s");
    await says("#refusal", "changed on disk");
    expect(readFileSync(path, "utf8")).toBe(theirs);
    await button("Merge both").click();
    await says("#state", "Merged");
    await button("Save").click();
    await says("#state", "Saved");

    const text = readFileSync(path, "utf8");
    expect(text).toContain('{\r\n\t"description":   "Ours",\r\n\t"legend": { "g": "grass", "s": "sand" },\r\n');
    expect(text).toContain('"spawns": [[0.0, 6.50]]');
    const { cells, heights, water, props, markers } = JSON.parse(text);
    expect([cells[1], heights[1], water[1]]).toEqual(["ssssssgggggggggg", "1111111111110001", "............111."]);
    expect(markers).toEqual({ marker: { position: [-5, 6] } });
    const seed = expect.any(Number);
    const fields = {
      height: 5,
      lit: false,
      metal: "brass",
      owner: "<b>Ada</b>",
      words: ["one", "two"],
      glow: "#102030",
    };
    expect(props).toEqual({
      fence: { kind: "fence", position: [-6, 3], end: [0, 3], seed },
      bed: { kind: "bed", position: [4, 3], size: [4, 2], seed },
      "lamp by the gate": { kind: "lamp", position: [-3, -2], yaw: 0.2618, seed, fields: { ...fields, lean: 1.5708 } },
    });
    await page.close();
    command.kill("SIGINT");
    expect(await once(command, "exit")).toEqual([0, null]);
  });
});
