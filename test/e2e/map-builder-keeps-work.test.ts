import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { openBuilder, startMapEdit } from "../support/builder.ts";
import { archetype } from "../support/loading.ts";
import { PATIENCE } from "../support/page.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const SIDE = 8;
const ROW = `"${"g".repeat(SIDE)}"`;
const MAP = `{
  "description": "Mine",
  "legend": { "g": "grass" },
  "cells": [${Array(SIDE).fill(ROW).join(", ")}],
  "spawns": [[0.0, 3.50]],
  "props": {
    "first":  {"position": [-2.0, 0], "kind": "box"},
    "second": { "kind": "box", "position": [2, 0] },
    "sign":   { "kind": "box", "position": [3.5, 2, -3.5] }
  }
}
`;
const SLOW = { timeout: 120_000 };

describeInBrowser("the map builder keeps an author's work", () => {
  let browser = null;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function open({ manifest = "", map = MAP, others = [], expectedErrors = undefined } = {}) {
    const workshop = workshopWith(mod("ada:farm", manifest, undefined, { "maps/yard.json": map }), ...others);
    const path = join(workshop, "ada/farm/maps/yard.json");
    const builder = await openBuilder(browser, workshop, SIDE, { expectedErrors });
    const read = () => readFileSync(path, "utf8");
    async function save() {
      await Promise.all([builder.page.waitForResponse(/save$/), builder.button("Save").click()]);
      return read();
    }
    async function type(name, text) {
      await builder.field(name).fill(text);
      await builder.page.keyboard.press("Enter");
    }
    return { ...builder, workshop, path, read, save, type };
  }

  test.each(["Merge both", "Take the file's version"])("a save after undoing %s asks again", SLOW, async (choice) => {
    const { path, read, save, type, button, says } = await open();
    await type("seed", "7");
    const theirs = MAP.replace("Mine", "Ours");
    writeFileSync(path, theirs);
    await save();
    await button(choice).click();
    await says("#state", choice === "Merge both" ? "Merged" : "Saved");
    await button("Undo").click();
    expect(await save()).toBe(theirs);
    await button("Merge both").click();
    await says("#state", "Merged");
    expect(JSON.parse(await save())).toMatchObject({ description: "Ours", seed: 7 });
    const saved = read();
    await button("Undo").click();
    expect(await save()).toBe(saved);
  });

  test.each([
    [1, "box", ["box", "box-2"]],
    [2, "box-9", ["box-9"]],
  ])(
    "%i steps back from a saved merge, another merge neither doubles an edit nor revives it",
    SLOW,
    async (steps, onDisk, boxes) => {
      const { path, save, button, says, drag } = await open();
      await drag("box", 0, -2);
      writeFileSync(path, MAP.replace('"first":', `"${onDisk}": { "kind": "box", "position": [-3, 3] },\n"first":`));
      await save();
      await button("Merge both").click();
      await says("#state", "Merged");
      if (onDisk === "box") await button("Keep the merge").click();
      await save();
      for (let step = 0; step < steps; step++) await button("Undo").click();
      await save();
      await button("Merge both").click();
      await says("#state", "Merged");
      const { props } = JSON.parse(await save());
      expect(Object.keys(props).filter((name) => name.startsWith("box"))).toEqual(boxes);
    },
  );

  test("a merge across a resize keeps both sides' hills, blocks and items, and lists what clashed", SLOW, async () => {
    const { page, path, save, type, button, says, drag } = await open();
    await button("sand").click();
    await type("Brush size", "1");
    await drag(null, -3.5, -3.5);
    await drag("raise", -2.5, -3.5);
    await drag("spawn point", -3, 3);
    await drag("box", 0, -2);
    await drag("Select", 2, 0, 2, 1);
    await page.keyboard.press("Escape");
    await type("cells across", "10");
    const theirs = JSON.parse(MAP);
    theirs.legend.s = "snow";
    theirs.cells[7] = "gggggggs";
    theirs.heights = [...Array(7).fill("11111111"), "31111111"];
    theirs.spawns.push([3, 3]);
    theirs.props.box = { kind: "box", position: [0, 2] };
    theirs.props.second.position = [2, -1];
    writeFileSync(path, JSON.stringify(theirs));
    await save();
    await button("Merge both").click();
    await says("#state", "Merged");
    expect(await page.locator("#conflicts li").allInnerTexts()).toEqual([
      'Prop "second": position\nYours stands: [2, 1]. The file had: [2, -1].',
      'Prop "box"\nYou and the file each have one of this name. Both are kept, and yours is now "box-2".',
    ]);
    await button("Keep the merge").click();
    const { legend, cells, heights, spawns, props } = JSON.parse(await save());
    expect(legend).toEqual({ g: "grass", s: "snow", a: "sand" });
    expect([cells[0], cells[7]]).toEqual(["gagggggggg", "ggggggggsg"]);
    expect([heights[0], heights[7]]).toEqual(["1121111111", "1311111111"]);
    expect(spawns).toEqual([...theirs.spawns, { position: [-3, 3] }]);
    expect([props.box.position, props["box-2"].position].join(" ")).toBe("0,2 0,-2");
    await page.locator("#verdict.good").waitFor();
  });

  test("resizing in steps leaves props on their ground, and shrinking names those left outside", SLOW, async () => {
    const { save, type, says } = await open({ map: MAP.replace(ROW, '"ggggggg."') });
    for (let side = 9; side <= 14; side++) await type("cells across", String(side));
    const { cells, props } = JSON.parse(await save());
    expect([cells[0], props]).toEqual(["gggggggggg.ggg", JSON.parse(MAP).props]);
    await type("cells across", "6");
    await says("#problems", `the prop "sign" is held at a height beyond the map's edge`);
  });

  test("what is typed before the last change has been shown is kept", SLOW, async () => {
    const { page, field } = await open();
    await field("seed").evaluate((box) => {
      for (const [value, type] of [
        ["7", "input"],
        ["7", "change"],
        ["8", "input"],
      ]) {
        box.value = value;
        box.dispatchEvent(new Event(type));
      }
    });
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    expect(await field("seed").inputValue()).toBe("8");
  });

  test("the palette offers only what the mod needs, and what else the map names is an error", SLOW, async () => {
    const pack = (id, block) =>
      mod(id, `[[declares.block]]\nid = "${block}"\ncolor = "#f40"\n${archetype(`${block}-rock`)}`);
    const { page, says } = await open({
      manifest: '[needs]\n"bob:cold" = "*"\n[wants]\n"bob:wet" = "*"',
      map: MAP.replace('"grass"', '"hot:lava"'),
      others: [pack("bob:cold", "frost"), pack("bob:wet", "swamp"), pack("bob:hot", "lava")],
    });
    const offered = await page.locator(".choice span").allInnerTexts();
    expect(offered.filter((name) => /frost|swamp|lava/.test(name))).toEqual(["frost-rock", "frost"]);
    await says("#problems", 'add "bob:hot" = "*" below [needs]');
    await says("#verdict", "1 error");
  });

  test("Undo and a new name keep the file's order and layout, across saves", SLOW, async () => {
    const { page, save, type, button, drag } = await open();
    await drag(null, -2, 0);
    await page.keyboard.press("Delete");
    expect(await save()).not.toContain("first");
    await button("Undo").click();
    expect(await save()).toBe(MAP);
    await drag(null, -2, 0);
    await type("name", "gate");
    await type("position z", "1");
    await drag(null, 2, 0);
    await expect.poll(() => page.getByLabel("name", { exact: true }).inputValue()).toBe("second");
    await type("name", "7");
    expect(await save()).toBe(MAP.replace("first", "gate").replace("-2.0, 0", "-2.0, 1").replace("second", "7"));
    for (let step = 0; step < 3; step++) await button("Undo").click();
    expect(await save()).toBe(MAP);
  });

  test.skipIf(process.platform === "win32")(
    "Save says so while the command is suspended, and then goes through",
    SLOW,
    async () => {
      const { command, page, read, save, type, button, says } = await open();
      command.kill("SIGSTOP");
      await type("seed", "7");
      await button("Save").click();
      await says("#refusal", "resume it there with fg");
      await button("Keep editing").click();
      await type("seed", "8");
      await button("Save").click();
      await page.locator("#refusal").waitFor();
      command.kill("SIGCONT");
      await expect.poll(() => JSON.parse(read()).seed, PATIENCE).toBe(8);
      await says("#state", "Saved");
      await type("seed", "9");
      expect(JSON.parse(await save()).seed).toBe(9);
    },
  );

  test("after the command is restarted, the page's advice keeps the work", SLOW, async () => {
    const builder = await open({ expectedErrors: /Failed to load resource/ });
    const { command, address, page, workshop, path, type, field, button, says } = builder;
    await type("seed", "7");
    command.kill("SIGINT");
    await once(command, "exit");
    await button("Save").click();
    await says("#refusal", "has ended");
    await button("Keep editing").click();
    const again = await startMapEdit(workshop, new URL(address).port);
    await button("Save").click();
    await says("#refusal", "was restarted");
    await says("#refusal", "Put it in place of");
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download my version").click()]);
    copyFileSync(await download.path(), path);
    page.on("dialog", (leaving) => leaving.accept());
    await page.goto(again.address);
    await expect.poll(() => field("seed").inputValue(), PATIENCE).toBe("7");
  });

  test("Backspace and Delete after a click in the inspector leave the prop alone", SLOW, async () => {
    const { page, save, field, button, drag } = await open();
    await drag(null, 2, 0);
    for (const control of [field("solid"), button("Reset solid"), page.locator(".dial")]) {
      await control.click();
      for (const key of ["Backspace", "Delete"]) await page.keyboard.press(key);
      expect(await save()).toContain("second");
    }
    await drag(null, 2, 0);
    await page.keyboard.press("Backspace");
    expect(await save()).not.toContain("second");
  });

  test("Esc takes back what was typed in any field", SLOW, async () => {
    const { page, save, field, drag } = await open();
    async function abandon(name) {
      const before = await field(name).inputValue();
      await field(name).press("Control+a");
      await page.keyboard.type("3");
      await page.keyboard.press("Escape");
      expect(await field(name).inputValue()).toBe(before);
    }
    for (const name of ["description", "cells across"]) await abandon(name);
    await drag(null, 2, 0);
    for (const name of ["name", "position x", "yaw", "scale", "color"]) await abandon(name);
    expect(await save()).toBe(MAP);
  });
});
